// Small data and models for the tests of Delayed Response Networks.
#pragma once

#include <bit>
#include <random>

#include "ranvier/drn.hpp"

namespace ranvier::drn::test {

using Random = std::mt19937;

inline std::uint32_t pick(Random& random, std::uint32_t least, std::uint32_t most) {
  return least + random() % (most - least + 1);
}
inline double between(Random& random, double least, double most) {
  return least + (most - least) * 0x1p-32 * static_cast<double>(random());
}

// Overlapping clouds, with the classes in turn.
inline Data clouds(Random& random, std::uint32_t rows, std::uint32_t features, std::uint32_t classes) {
  Data data;
  for (std::uint32_t i = 0; i < features; ++i) data.features.push_back("x" + std::to_string(i));
  for (std::uint32_t c = 0; c < classes; ++c) data.classes.push_back("c" + std::to_string(c));
  for (std::uint32_t row = 0; row < rows; ++row) {
    const std::uint32_t label = data.labels.emplace_back(row % classes);
    for (std::uint32_t i = 0; i < features; ++i) {
      data.values.push_back((label + i) % classes + between(random, -0.7, 0.7));
    }
  }
  return data;
}

inline Data parity(std::uint32_t bits) {
  Data data{.classes = {"even", "odd"}};
  for (std::uint32_t bit = 0; bit < bits; ++bit) data.features.push_back("bit" + std::to_string(bit));
  for (std::uint32_t row = 0; row < 1U << bits; ++row) {
    for (std::uint32_t bit = 0; bit < bits; ++bit) data.values.push_back(row >> bit & 1);
    data.labels.push_back(std::popcount(row) % 2);
  }
  return data;
}

// Its ranges are narrower than those of the clouds.
inline Model randomModel(Random& random, const Data& data) {
  const double width = pick(random, 0, 1) == 0 ? 1 : between(random, 1, 4);
  const std::size_t features = data.features.size();
  Model model{data.features,
              std::vector(features, -0.5),
              std::vector(features, 1.5),
              data.classes,
              width,
              width * between(random, 0.2, 2),
              between(random, 0, 12),
              between(random, 0, 30),
              pick(random, 1, 3),
              pick(random, 1, 7)};
  model.delays.resize(data.classes.size() * model.neurons * (features + 1) * model.links);
  for (float& delay : model.delays) delay = static_cast<float>(between(random, 0, model.maxDelay));
  return model;
}

}  // namespace ranvier::drn::test
