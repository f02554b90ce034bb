// Models and fits in the form that the back ends take.
#pragma once

#include "drn/spectrum.hpp"
#include "model/drn/training.hpp"
#include "ranvier/drn.hpp"

namespace ranvier::drn {

// Some rows of the data, and the range of each feature in them.
struct Subset {
  Subset(const Data& data, std::vector<std::uint32_t> chosen);

  std::vector<std::uint32_t> rows;
  std::vector<double> low;
  std::vector<double> high;
};

std::vector<std::uint32_t> allRows(const Data& data);

// What a neuron's energy is divided by to give its loudness.
double energyUnit(const Model& model);

// Refers to the ranges in the model.
class PackedModel {
 public:
  PackedModel(const Model& model, Readout readout);

  const kernels::drn::Classifier& view() const { return view_; }

 private:
  Spectrum spectrum_;
  std::vector<float> delays_;
  kernels::drn::Classifier view_;
};

// One model to train. Its stream sets it apart from others with their seed.
struct FitPlan {
  FullSettings settings;
  const Subset* subset;
  std::uint32_t stream;
};

class PackedFit {
 public:
  // It has no state until `allocate`.
  PackedFit(const Data& data, const FitPlan& plan);

  std::uint64_t stateBytes() const;
  void allocate();

  const kernels::drn::Fit& view() const { return view_; }

  // The delays as they are now. Gives up the state.
  Model takeModel();

 private:
  const Data* data_;
  FitPlan plan_;
  Spectrum spectrum_;
  std::vector<float> state_;
  kernels::drn::Fit view_;
};

}  // namespace ranvier::drn
