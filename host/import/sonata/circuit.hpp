// A SONATA network while it is read (Dai et al. 2020): first its nodes, then its edges and its inputs.
#pragma once

#include "import/sonata/config.hpp"
#include "import/wiring.hpp"
#include "io/hdf5.hpp"

namespace ranvier::import::sonata {

using Attributes = std::map<std::string, std::string, std::less<>>;

// One of SONATA's populations. It becomes one of ours for each neuron model in it.
struct Nodes {
  std::string name;
  std::vector<std::uint64_t> ids{};
  std::map<std::string, std::vector<std::string>, std::less<>> attributes{};  // by node; empty where it has none
  std::vector<Cell> cells{};
  std::vector<std::uint32_t> byId{};  // the nodes in the order of their ids

  std::optional<std::uint32_t> find(std::uint64_t id) const;
  std::string_view attribute(std::string_view key, std::size_t node) const;
};

class Circuit {
 public:
  Circuit(Config config, const ImportOptions& options);

  void readNodes(const Json& entry);
  void readEdges(const Json& entry);
  void finishEdges();
  void readInputs(const Config& simulation);

  void say(std::string assumption) { connectome.report.assumptions.push_back(std::move(assumption)); }

  // Notes the file as an input.
  std::filesystem::path use(std::filesystem::path file);

  Connectome connectome;

 private:
  // The rows of a table of node or edge types that are about one population, by their ids.
  std::map<std::uint64_t, Attributes> readTypes(const Json& entry, const std::string& kind,
                                                const std::string& population);
  // Of a file in one of the folders of components. It is empty for an empty name.
  const Json& parameters(const std::string& folder, std::string_view name);
  const Nodes& nodesOf(const Hdf5Node& ids) const;

  void addPopulations(Nodes& nodes, const Hdf5Node& group, const std::map<std::string, std::vector<double>>& overrides);
  void readEdgePopulation(const Hdf5Node& group, const std::map<std::uint64_t, Attributes>& types);

  friend class Inputs;

  Config config_;
  const ImportOptions& options_;
  std::vector<Nodes> nodes_;
  std::map<std::pair<std::string, std::string>, Json> parameters_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Wiring> wirings_;  // by our populations
  long double weightSum_ = 0;
  std::uint64_t withoutWeight_ = 0;
  std::uint64_t withoutDelay_ = 0;
  std::uint64_t ontoVirtual_ = 0;
};

// Virtual nodes only replay spikes.
inline bool isVirtual(const Population& population) { return population.model == "threshold"; }

// Each node's or edge's group and its place in it, for a stretch of them. Files may leave both out.
struct Membership {
  Membership(const Hdf5Node& population, const std::string& kind, std::uint64_t first, std::uint64_t count);

  std::vector<std::uint64_t> types;
  std::vector<std::uint64_t> groups;
  std::vector<std::uint64_t> indices;
};

}  // namespace ranvier::import::sonata
