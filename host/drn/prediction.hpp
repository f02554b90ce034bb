// From loudness to classes and their probabilities.
#pragma once

#include "drn/session.hpp"

namespace ranvier::drn {

struct Exam {
  const Classifier* classifier;
  std::span<const std::uint32_t> rows;
};

// Gives `take` the index and the prediction of each exam in turn.
void predictEach(Session& session, std::span<const Exam> exams, Readout readout,
                 const std::function<void(std::size_t, Prediction&)>& take);

std::uint64_t countRight(const Data& data, std::span<const std::uint32_t> rows, const Prediction& prediction);

}  // namespace ranvier::drn
