// The distributions of parameters, weights, delays and degrees.
#pragma once

#include <algorithm>

#include "model/math.hpp"
#include "model/random.hpp"

namespace ranvier::kernels {

// No normal draw lies further from its mean, in standard deviations, since a draw has 32 bits.
inline constexpr double kNormalReach = 6.34;

struct Distribution {
  enum class Kind : u8 { kConstant, kUniform, kNormal };

  Kind kind = Kind::kConstant;
  double mean = 0;
  double spread = 0;  // half the width, or the standard deviation
  double least = 0;   // every draw lies from `least` to `most`
  double most = 0;

  bool operator==(const Distribution&) const = default;

  RANVIER_HD bool drawn() const { return kind != Kind::kConstant; }

  template <class Stream>
  RANVIER_HD void draw(Stream& stream, double* values, u32 count) const {
    if (!drawn()) {
      for (u32 i = 0; i < count; ++i) values[i] = mean;
      return;
    }
    const Distribution own = *this;  // which no store can change
    for (u32 kept = 0; kept < count;) {
      if (kind == Kind::kNormal) stream.normals(values + kept, count - kept);
      for (u32 i = kept; kind == Kind::kUniform && i < count; ++i) values[i] = 2 * stream.uniform() - 1;
      for (u32 i = kept; i < count; ++i) {
        const double value = own.mean + own.spread * values[i];
        values[kept] = value;
        kept += static_cast<u32>(value >= own.least) & static_cast<u32>(value <= own.most);
      }
    }
  }

  template <class Stream>
  RANVIER_HD double draw(Stream& stream) const {
    double value = 0;
    draw(stream, &value, 1);
    return value;
  }
};

// A whole number from `least` to `most` by Stadlober's (1990) ratio of uniforms, whose hat covers the binomial and
// hypergeometric distributions. `logMass` may be off by a constant.
template <class LogMass>
u64 drawUnimodal(RandomStream& stream, double least, double most, double mean, double variance, double mode,
                 LogMass logMass) {
  if (least == most) return static_cast<u64>(least);
  const double width = 1.7155277699214135 * std::sqrt(variance + 0.5) + 0.8989161620588988;
  const double peak = logMass(std::clamp(mode, least, most));
  while (true) {
    const double u = stream.uniform();
    const double count = std::floor(mean + 0.5 + width * (stream.uniform() - 0.5) / u);
    if (count >= least && count <= most && 2 * math::log(u) <= logMass(count) - peak) return static_cast<u64>(count);
  }
}

// How many of `draws` picks among `total` things fall on `marked` of them, if a thing can be picked again.
inline u64 drawBinomial(RandomStream& stream, double draws, double marked, double total) {
  if (marked == 0 || marked == total) return marked == 0 ? 0 : static_cast<u64>(draws);
  const double p = marked / total;
  const double logOdds = math::log(marked / (total - marked));
  return drawUnimodal(stream, 0, draws, draws * p, draws * p * (1 - p), std::floor((draws + 1) * p),
                      [&](double k) { return k * logOdds - math::logFactorial(k) - math::logFactorial(draws - k); });
}

// The same, if no thing is picked twice.
inline u64 drawHypergeometric(RandomStream& stream, double draws, double marked, double total) {
  if (marked == 0) return 0;
  const double p = marked / total;
  const double others = total - marked;
  const double variance = draws * p * (1 - p) * (total - draws) / std::max(total - 1, 1.0);
  return drawUnimodal(stream, std::max(0.0, draws - others), std::min(draws, marked), draws * p, variance,
                      std::floor((draws + 1) * (marked + 1) / (total + 2)), [&](double k) {
                        return -math::logFactorial(k) - math::logFactorial(marked - k) - math::logFactorial(draws - k) -
                               math::logFactorial(others - draws + k);
                      });
}

}  // namespace ranvier::kernels
