// Shows why a row got its class: each neuron's response over time.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/output_file.hpp"
#include "base/require.hpp"
#include "base/text.hpp"
#include "drn/checks.hpp"
#include "drn/files/results.hpp"
#include "io/csv.hpp"
#include "io/plot.hpp"

namespace ranvier::drn {
namespace {

using kernels::u32;
using kernels::u64;

struct Explanation {
  const Model& model;
  Prediction prediction;  // by the whole classifier
  std::vector<double> energies;
  std::vector<double> times{};
  std::vector<double> responses{};
};

std::vector<double> timesFor(const Model& model) {
  constexpr double kPointsInWidth = 8;
  const double margin = model.offset + 3 * model.width;
  const auto first = static_cast<int>(std::floor(-margin / model.width * kPointsInWidth));
  const auto last =
      static_cast<int>(std::ceil((model.spread + model.maxDelay + margin) / model.width * kPointsInWidth));
  std::vector<double> times;
  for (int point = first; point <= last; ++point) times.push_back(point * model.width / kPointsInWidth);
  return times;
}

u32 surestMember(const Classifier& classifier, const Data& row, u32 predicted, Readout readout) {
  std::vector<double> sureness;
  sureness.reserve(classifier.members.size());
  for (const Model& member : classifier.members) {
    sureness.push_back(
        predict({{member}, classifier.sharpness}, row, readout, {{Device::kCpu}}).probabilities[predicted]);
  }
  return static_cast<u32>(std::ranges::max_element(sureness) - sureness.begin());
}

std::vector<u64> largestFirst(std::span<const double> values) {
  std::vector<u64> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](u64 index) { return std::pair(-values[index], index); });
  return order;
}

svg::LinePlot plotOf(const Explanation& shown, u64 index, u64 place, double reach) {
  const u64 first = index * shown.model.neurons;
  const std::span<const double> energies(&shown.energies[first], shown.model.neurons);
  svg::LinePlot plot{fmt::format("{}: probability {:.1f}%", svg::shortened(shown.model.classes[index], 14, 300),
                                 100 * shown.prediction.probabilities[index]),
                     {"time (ticks)", shown.times.front(), shown.times.back()},
                     {"response", -reach, reach}};
  for (const u64 n : largestFirst(energies)) {
    const bool loudest = plot.series.empty();
    const svg::Style style{.stroke = svg::colour(place), .width = loudest ? 2.5 : 1, .opacity = loudest ? 1 : 0.55};
    svg::Series& series = plot.series.emplace_back(svg::Series{fmt::format("energy {:#.4g}", energies[n]), {}, style});
    const double* response = &shown.responses[(first + n) * shown.times.size()];
    for (const double time : shown.times) series.points.push_back({time, *response++});
  }
  return plot;
}

// The likeliest classes, one above the other and to one scale.
svg::Picture draw(const Explanation& shown, const std::string& title, std::string subtitle) {
  constexpr u64 kMostClassesShown = 10;
  constexpr svg::Box kPanel{0, 56, 760, 190};
  std::vector<u64> order = largestFirst(shown.prediction.probabilities);
  if (order.size() > kMostClassesShown) {
    subtitle += fmt::format(" The {} likeliest classes are shown.", kMostClassesShown);
  }
  order.resize(std::min(order.size(), kMostClassesShown));
  const auto [lowest, highest] = std::ranges::minmax(shown.responses);

  svg::Picture picture(kPanel.width, kPanel.top + kPanel.height * static_cast<double>(order.size()));
  picture.text({16, 20}, svg::shortened(title, 16, kPanel.width - 32), {.size = 16, .bold = true});
  picture.text({16, 42}, subtitle, {.colour = svg::kGrey});
  svg::Box box = kPanel;
  for (u64 place = 0; place < order.size(); ++place, box.top += box.height) {
    svg::draw(picture, box, plotOf(shown, order[place], place, 1.08 * std::max(-lowest, highest)));
  }
  return picture;
}

void writeResponses(const std::filesystem::path& path, const Explanation& shown) {
  OutputFile file(path);
  file.write("class,neuron,time,response\n");
  for (u64 i = 0; i < shown.responses.size(); ++i) {
    const u64 neuron = i / shown.times.size();
    file.write(fmt::format("{},{},{},{:.6g}\n", csvCell(shown.model.classes[neuron / shown.model.neurons]),
                           neuron % shown.model.neurons + 1, shown.times[i % shown.times.size()], shown.responses[i]));
  }
  file.close();
}

}  // namespace

Report explainToFolder(const ModelFile& model, const DataFile& file, u64 row, std::optional<u32> member,
                       const FolderOptions& options) {
  Results results(options, "explain", {"explanation.svg", "responses.csv"}, {model.path, file.path});
  const Classifier classifier = readClassifier(model);
  const Data data = readData(file, classifier.members[0]);
  requireWithin("the row", static_cast<double>(row), 1, static_cast<double>(data.rows()));
  requireWithin("the member", member.value_or(1), 1, static_cast<double>(classifier.members.size()));
  const std::span<const double> values(&data.values[(row - 1) * data.features.size()], data.features.size());
  const Data one{data.features, {values.begin(), values.end()}};

  const Prediction prediction = predict(classifier, one, model.readout, results.options());
  const u32 predicted = prediction.classes[0];
  const u32 index = member ? *member - 1 : surestMember(classifier, one, predicted, model.readout);
  const Model& network = classifier.members[index];
  Explanation shown{network, prediction, energies(network, one, model.readout, {results.options().hardware}),
                    timesFor(network)};
  shown.responses = responses(network, values, shown.times);

  std::string verdict = fmt::format("{} is classed as {}", row, inQuotes(data.classes[predicted]));
  if (!data.labels.empty()) verdict += fmt::format(", and labelled {}", inQuotes(data.classes[data.labels[row - 1]]));
  const std::string members = fmt::format("{} of {}", index + 1, classifier.members.size());
  draw(shown, "Row " + verdict,
       classifier.plain ? "Each line is a neuron. The one with the most energy names the class."
                        : fmt::format("Each line is a neuron of member {}. Probabilities are means over all.", members))
      .save(results.draft("explanation.svg"));
  writeResponses(results.draft("responses.csv"), shown);
  results.say("row", verdict);
  results.say("probability", fmt::format("{:.1f}%", 100 * prediction.probabilities[predicted]));
  if (!classifier.plain) results.say("member", members);
  results["row"] = row;
  results["member"] = index + 1;
  results["prediction"] = data.classes[predicted];
  results["probabilities"] = prediction.probabilities;
  return results.finish(options.seed);
}

}  // namespace ranvier::drn
