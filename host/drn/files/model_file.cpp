// Reads and writes model.json.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/output_file.hpp"
#include "base/text.hpp"
#include "drn/checks.hpp"
#include "io/json_file.hpp"
#include "model/portable.hpp"
#include "ranvier/drn_files.hpp"
#include "ranvier/error.hpp"

namespace ranvier::drn {
namespace {

using kernels::u32;
using kernels::u64;
using nlohmann::json;

constexpr std::string_view kModelFormat = "ranvier-drn-1";
constexpr std::string_view kEnsembleFormat = "ranvier-drn-ensemble-1";
constexpr JsonLimits kFileLimits{u64{1} << 32, UINT64_MAX, 16};

void requireKeys(const json& object, const std::vector<std::string>& keys) {
  for (const auto& [key, value] : object.items()) {
    if (std::ranges::count(keys, key) == 0) throw InputError(unknownName("key", key, keys));
  }
  for (const std::string& key : keys) {
    if (!object.contains(key)) throw InputError(fmt::format("the key \"{}\" is missing", key));
  }
}

double number(const json& value, std::string_view key) {
  if (!value.is_number()) throw InputError(fmt::format("\"{}\" has {} where a number belongs", key, value.type_name()));
  return value.get<double>();
}

const json::array_t& list(const json& value, std::string_view key) {
  if (!value.is_array() || value.empty()) {
    throw InputError(fmt::format("\"{}\" lacks a list with something in it", key));
  }
  return value.get_ref<const json::array_t&>();
}

std::vector<double> numbers(const json& object, const char* key) {
  std::vector<double> result;
  for (const json& value : list(object[key], key)) result.push_back(number(value, key));
  return result;
}

std::vector<std::string> names(const json& object, const char* key) {
  std::vector<std::string> result;
  for (const json& value : list(object[key], key)) {
    if (!value.is_string() && !value.is_number()) {
      throw InputError(fmt::format("\"{}\" has {} where a name belongs", key, value.type_name()));
    }
    result.push_back(value.is_string() ? value.get<std::string>() : value.dump());
  }
  return result;
}

void readDelays(const json& value, std::span<const u64> sizes, std::vector<float>& delays) {
  if (sizes.empty()) return delays.push_back(static_cast<float>(std::clamp(number(value, "delays"), -1e30, 1e30)));
  constexpr std::array kLevels{"links for each input", "inputs for each neuron", "neurons for each class", "classes"};
  if (list(value, "delays").size() != sizes[0]) {
    throw InputError(
        fmt::format("\"delays\" needs {} {}, but has {}", sizes[0], kLevels[sizes.size() - 1], value.size()));
  }
  for (const json& part : value) readDelays(part, sizes.subspan(1), delays);
}

std::string formatOf(const json& object) {
  const auto found = object.find("format");
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

Model modelFrom(const json& object) {
  if (formatOf(object) != kModelFormat) {
    throw InputError(fmt::format(R"("format" must be "{}" or "{}", but is {})", kModelFormat, kEnsembleFormat,
                                 inQuotes(formatOf(object))));
  }
  requireKeys(object,
              {"format", "features", "low", "high", "classes", "width", "offset", "spread", "max_delay", "delays"});
  const auto scalar = [&](const char* key) { return number(object[key], key); };
  const json::array_t& neurons = list(list(object["delays"], "delays")[0], "delays");
  Model model{names(object, "features"),
              numbers(object, "low"),
              numbers(object, "high"),
              names(object, "classes"),
              scalar("width"),
              scalar("offset"),
              scalar("spread"),
              scalar("max_delay"),
              static_cast<u32>(neurons.size()),
              static_cast<u32>(list(list(neurons[0], "delays")[0], "delays").size())};
  readDelays(object["delays"],
             std::array<u64, 4>{model.classes.size(), model.neurons, model.features.size() + 1, model.links},
             model.delays);
  return model;
}

Classifier classifierFrom(const json& object) {
  if (formatOf(object) != kEnsembleFormat) return {.members = {modelFrom(object)}, .plain = true};
  requireKeys(object, {"format", "sharpness", "members"});
  Classifier classifier{.sharpness = number(object["sharpness"], "sharpness")};
  for (const json& member : list(object["members"], "members")) classifier.members.push_back(modelFrom(member));
  return classifier;
}

// A neuron on each line.
void write(OutputFile& file, const Model& model) {
  file.write(fmt::format(R"({{"format": "{}",{}"features": {},{}"low": {},{}"high": {},{}"classes": {},{})",
                         kModelFormat, "\n ", json(model.features).dump(), "\n ", json(model.low).dump(), "\n ",
                         json(model.high).dump(), "\n ", json(model.classes).dump(), "\n "),
             fmt::format(R"("width": {}, "offset": {}, "spread": {}, "max_delay": {},)", model.width, model.offset,
                         model.spread, model.maxDelay),
             "\n \"delays\": [[\n  [[");
  const u64 inNeuron = (model.features.size() + 1) * model.links;
  for (u64 i = 0; i < model.delays.size(); ++i) {
    if (i > 0) {
      file.write(i % model.links != 0                ? ","
                 : i % inNeuron != 0                 ? "],["
                 : i / inNeuron % model.neurons != 0 ? "]],\n  [["
                                                     : "]]\n ], [\n  [[");
    }
    // The float nearest to the maximum may lie above it.
    const float delay = model.delays[i];
    file.write(delay == static_cast<float>(model.maxDelay) ? fmt::to_string(model.maxDelay) : fmt::to_string(delay));
  }
  file.write("]]\n ]]}");
}

}  // namespace

Classifier readClassifier(const std::filesystem::path& file) {
  const json document = readJson(file, kFileLimits);
  try {
    Classifier classifier = classifierFrom(document);
    check(classifier);
    return classifier;
  } catch (const InputError& error) {
    throw InputError(file.string(), 0, error.what());
  }
}

void writeClassifier(const Classifier& classifier, const std::filesystem::path& file) {
  check(classifier);
  OutputFile output(file);
  if (!classifier.plain) {
    output.write(
        fmt::format(R"({{"format": "{}", "sharpness": {}, "members": [)", kEnsembleFormat, classifier.sharpness), '\n');
  }
  for (const Model& member : classifier.members) {
    write(output, member);
    output.write(&member == &classifier.members.back() ? "\n" : ",\n");
  }
  if (!classifier.plain) output.write("]}\n");
  output.close();
}

}  // namespace ranvier::drn
