#include "evolve/files/recogniser_file.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "io/json_file.hpp"
#include "io/result_folder.hpp"
#include "ranvier/error.hpp"
#include "ranvier/recogniser_files.hpp"
#include "transducer/problem.hpp"

namespace ranvier {
namespace {

using namespace recognisers;
using Json = nlohmann::json;

constexpr JsonLimits kFileLimits{32 << 20, 2 * u64{kMostConnections}, 64};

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
  const Json document = readJson(file, kFileLimits);
  try {
    return recogniserFrom(document);
  } catch (const InputError& error) {
    throw InputError(file.string(), 0, error.what());
  }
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

}  // namespace ranvier
