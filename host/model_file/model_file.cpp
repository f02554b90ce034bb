// Turns a model file into a Network. What the values mean is checked later, by the same code as for C++ callers.
#include "model_file/model_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/result_folder.hpp"
#include "io/table.hpp"
#include "io/text_file.hpp"
#include "model_file/model_parts.hpp"

namespace ranvier {

std::string readModelText(const std::filesystem::path& file) {
  constexpr std::uint64_t kLargestFile = std::uint64_t{64} << 20;
  return readText(file, kLargestFile);
}

Network readModel(const std::filesystem::path& file) { return parseModel(readModelText(file), file); }

Network parseModel(std::string_view text, const std::filesystem::path& file) {
  RowsCache rows;
  return networkOf(parseToml(text, file), file, rows);
}

Network networkOf(const toml::table& root, const std::filesystem::path& file, RowsCache& rows) {
  std::vector<std::string> files{file.string()};
  const Section top(root, file, files);
  if (top.has("format") && top.whole("format", INT32_MAX) != kFormatVersion) {
    top.fail("format",
             fmt::format("ranvier {} reads format {}; a newer one may read this file", version(), kFormatVersion));
  }
  top.allowOnly({"format", "dt", "duration", "seed", "populations", "projections", "pathways", "stimuli", "record",
                 "experiment"});
  Network network{.origin = top.origin()};
  network.origin.line = 0;
  top.read("dt", network.dt, &Section::number);
  top.read("duration", network.duration, &Section::number);
  if (top.has("seed")) network.seed = top.whole("seed", INT64_MAX);

  if (!top.has("populations")) top.fail("", "there is no population; add a table such as [populations.cells]");
  const Section populations = top.section("populations");
  for (const std::string& name : populations.keys()) {
    readPopulation(populations.section(name), network.populations.emplace_back(Population{.name = name}));
  }
  const PartReader reader(network, rows);
  for (const Section& section : top.sections("projections")) network.projections.push_back(reader.projection(section));
  for (const Section& section : top.sections("pathways")) {
    Pathway pathway = reader.pathway(section);
    const auto preloadsTheSame = [&](const Pathway& other) {
      return other.from == pathway.from && other.to == pathway.to &&
             other.connections.origin.file == pathway.connections.origin.file;
    };
    if (section.has("connections") && std::ranges::any_of(network.pathways, preloadsTheSame)) {
      section.fail("connections",
                   "an earlier pathway between these populations takes the same rows; give each its own file");
    }
    network.pathways.push_back(std::move(pathway));
  }
  for (const Section& section : top.sections("stimuli")) network.stimuli.push_back(reader.stimulus(section));
  if (top.has("record")) readRecording(top.section("record"), network.record);
  if (top.has("experiment")) readExperiment(top.section("experiment"), network.experiment);
  network.files = std::move(files);
  return network;
}

}  // namespace ranvier
