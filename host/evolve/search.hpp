// What the runs for one pattern share.
#pragma once

#include <deque>

#include "common/breeder.hpp"
#include "evolve/genome.hpp"
#include "evolve/tuning.hpp"
#include "ranvier/evolve.hpp"

namespace ranvier::recognisers {

class Search {
 public:
  // Throws InputError.
  Search(const EvolveOptions& options, const std::string& pattern);

  const EvolveOptions& options() const { return options_; }
  const Body& body() const { return body_; }
  const Problem& problem() const { return stages_.back(); }

  // A long word is grown from its last three letters: each stage has a letter and an interneuron more.
  u32 stages() const { return static_cast<u32>(stages_.size()); }
  const Problem& stage(u32 index) const { return stages_[index]; }

  // In the first stage, after so many attempts have failed.
  u32 firstInterneurons(u32 failures) const;

  u64 rowsInSlot() const;

 private:
  const EvolveOptions& options_;
  std::deque<Problem> stages_;
  Body body_;
  u32 interneurons_;  // in the last stage, at first
};

}  // namespace ranvier::recognisers
