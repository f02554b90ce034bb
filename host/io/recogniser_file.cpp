#include "io/recogniser_file.hpp"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "io/csv.hpp"
#include "io/result_folder.hpp"
#include "io/table.hpp"
#include "network/place.hpp"
#include "ranvier/recogniser_files.hpp"
#include "transducer/problem.hpp"

namespace ranvier {
namespace {

using namespace recognisers;
using Json = nlohmann::json;

constexpr u64 kMostFileBytes = 32 << 20;
constexpr u64 kMostBrackets = 2 * u64{kMostConnections};
constexpr u64 kMostLetters = 2'000'000;

// The members of a JSON object, all of which must be known.
class Members {
 public:
  Members(const Json& object, const std::string& name, std::span<const std::string> known)
      : object_(object), prefix_(name.empty() ? "" : name + ": ") {
    if (!object.is_object()) fail(fmt::format("must be an object in braces, not {}", kindOf(object)));
    for (const auto& member : object.items()) {
      if (std::ranges::find(known, member.key()) == known.end()) fail(unknownName("key", member.key(), known));
    }
  }

  bool has(const std::string& key) const { return object_.contains(key); }

  const Json& at(const std::string& key) const {
    if (!has(key)) fail(fmt::format("the key \"{}\" is missing", key));
    return object_[key];
  }

  const Json& list(const std::string& key) const { return require(at(key), key, at(key).is_array(), "a list"); }
  std::string text(const std::string& key) const { return text(at(key), key); }
  std::string text(const Json& value, const std::string& name) const {
    return require(value, name, value.is_string(), "text in quotes");
  }
  double number(const Json& value, const std::string& name) const {
    return require(value, name, value.is_number(), "a number");
  }
  void update(const std::string& key, double& value) const { value = has(key) ? number(at(key), key) : value; }

  [[noreturn]] void fail(const std::string& problem) const { throw InputError(prefix_ + problem); }

 private:
  static std::string kindOf(const Json& value) {
    if (value.is_structured()) return value.is_array() ? "a list" : "an object";
    return value.is_string() ? inQuotes(value.get<std::string>()) : value.dump();
  }

  const Json& require(const Json& value, const std::string& name, bool holds, std::string_view wanted) const {
    if (!holds) fail(fmt::format("{} must be {}, but is {}", name, wanted, kindOf(value)));
    return value;  // NOLINT(bugprone-return-const-ref-from-parameter): it is part of the document
  }

