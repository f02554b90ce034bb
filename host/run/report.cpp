#include "run/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/output_file.hpp"
#include "base/text.hpp"
#include "run/summary.hpp"

namespace ranvier {
namespace {

constexpr std::size_t kMostSettings = 200;
constexpr std::size_t kMostCells = 25;
constexpr std::size_t kMostAnnotations = 4;

constexpr std::string_view kStyle = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 900px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.6em; margin-bottom: .2em; overflow-wrap: anywhere }
h2 { font-size: 1.15em; margin: 1.8em 0 .2em }
p { margin: .3em 0; color: #555 }
p.stopped { color: #b3261e; font-weight: bold }
svg { max-width: 100%; height: auto }
div { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2em 1.2em .2em 0; text-align: left; border-bottom: 1px solid #e4e4e4; white-space: nowrap }
.number { text-align: right }
.bar { width: 120px } .bar span { display: block; height: .7em; background: #0072b2 }
)";

std::string text(std::string_view given) { return svg::escaped(svg::shortened(given, 1, 50)); }

std::string cellOf(std::string_view given) { return fmt::format("<td>{}</td>", text(given)); }
std::string numberOf(std::string_view number) { return fmt::format(R"(<td class="number">{}</td>)", number); }

std::string tableOf(std::span<const std::string> texts, std::span<const std::string> numbers, std::string_view rows) {
  std::string head;
  for (const std::string& heading : texts) head += fmt::format("<th>{}</th>", text(heading));
  for (const std::string& heading : numbers) head += fmt::format(R"(<th class="number">{}</th>)", heading);
  return fmt::format("<div><table>\n<tr>{}</tr>\n{}</table></div>\n", head, rows);
}

std::string describeCells(const Network& network, const ExperimentCells& cells) {
  constexpr std::size_t kMostNamed = 6;
  std::string html;
  for (const auto& [what, list] : {std::pair("Stimulated", &cells.stimulated), std::pair("Silenced", &cells.silenced),
                                   std::pair("Removed", &cells.removed)}) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < std::min(list->size(), kMostNamed); ++i) {
      names.push_back(text(nameOf(network, (*list)[i])));
    }
    if (list->size() > kMostNamed) {
      names.push_back(fmt::format("and {} more", withCommas(list->size() - kMostNamed)));
    }
    const std::string rate = list == &cells.stimulated ? fmt::format(" at {} Hz", network.experiment.rate) : "";
    if (!names.empty()) html += fmt::format("<p>{}{}: {}.</p>\n", what, rate, fmt::join(names, ", "));
  }
  return html;
}

std::string describeSpikes(const Network& network, const Observations& seen) {
  if (!network.record.spikes) return "<h2>Spikes</h2>\n<p>Spikes were counted, but not recorded.</p>\n";
  if (seen.raster.rows() == 0 && seen.spikes == 0) return "<h2>Spikes</h2>\n<p>No cell fired.</p>\n";
  const bool many = seen.rates.trials() > 1;
  std::string html =
      fmt::format("<h2>Spikes</h2>\n<p>{}{}.</p>\n",
                  seen.raster.isSample() ? fmt::format("A sample of {} of the cells that fired", Raster::kRows)
                                         : counted(seen.raster.rows(), "cell") + " fired",
                  many ? " in the first trial" : "");
  if (seen.raster.rows() > 0) html += seen.raster.draw().document();
  return html + fmt::format("<h2>Rates</h2>\n<p>The mean over all cells of {}{}.</p>\n{}",
                            network.populations.size() > RateCourse::kPopulations
                                ? fmt::format("each of the first {} populations", RateCourse::kPopulations)
                                : "each population",
                            many ? ", and over the trials" : "", seen.course.draw().document());
}

std::string describeMostActive(const Network& network, const ExperimentCells& cells, const CellRates& rates) {
  const std::vector<Cell> most = rates.mostActive(kMostCells, cells.stimulated);
  std::string opening =
      fmt::format("<h2>Most active cells</h2>\n<p>{} fired in all.{}</p>\n", counted(rates.activeCells(), "cell"),
                  cells.stimulated.empty() || rates.activeCells() == 0 ? ""
                  : most.empty() ? " All were stimulated."
                                 : " Those that were stimulated are left out here.");
  if (most.empty()) return opening;

  std::vector<std::string> columns;
  for (const Cell cell : most) {
    for (const Annotation& annotation : network.populations[cell.population].annotations) {
      if (columns.size() < kMostAnnotations && std::ranges::count(columns, annotation.name) == 0) {
        columns.push_back(annotation.name);
      }
    }
  }
  std::string rows;
  for (const Cell cell : most) {
    const Population& population = network.populations[cell.population];
    rows += "<tr>" + cellOf(population.name) + cellOf(nameOf(network, cell));
    for (const std::string& column : columns) {
      const auto annotation = std::ranges::find(population.annotations, column, &Annotation::name);
      rows += cellOf(annotation == population.annotations.end() ? "" : annotation->values[cell.neuron]);
    }
    rows += numberOf(fmt::format(fmt::runtime(rates.trials() > 1 ? "{:.1f} ± {:.1f}" : "{:.1f}"), rates.meanOf(cell),
                                 rates.sdOf(cell)));
    rows += fmt::format(R"(<td class="bar"><span style="width: {:.0f}%"></span></td></tr>)"
                        "\n",
                        100 * rates.meanOf(cell) / rates.meanOf(most[0]));
  }
  columns.insert(columns.begin(), {"population", "cell"});
  return opening + tableOf(columns, std::vector<std::string>{rates.trials() > 1 ? "Hz, mean ± SD" : "Hz", ""}, rows);
}

std::string describeGrowth(const Observations& seen) {
  if (seen.growth.empty()) return "";
  svg::Picture picture(900, 260);
  svg::draw(picture, {0, 0, 900, 260},
            {.x = {"time (ms)", 0, seen.growth.back().x > 0 ? seen.growth.back().x : 1},
             .y = {.label = "alive", .least = 0, .whole = true},
             .series = {{.points = seen.growth, .style = {.stroke = svg::colour(0), .width = 2}, .markers = true}}});
  return fmt::format("<h2>Dynamic connections</h2>\n<p>In all pathways{}.</p>\n{}",
                     seen.rates.trials() > 1 ? ", in the first trial" : "", picture.document());
}

}  // namespace

void Report::add(std::size_t setting, const Network& network, const ExperimentCells& cells, const Observations& seen) {
  if (++settings_ <= kMostSettings && seen.rates.trials() > 0) {
    settingRows_ += "<tr>";
    for (const std::string& value : sweep_.settings[setting]) settingRows_ += cellOf(value);
    settingRows_ += numberOf(withCommas((seen.spikes + seen.rates.trials() / 2) / seen.rates.trials())) +
                    numberOf(withCommas(seen.rates.activeCells())) + "</tr>\n";
  }
  if (setting > 0) return;
  title_ = text(network.origin.file.empty() ? "A run" : std::filesystem::path(network.origin.file).filename().string());
  details_ = fmt::format("<p>{} of {} ms in steps of {} ms, with seed {}.</p>\n", counted(seen.rates.trials(), "trial"),
                         durationOf(network), network.dt, network.seed) +
             describeCells(network, cells) + describeSpikes(network, seen) +
             describeMostActive(network, cells, seen.rates) + describeGrowth(seen);
}

void Report::save(const std::filesystem::path& file, const RunReport& run) const {
  OutputFile out(file);
  out.write(fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
<p>{2}, {3} and {4}.</p>
)",
                        title_, kStyle, counted(run.statistics.neurons, "neuron"),
                        counted(run.statistics.connections, "hardwired connection"),
                        counted(run.statistics.spikes, "spike")));
  if (!run.stopped.empty()) {
    out.write(R"(<p class="stopped">The run ended early: )", svg::escaped(run.stopped), ".</p>\n");
  }
  if (!sweep_.keys.empty()) {
    out.write("<h2>Settings</h2>\n",
              tableOf(sweep_.keys, std::vector<std::string>{"spikes in a trial", "cells that fired"}, settingRows_));
    if (settings_ > kMostSettings) {
      out.write(fmt::format("<p>trials.csv has the other {}.</p>\n", withCommas(settings_ - kMostSettings)));
    }
    out.write("<h2>The first setting</h2>\n");
  }
  out.write(details_, "</html>\n");
  out.close();
}

}  // namespace ranvier
