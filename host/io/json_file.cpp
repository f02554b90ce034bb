#include "io/json_file.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "base/output_file.hpp"
#include "io/text_file.hpp"
#include "ranvier/error.hpp"

namespace ranvier {
namespace {

using Json = nlohmann::json;

// Goes through a text without building anything, so that it is refused before it takes memory or stack.
class LimitCheck : public nlohmann::json_sax<Json> {
 public:
  LimitCheck(const std::filesystem::path& file, JsonLimits most) : file_(file), most_(most) {}

  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool key(string_t& /*name*/) override { return true; }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
    constexpr std::size_t kLongestMessage = 200;
    const std::string_view message = error.what();
    fail(fmt::format("is not valid JSON:{}", message.substr(message.find(']') + 1, kLongestMessage)));
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const { throw InputError(file_.string(), 0, problem); }

  bool enter() {
    if (++depth_ > most_.depth) fail(fmt::format("is nested more than {} deep", most_.depth));
    if (++containers_ > most_.containers) fail(fmt::format("has more than {} lists and objects", most_.containers));
    return true;
  }

  bool leave() {
    --depth_;
    return true;
  }

  const std::filesystem::path& file_;
  JsonLimits most_;
  std::uint64_t depth_ = 0;
  std::uint64_t containers_ = 0;
};

}  // namespace

Json readJson(const std::filesystem::path& file, JsonLimits most) {
  const std::string text = readText(file, most.bytes);
  LimitCheck check(file, most);
  Json::sax_parse(text, &check, Json::input_format_t::json, true, true);
  return Json::parse(text, nullptr, true, true);
}

void writeJson(const nlohmann::ordered_json& object, const std::filesystem::path& file) {
  const auto text = [](const nlohmann::ordered_json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  OutputFile out(file);
  const char* opening = "{\n  ";
  for (const auto& [key, value] : object.items()) {
    out.write(std::exchange(opening, ",\n  "), text(key), ": ");
    if (!value.is_array() || value.empty() || !value[0].is_object()) {
      out.write(text(value));
      continue;
    }
    const char* before = "[\n    ";
    for (const auto& element : value) out.write(std::exchange(before, ",\n    "), text(element));
    out.write("\n  ]");
  }
  out.write("\n}\n");
  out.close();
}

}  // namespace ranvier
