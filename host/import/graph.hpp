// Collects the cells and connections of any format but SONATA, and all that its reader had to assume.
#pragma once

#include "base/text.hpp"
#include "import/signs.hpp"
#include "import/wiring.hpp"

namespace ranvier::import {

inline constexpr double kUsualSpeed = 3;  // mm/ms, as in The Virtual Brain

class Graph {
 public:
  enum class Timing : std::uint8_t { kNone, kDelays, kLengths };

  // Reads the node tables, whose cells come first.
  Graph(std::string file, const ImportOptions& options);

  const ImportOptions& options() const { return options_; }
  const std::string& file() const { return file_; }
  Signs& signs() { return signs_; }
  void say(std::string assumption) { report_.assumptions.push_back(std::move(assumption)); }
  void preferFlyPreset();

  // The cell's number. It is added if it is new.
  std::uint32_t cell(std::string_view name) { return cells_.add(name).first; }
  std::uint32_t cellCount() const { return static_cast<std::uint32_t>(cells_.names().size()); }
  void annotate(std::size_t annotation, std::uint32_t cell, std::string_view value);
  std::size_t addAnnotation(std::string name);

  // Comes once, before the connections. It says what their `delay` holds.
  void begin(std::string format, Timing timing);

  // A row of the file is counted, whether or not it becomes a connection.
  void count(double weight) {
    ++report_.rows;
    weightSum_ += weight;
  }

  // Without a transmitter of its own, it takes that of its source.
  void connect(Edge edge, std::uint32_t transmitter = Signs::kNone);

  Connectome finish() &&;

 private:
  struct NodeTable {
    std::string file;
    std::string idHeading;
    std::vector<std::uint32_t> cells;
  };

  void readNodes(const std::filesystem::path& path);
  void describeNodes(const Rule& rule);

  std::string file_;
  const ImportOptions& options_;
  ImportOptions::Preset preset_;
  ImportReport report_;
  long double weightSum_ = 0;
  Signs signs_;
  NameIndex cells_;
  std::vector<Annotation> annotations_;
  std::vector<std::uint32_t> transmitters_;  // by cell
  std::vector<NodeTable> nodeTables_;
  double speed_ = 1;
  std::optional<Wiring> wiring_;
};

}  // namespace ranvier::import
