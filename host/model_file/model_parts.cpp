#include "model_file/model_parts.hpp"

#include <fmt/format.h>

#include "model_file/connection_rows.hpp"
#include "network/blueprint.hpp"
#include "network/packed_rows.hpp"

namespace ranvier {
namespace {

const std::vector<std::string> kRuleKeys{"all_to_all", "one_to_one", "probability", "in_degree",
                                         "out_degree", "count",      "file"};

std::vector<std::string> withRuleKeys(std::vector<std::string> keys) {
  keys.insert(keys.end(), kRuleKeys.begin(), kRuleKeys.end());
  return keys;
}

// NEST's names for parameters, which spelling alone would not lead to ours.
const std::map<std::string, std::string> kNestNames{
    {"E_L", "v_rest"},   {"V_th", "v_threshold"},   {"V_m", "v_init"},         {"t_ref", "refractory"},
    {"I_e", "i_offset"}, {"tau_syn_ex", "tau_exc"}, {"tau_syn_in", "tau_inh"}, {"Delta_T", "slope"},
    {"g_L", "g_leak"},   {"E_ex", "e_exc"},         {"E_in", "e_inh"},         {"U_m", "u_init"},
};

std::vector<Neuron> readNeurons(const Section& section, std::string_view key) {
  if (section.holdsTable(key)) {
    section.section(key).allowOnly({"file"});
    return readCells(section.section(key).path("file"));
  }
  const std::vector<std::string> names = section.texts(key);
  return {names.begin(), names.end()};
}

Stdp readStdp(const Section& section) {
  const std::vector<std::string> rules{"multiplicative", "additive", "izhikevich"};
  const auto rule = std::ranges::find(rules, section.has("rule") ? section.text("rule") : rules[0]);
  if (rule == rules.end()) section.fail("rule", fmt::format("rule must be one of {}", fmt::join(rules, ", ")));
  std::vector<std::string> keys{"rule", "max_weight", "potentiation", "depression", "tau_pre", "tau_post"};
  if (*rule == "izhikevich") keys.insert(keys.end(), {"interval", "drift", "retention"});
  section.allowOnly(keys);
  Stdp stdp{.rule = static_cast<Stdp::Rule>(rule - rules.begin()),
            .maxWeight = section.number("max_weight"),
            .origin = section.origin()};
  section.read("potentiation", stdp.potentiation, &Section::number);
  section.read("depression", stdp.depression, &Section::number);
  section.read("tau_pre", stdp.tauPre, &Section::number);
  section.read("tau_post", stdp.tauPost, &Section::number);
  section.read("interval", stdp.interval, &Section::number);
  section.read("drift", stdp.drift, &Section::number);
  section.read("retention", stdp.retention, &Section::number);
  return stdp;
}

ShortTerm readShortTerm(const Section& section) {
  section.allowOnly({"u", "tau_rec", "tau_fac"});
  ShortTerm shortTerm{.origin = section.origin()};
  section.read("u", shortTerm.u, &Section::number);
  section.read("tau_rec", shortTerm.tauRec, &Section::number);
  section.read("tau_fac", shortTerm.tauFac, &Section::number);
  return shortTerm;
}

// No default stands in for a column, since a misspelt heading would then pass unseen.
void requireEachOnce(const Section& section, const auto& table) {
  if (table.post.empty()) return;
  for (const auto& [key, inFile] :
       {std::pair("weight", !table.weight.empty()), std::pair("delay", !table.delay.empty())}) {
    if (inFile && section.has(key)) section.fail(key, fmt::format("{} is a column of {} too", key, table.origin.file));
    if (!inFile && !section.has(key)) {
      section.fail("file",
                   fmt::format("{} has no column \"{}\"; add one, or set {} here", table.origin.file, key, key));
    }
  }
}

// A table of neurons by population.
void readProbes(const Section& section, const std::string& variable, Recording& recording) {
  const Origin origin = section.origin();
  for (const std::string& population : section.keys()) {
    const bool all = section.holdsText(population) && section.text(population) == "all";
    recording.probes.push_back({population,
                                all ? std::vector<Neuron>() : readNeurons(section, population),
                                variable,
                                {origin.file, origin.keyLines.at(population)}});
  }
}

}  // namespace

void readPopulation(const Section& section, Population& population) {
  population.origin = section.origin();
  for (const std::string& key : section.keys()) {
    if (key == "size") {
      population.size = static_cast<std::uint32_t>(section.whole(key, kMostNeurons));
    } else if (key == "model") {
      population.model = section.text(key);
    } else if (key == "synapse") {
      population.synapse = section.text(key);
    } else if (key == "names") {
      if (section.holdsText(key)) {
        readNames(section.path(key), population);
      } else {
        population.names = section.texts(key);
      }
    } else if (kNestNames.contains(key)) {
      section.fail(key, unknownName("key", key, std::array{kNestNames.at(key)}));
    } else if (std::ranges::count(populationKeys(), key) == 0) {
      section.fail(key, unknownName("key", key, populationKeys()));
    } else {
      population.parameters.insert_or_assign(key, isFlag(key) ? Value(section.flag(key) ? 1 : 0) : section.value(key));
    }
  }
}

void readExperiment(const Section& section, Experiment& experiment) {
  section.allowOnly(
      {"stimulate", "silence", "remove", "rate", "weight", "kick", "refractory", "start", "stop", "trials"});
  experiment.origin = section.origin();
  if (section.has("stimulate")) experiment.stimulate = readNeurons(section, "stimulate");
  if (section.has("silence")) experiment.silence = readNeurons(section, "silence");
  if (section.has("remove")) experiment.remove = readNeurons(section, "remove");
  if (section.has("trials")) experiment.trials = section.whole("trials", kernels::kMostTrials);
  section.read("rate", experiment.rate, &Section::number);
  section.read("weight", experiment.weight, &Section::value);
  section.read("kick", experiment.kick, &Section::value);
  section.read("refractory", experiment.refractory, &Section::number);
  section.read("start", experiment.start, &Section::number);
  section.read("stop", experiment.stop, &Section::number);
}

void readRecording(const Section& section, Recording& recording) {
  section.allowOnly(
      {"spikes", "connections", "voltages", "states", "interval", "weights", "weight_interval", "rates", "sonata"});
  recording.origin = section.origin();
  section.read("spikes", recording.spikes, &Section::flag);
  section.read("connections", recording.connections, &Section::flag);
  section.read("rates", recording.rates, &Section::flag);
  section.read("sonata", recording.sonata, &Section::flag);
  section.read("interval", recording.interval, &Section::number);
  section.read("weights", recording.weights, &Section::flag);
  section.read("weight_interval", recording.weightInterval, &Section::number);
  if (section.has("voltages")) readProbes(section.section("voltages"), "v", recording);
  if (!section.has("states")) return;
  const Section states = section.section("states");
  for (const std::string& variable : states.keys()) readProbes(states.section(variable), variable, recording);
}

Projection PartReader::projection(const Section& section) const {
  section.allowOnly(
      withRuleKeys({"from", "to", "weight", "delay", "weight_scale", "autapses", "multapses", "stdp", "short_term"}));
  Projection projection{.origin = section.origin()};
  projection.from.names = section.texts("from");
  projection.to.names = section.texts("to");
  projection.rule = rule(section, ConnectionColumns::kHardwired);
  section.read("weight", projection.weight, &Section::value);
  section.read("delay", projection.delay, &Section::value);
  section.read("weight_scale", projection.weightScale, &Section::number);
  section.read("autapses", projection.autapses, &Section::flag);
  section.read("multapses", projection.multapses, &Section::flag);
  if (section.has("stdp")) projection.stdp = readStdp(section.section("stdp"));
  if (section.has("short_term")) projection.shortTerm = readShortTerm(section.section("short_term"));

  if (const auto* table = std::get_if<ConnectionTable>(&projection.rule)) requireEachOnce(section, *table);
  if (const auto* packed = std::get_if<std::shared_ptr<const ConnectionRows>>(&projection.rule)) {
    const ConnectionRows& rows = **packed;
    requireEachOnce(section, rows);
    const auto sizeOf = [&](std::string_view key) { return static_cast<std::uint32_t>(namesOf(section, key).size()); };
    if (!takesPackedRows(projection, rows)) projection.rule = toTable(rows, sizeOf("from"), sizeOf("to"));
  }
  return projection;
}

Pathway PartReader::pathway(const Section& section) const {
  section.allowOnly(withRuleKeys(
      {"from", "to", "horizon", "initial_weight", "strengthen", "weaken", "max_weight", "connections", "inhibitory"}));
  Pathway pathway{section.text("from"), section.text("to"), section.number("horizon")};
  pathway.origin = section.origin();
  pathway.rule = rule(section, ConnectionColumns::kPairs);
  section.read("initial_weight", pathway.initialWeight, &Section::number);
  section.read("strengthen", pathway.strengthen, &Section::number);
  section.read("weaken", pathway.weaken, &Section::number);
  section.read("max_weight", pathway.maxWeight, &Section::number);
  section.read("inhibitory", pathway.inhibitory, &Section::flag);
  if (section.has("connections")) {
    pathway.connections = readConnections(section.path("connections"), scope(section, "from"), scope(section, "to"),
                                          ConnectionColumns::kDynamic);
  }
  return pathway;
}

Stimulus PartReader::stimulus(const Section& section) const {
  section.allowOnly({"to", "neurons", "rate", "file", "times", "current", "pick", "weight", "kick", "start", "stop",
                     "repeat", "cycles"});
  Stimulus stimulus{.origin = section.origin()};
  stimulus.to.names = section.texts("to");
  const std::optional<std::string> source = section.oneOf({"rate", "file", "times", "current", "pick"});
  if (!source) section.fail("", "a stimulus needs one of rate, file, times, current and pick");
  if (source == "rate") stimulus.source = Poisson{section.value("rate")};
  if (source == "pick") stimulus.source = Pick{static_cast<std::uint32_t>(section.whole("pick", INT32_MAX))};
  if (source == "file") stimulus.source = readSpikeTimes(section.path("file"), scope(section, "to"));
  if (source == "times") stimulus.source = SpikeTimes{section.numbers("times")};
  if (source == "current") stimulus.source = Current{section.value("current")};
  if (section.has("neurons")) stimulus.neurons = readNeurons(section, "neurons");
  if (section.has("cycles")) stimulus.cycles = section.whole("cycles", INT64_MAX);
  section.read("weight", stimulus.weight, &Section::value);
  section.read("kick", stimulus.kick, &Section::value);
  section.read("start", stimulus.start, &Section::number);
  section.read("stop", stimulus.stop, &Section::number);
  section.read("repeat", stimulus.repeat, &Section::number);
  return stimulus;
}

NeuronScope PartReader::scope(const Section& section, std::string_view key) const {
  const Origin origin = section.origin();
  if (!directory_) directory_.emplace(network_.populations);
  NeuronScope scope{*directory_, {}};
  for (const std::string& name : section.texts(key)) {
    scope.populations.push_back(directory_->population(name, Place(origin, "").at(key)));
  }
  return scope;
}

const std::vector<std::string>& PartReader::namesOf(const Section& section, std::string_view key) const {
  const std::vector<std::string> names = section.texts(key);
  const auto found = std::ranges::find(network_.populations, names[0], &Population::name);
  if (found == network_.populations.end()) scope(section, key);
  if (names.size() > 1) section.fail(key, "a binary file of connections joins one population to one");
  return found->names;
}

Rule PartReader::packedRows(const Section& section, ConnectionColumns columns) const {
  const std::filesystem::path file = section.path("file");
  const RowsScope scope = RowsScope::of(namesOf(section, "from"), namesOf(section, "to"));
  std::shared_ptr<const ConnectionRows>& rows = rows_[{file.string(), scope.fingerprint}];
  if (!rows) rows = std::make_shared<const ConnectionRows>(readRows(file, scope));
  if (columns == ConnectionColumns::kHardwired) return rows;
  ConnectionTable pairs = toTable(*rows, scope.sources, scope.targets);
  return ConnectionTable{std::move(pairs.pre), std::move(pairs.post), {}, {}, pairs.origin};
}

Rule PartReader::rule(const Section& section, ConnectionColumns columns) const {
  const std::optional<std::string> key = section.oneOf(kRuleKeys);
  if (!key) {
    for (const std::string& unset : kRuleKeys) {
      if (section.has(unset)) section.fail(unset, fmt::format("{} is false, and there is no other rule", unset));
    }
    return AllToAll{};
  }
  if (key == "probability") return Probability{section.number(*key)};
  if (key == "in_degree") return InDegree{static_cast<std::uint32_t>(section.whole(*key, INT32_MAX))};
  if (key == "out_degree") return OutDegree{static_cast<std::uint32_t>(section.whole(*key, INT32_MAX))};
  if (key == "count") return Count{section.whole(*key, std::uint64_t{1} << 52)};
  if (key == "file" && isRowsFile(section.path(*key))) return packedRows(section, columns);
  if (key == "file") {
    return readConnections(section.path(*key), scope(section, "from"), scope(section, "to"), columns);
  }
  section.flag(*key);
  return key == "one_to_one" ? Rule(OneToOne{}) : Rule(AllToAll{});
}

}  // namespace ranvier
