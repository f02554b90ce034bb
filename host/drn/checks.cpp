#include "drn/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/require.hpp"
#include "base/text.hpp"
#include "model/drn/classifier.hpp"
#include "ranvier/error.hpp"

namespace ranvier::drn {
namespace {

constexpr double kMostDelays = 1 << 28;
constexpr double kMostWidths = 1000;  // that a response may last
constexpr double kMostSharpness = 1e4;

void require(bool holds, const std::string& problem) {
  if (!holds) throw InputError(problem);
}

void requireDistinct(std::string_view kind, std::span<const std::string> names) {
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) throw InputError(fmt::format("two {} are called {}", kind, inQuotes(name)));
  }
}

void checkNames(std::span<const std::string> features, std::span<const std::string> classes) {
  require(!features.empty(), "there are no features");
  requireWithin("the number of classes", static_cast<double>(classes.size()), 2, kMostClasses);
  requireDistinct("features", features);
  requireDistinct("classes", classes);
}

void checkTimes(double width, double offset, double spread, double maxDelay) {
  requireWithin("width", width, 1, 1000);
  requireWithin("offset", offset, width / 100, 100 * width);
  requireWithin("spread", spread, 0, kMostWidths * width);
  requireWithin("the maximum delay", maxDelay, 0, kMostWidths * width);
}

double checkedDelayCount(std::size_t features, std::size_t classes, std::uint32_t neurons, std::uint32_t links) {
  requireWithin("neurons", neurons, 1, 1024);
  requireWithin("links", links, 1, 1024);
  const double count = static_cast<double>(features + 1) * static_cast<double>(classes) * neurons * links;
  require(count <= kMostDelays, fmt::format("a model would have {} delays, but the limit is {}", count, kMostDelays));
  return count;
}

}  // namespace

void checkValues(const Data& data) {
  const std::size_t features = data.features.size();
  require(features > 0, "there are no features");
  require(data.values.size() % features == 0,
          fmt::format("{} values do not make rows of {} features", data.values.size(), features));
  requireWithin("the number of rows", static_cast<double>(data.rows()), 1, INT32_MAX);
  const auto bad = std::ranges::find_if(data.values, [](double value) { return !(std::fabs(value) <= kLargestValue); });
  if (bad == data.values.end()) return;
  const auto at = static_cast<std::size_t>(bad - data.values.begin());
  throw InputError(fmt::format("row {}, column {}: {} is not a number within ±{}", at / features + 1,
                               inQuotes(data.features[at % features]), *bad, kLargestValue));
}

void checkLabelled(const Data& data) {
  checkValues(data);
  require(data.labels.size() == data.rows(),
          fmt::format("there are {} rows, but {} labels", data.rows(), data.labels.size()));
  for (std::size_t row = 0; row < data.rows(); ++row) {
    if (data.labels[row] < data.classes.size()) continue;
    throw InputError(
        fmt::format("row {} has label {}, but there are {} classes", row + 1, data.labels[row], data.classes.size()));
  }
  require(std::ranges::count(data.labels, data.labels[0]) < std::ssize(data.labels),
          fmt::format("rows 1 to {} are all of class {}, but training needs two classes", data.rows(),
                      inQuotes(data.classes[data.labels[0]])));
  checkNames(data.features, data.classes);
}

void check(const FullSettings& settings, const Data& data) {
  using kernels::drn::kGroup;
  checkTimes(settings.width, settings.offset, settings.spread, settings.maxDelay);
  checkedDelayCount(data.features.size(), data.classes.size(), settings.neurons, settings.links);
  requireWithin("sharpness", settings.sharpness, 1 / kMostSharpness, kMostSharpness);
  requireWithin("dropout", settings.dropout, 0, 0.9);
  requireWithin("steps", settings.steps, 1, 1e9);
  requireWithin("rate", settings.rate, 0, 100 * settings.width);
  requireWithin("members", settings.members, 1, kMostMembers);
  requireWithin("batch", settings.batch, kGroup, 1024);
  require(settings.batch % kGroup == 0,
          fmt::format("batch must be a multiple of {}, but is {}", kGroup, settings.batch));
}

void check(const Model& model) {
  checkNames(model.features, model.classes);
  checkTimes(model.width, model.offset, model.spread, model.maxDelay);
  const std::size_t features = model.features.size();
  require(model.low.size() == features && model.high.size() == features,
          "low and high need one value for each feature");
  for (std::size_t i = 0; i < features; ++i) {
    require(
        -kLargestValue <= model.low[i] && model.low[i] <= model.high[i] && model.high[i] <= kLargestValue,
        fmt::format("feature {} cannot range from {} to {}", inQuotes(model.features[i]), model.low[i], model.high[i]));
  }
  const double count = checkedDelayCount(features, model.classes.size(), model.neurons, model.links);
  require(static_cast<double>(model.delays.size()) == count,
          fmt::format("the model needs {} delays, but has {}", count, model.delays.size()));
  for (const float delay : model.delays) {
    if (delay >= 0 && delay <= static_cast<float>(model.maxDelay)) continue;
    throw InputError(fmt::format("a delay must be from 0 to {}, but is {}", model.maxDelay, delay));
  }
}

void check(const Classifier& classifier) {
  requireWithin("the number of members", static_cast<double>(classifier.members.size()), 1,
                classifier.plain ? 1 : kMostMembers);
  requireWithin("sharpness", classifier.sharpness, 1 / kMostSharpness, kMostSharpness);
  for (const Model& member : classifier.members) {
    check(member);
    require(member.features == classifier.members[0].features && member.classes == classifier.members[0].classes,
            "the members of an ensemble must have the same features and classes");
  }
}

}  // namespace ranvier::drn
