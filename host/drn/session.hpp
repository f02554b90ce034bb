// One call's work on one device: batches of fits, and batches of questions to models.
#pragma once

#include <functional>
#include <memory>

#include "common/drn_backend.hpp"
#include "drn/fit_ledger.hpp"
#include "drn/packed_model.hpp"
#include "simulation/device_choice.hpp"

namespace ranvier::drn {

// What a call has to do: to choose a device, to show progress, and to know its checkpoint.
struct Workload {
  double cost = 0;     // in multiplications
  double longest = 0;  // of the costs that cannot be split
  double steps = 0;
  std::uint64_t tasks = 0;
  Facts facts;  // of a training

  void add(const Data& data, const FitPlan& plan, std::uint64_t count);
  void add(const Model& model, std::uint64_t rows);
};

struct Question {
  const Model* model;
  std::span<const std::uint32_t> rows;
};

class Session {
 public:
  // Gets the index of a question, that of the first of some of its rows, and their loudness by row and neuron.
  using Listener = std::function<void(std::size_t, std::size_t, std::span<const float>)>;

  // Calls `work` with a session on the device that suits the options and the workload.
  static void run(const Data& data, const Options& options, const Workload& workload,
                  const std::function<void(Session&)>& work);

  const Data& data() const { return data_; }

  std::vector<Model> fit(std::span<const FitPlan> plans);

  // The answers come in order.
  void ask(std::span<const Question> questions, Readout readout, const Listener& listen);

 private:
  Session(const Data& data, const Options& options, const Workload& workload, const DeviceChoice& choice);

  void train(std::span<kernels::drn::Fit> fits);
  bool trainSpell(std::span<kernels::drn::Fit> fits, double stepsBefore);

  const Data& data_;
  const Options& options_;
  const Workload& workload_;
  Peers peers_;
  std::unique_ptr<FitLedger> ledger_;  // once there is a fit
  double stepsDone_ = 0;               // in earlier batches
  std::uint64_t fits_ = 0;
  kernels::MemoryBudget hostBudget_;
  kernels::MemoryBudget gpuBudget_;
  std::unique_ptr<kernels::drn::Backend> backend_;
};

}  // namespace ranvier::drn
