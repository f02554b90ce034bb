#include "drn/packed_model.hpp"

#include <algorithm>
#include <numeric>

namespace ranvier::drn {
namespace {

using kernels::u32;
using kernels::u64;
using kernels::drn::Shape;

Shape shapeOf(const auto& names, u32 neurons, u32 links) {
  return {static_cast<u32>(names.classes.size()), neurons, static_cast<u32>(names.features.size() + 1), links};
}

kernels::drn::Classifier viewOf(const Shape& shape, const Spectrum& spectrum, double spread, const auto& ranges) {
  return {shape,
          spectrum.frequencies.data(),
          static_cast<u32>(spectrum.frequencies.size()),
          static_cast<float>(1 / spectrum.period),
          static_cast<float>(spread / spectrum.period),
          ranges.low.data(),
          ranges.high.data()};
}

double linksOfNeuron(const auto& names, u32 links) { return static_cast<double>(names.features.size() + 1) * links; }

void transpose(const float* from, u64 rows, u64 columns, float* to) {
  for (u64 row = 0; row < rows; ++row) {
    for (u64 column = 0; column < columns; ++column) to[column * rows + row] = from[row * columns + column];
  }
}

kernels::drn::Recipe recipeOf(const FullSettings& settings, u32 stream) {
  using namespace kernels::drn;
  const bool evolves = settings.method == Method::kEvolve;
  const double scale = evolves ? 1 / (2 * kMutation * settings.width * kMutantPairs) : settings.sharpness;
  return {.evolves = evolves,
          .steps = settings.steps,
          .batch = settings.batch,
          .rate = static_cast<float>(settings.rate),
          .sharpness = static_cast<float>(settings.sharpness),
          .maxDelay = static_cast<float>(settings.maxDelay),
          .gradientScale = static_cast<float>(scale / settings.batch),
          .dropBelow = static_cast<u32>(settings.dropout * 0x1p32),
          .keptGain = static_cast<float>(1 / (1 - settings.dropout)),
          .seed = settings.seed,
          .stream = stream};
}

}  // namespace

Subset::Subset(const Data& data, std::vector<u32> chosen)
    : rows(std::move(chosen)), low(data.features.size(), HUGE_VAL), high(data.features.size(), -HUGE_VAL) {
  for (const u32 row : rows) {
    const double* values = &data.values[row * low.size()];
    for (u64 i = 0; i < low.size(); ++i) {
      low[i] = std::min(low[i], values[i]);
      high[i] = std::max(high[i], values[i]);
    }
  }
}

std::vector<u32> allRows(const Data& data) {
  std::vector<u32> rows(data.rows());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

double energyUnit(const Model& model) {
  return linksOfNeuron(model, model.links) * kernels::drn::Pulse{model.width, model.offset}.overlap(0);
}

PackedModel::PackedModel(const Model& model, Readout readout)
    : spectrum_(spectrumFor({model.width, model.offset}, model.spread + model.maxDelay,
                            linksOfNeuron(model, model.links),
                            readout == Readout::kSummed ? Precision::kSummed : Precision::kIntegrated)),
      delays_(model.delays.size()),
      view_(viewOf(shapeOf(model, model.neurons, model.links), spectrum_, model.spread, model)) {
  view_.delays = delays_.data();
  transpose(model.delays.data(), view_.shape.bundles(), model.links, view_.delays);
}

PackedFit::PackedFit(const Data& data, const FitPlan& plan)
    : data_(&data),
      plan_(plan),
      spectrum_(spectrumFor({plan.settings.width, plan.settings.offset}, plan.settings.spread + plan.settings.maxDelay,
                            linksOfNeuron(data, plan.settings.links), Precision::kTraining)),
      view_{viewOf(shapeOf(data, plan.settings.neurons, plan.settings.links), spectrum_, plan.settings.spread,
                   *plan.subset),
            recipeOf(plan.settings, plan.stream), plan.subset->rows.data(),
            static_cast<u32>(plan.subset->rows.size())} {}

u64 PackedFit::stateBytes() const { return 3 * sizeof(float) * view_.model.shape.delays(); }

void PackedFit::allocate() {
  const u64 count = view_.model.shape.delays();
  state_.resize(3 * count);
  view_.model.delays = state_.data();
  view_.mean = view_.model.delays + count;
  view_.meanSquare = view_.mean + count;
}

Model PackedFit::takeModel() {
  const FullSettings& settings = plan_.settings;
  const Shape& shape = view_.model.shape;
  Model model{data_->features,
              plan_.subset->low,
              plan_.subset->high,
              data_->classes,
              settings.width,
              settings.offset,
              settings.spread,
              settings.maxDelay,
              settings.neurons,
              settings.links,
              std::vector<float>(shape.delays())};
  transpose(view_.model.delays, shape.links, shape.bundles(), model.delays.data());
  state_ = std::vector<float>();
  return model;
}

}  // namespace ranvier::drn
