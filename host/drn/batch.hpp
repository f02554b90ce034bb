// Turns jobs into two batches of fits: their candidates on inner folds, and then the members of their ensembles.
#pragma once

#include <map>

#include "drn/session.hpp"

namespace ranvier::drn {

// The rows of one fold, and all the others.
struct Split {
  std::vector<std::uint32_t> training;
  std::vector<std::uint32_t> heldOut;
};

std::vector<Split> splitsOf(const Data& data, std::span<const std::uint32_t> rows, std::uint32_t folds);

class Batch {
 public:
  // Checks the jobs, but not the data.
  Batch(const Data& data, std::span<const Job> jobs);

  const Workload& workload() const { return workload_; }

  std::vector<Trained> train(Session& session) const;

 private:
  struct InnerFold {
    Subset training;
    std::vector<std::uint32_t> heldOut;
  };

  // What jobs with the same rows share.
  struct Rows {
    Subset all;
    std::vector<InnerFold> folds;
  };

  struct Plan {
    const Rows* rows;
    std::vector<FullSettings> candidates;
  };

  Rows& rowsOf(const Job& job);
  void addInnerFolds(Rows& rows) const;
  std::vector<std::vector<Candidate>> tryCandidates(Session& session) const;

  const Data& data_;
  std::map<std::vector<std::uint32_t>, Rows> rows_;
  std::vector<Plan> plans_;
  Workload workload_;
};

}  // namespace ranvier::drn