  const Json& object_;
  std::string prefix_;
};

Conditions readConditions(const Members& top) {
  Conditions conditions;
  if (top.has("alphabet")) conditions.alphabet = top.text("alphabet");
  top.update("dt", conditions.dt);
  top.update("signal", conditions.signal);
  top.update("noise", conditions.noise);
  if (top.has("silence")) {
    if (top.list("silence").size() != 2) top.fail("silence must be two numbers: the shortest and the longest");
    for (u32 i = 0; i < 2; ++i) conditions.silence[i] = top.number(top.list("silence")[i], "each silence");
  }
  if (top.has("neuron")) {
    std::vector<std::string> names;
    for (const NeuronKey& key : neuronKeys()) names.emplace_back(key.name);
    const Members neuron(top.at("neuron"), "neuron", names);
    for (const NeuronKey& key : neuronKeys()) neuron.update(std::string(key.name), conditions.neuron.*key.member);
  }
  return conditions;
}

// Whole numbers as a person would write them.
nlohmann::ordered_json plain(double number) {
  if (number == std::trunc(number) && std::fabs(number) < 1e15) return static_cast<std::int64_t>(number);
  return number;
}

}  // namespace

Conditions conditionsFrom(const Json& document) {
  const std::vector<std::string> keys{"alphabet", "dt", "signal", "silence", "noise", "neuron"};
  return readConditions(Members(document, "", keys));
}

Recogniser recogniserFrom(const Json& document) {
  if (document.contains("format") && document["format"] != kFormatVersion) {
    throw InputError(fmt::format("its format is not {}, the only one that this ranvier reads", kFormatVersion));
  }
  const std::vector<std::string> topKeys{"format", "alphabet", "pattern", "dt",     "signal",      "silence",
                                         "noise",  "neuron",   "neurons", "output", "connections", "record"};
  const std::vector<std::string> connectionKeys{"from", "to", "weight", "delay"};
  const Members top(document, "", topKeys);
  Recogniser recogniser{top.text("pattern"), readConditions(top), {}, top.text("output"), {}};
  for (const Json& name : top.list("neurons")) recogniser.neurons.push_back(top.text(name, "each of the neurons"));
  for (const Json& entry : top.list("connections")) {
    const Members members(entry, fmt::format("connection {}", recogniser.connections.size() + 1), connectionKeys);
    recogniser.connections.push_back(
        {members.text("from"), members.text("to"), members.number(members.at("weight"), "weight")});
    members.update("delay", recogniser.connections.back().delay);
  }
  const Problem problem(recogniser.pattern, recogniser.conditions);
  problem.lower(recogniser);
  recogniser.conditions = problem.conditions();
  return recogniser;
}

Recogniser readRecogniser(const std::filesystem::path& file) {
  const std::string text = readText(file, kMostFileBytes);
  try {
    if (std::cmp_greater(std::ranges::count(text, '[') + std::ranges::count(text, '{'), kMostBrackets)) {
      throw InputError(fmt::format("it has more than {} lists and objects", kMostBrackets));
    }
    return recogniserFrom(Json::parse(text));
  } catch (const Json::exception& error) {
    constexpr std::size_t kLongestMessage = 200;
    const std::string_view message = error.what();
    throw InputError(file.string(), 0,
                     fmt::format("is not valid JSON:{}", message.substr(message.find(']') + 1, kLongestMessage)));
  } catch (const InputError& error) {
    throw InputError(file.string(), 0, error.what());
  }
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

nlohmann::ordered_json toJson(const Recogniser& recogniser) {
  const Conditions& conditions = recogniser.conditions;
  nlohmann::ordered_json document{
      {"format", kFormatVersion},           {"alphabet", alphabetFor(conditions.alphabet, recogniser.pattern)},
      {"pattern", recogniser.pattern},      {"dt", plain(conditions.dt)},
      {"signal", plain(conditions.signal)}, {"silence", {plain(conditions.silence[0]), plain(conditions.silence[1])}},
      {"noise", plain(conditions.noise)}};
  for (const NeuronKey& key : neuronKeys()) {
    document["neuron"][std::string(key.name)] = plain(conditions.neuron.*key.member);
  }
  document["neurons"] = recogniser.neurons;
  document["output"] = recogniser.output;
  nlohmann::ordered_json& connections = document["connections"] = nlohmann::ordered_json::array();
  for (const auto& [from, to, weight, delay] : recogniser.connections) {
    connections.push_back({{"from", from}, {"to", to}, {"weight", plain(weight)}, {"delay", plain(delay)}});
  }
  return document;
}

void writeRecogniser(const Recogniser& recogniser, const nlohmann::ordered_json& record,
                     const std::filesystem::path& file) {
  nlohmann::ordered_json document = toJson(recogniser);
  if (!record.is_null()) document["record"] = record;
  writeJson(document, file);
}

void writeRecogniser(const Recogniser& recogniser, const std::filesystem::path& file) {
  Problem(recogniser.pattern, recogniser.conditions).lower(recogniser);
  writeRecogniser(recogniser, nullptr, file);
}

nlohmann::ordered_json toJson(const Score& score) {
  return {{"stream", score.stream.hard ? "hard" : "uniform"},
          {"noise", plain(score.stream.noise)},
          {"letters", score.stream.letters},
          {"matches", score.matches},
          {"misses", score.misses},
          {"false_alarms", score.falseAlarms}};
}

std::string parseLetters(std::string_view text, const std::string& alphabet, const std::string& name) {
  std::string letters;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (std::string_view(" \t\r\n,;\"").find(text[at]) != std::string_view::npos) continue;
    const bool known = alphabet.find(text[at]) != std::string::npos;
    const auto byte = static_cast<unsigned char>(text[at]);
    const auto letter = static_cast<char>(known                     ? byte
                                          : std::isupper(byte) != 0 ? std::tolower(byte)
                                                                    : std::toupper(byte));
    if (alphabet.find(letter) == std::string::npos) {
      const auto line = static_cast<u64>(std::ranges::count(text.substr(0, at), '\n')) + 1;
      throw InputError(name, text.find('\n') == std::string_view::npos ? 0 : line,
                       fmt::format("letter {} is {}, which is not in the alphabet {}", letters.size() + 1,
                                   characterAt(text, at), alphabet));
    }
    letters += letter;
    if (letters.size() > kMostLetters) throw InputError(name, 0, fmt::format("has more than {} letters", kMostLetters));
  }
  if (letters.empty()) throw InputError(name, 0, "has no letters");
  return letters;
}

std::string readLetters(const std::filesystem::path& file, const std::string& alphabet) {
  return parseLetters(readText(file, 8 * kMostLetters), alphabet, file.string());
}

}  // namespace ranvier
