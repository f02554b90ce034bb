#include "drn/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <future>

#include "cpu/drn/backend.hpp"
#include "simulation/machine.hpp"

namespace ranvier::drn {
namespace {

using namespace kernels;
using kernels::drn::Fit;
using kernels::drn::Query;

constexpr u64 kRowsInQuery = 512;
constexpr u64 kAnswersAtOnce = 1 << 23;

// A fit runs on one core or one multiprocessor, which is taken to be four times as fast, in a GPU with 100 of them.
bool gpuShouldWin(const Workload& workload, u32 threads) {
  constexpr double kCoreSpeed = 3e10;
  const double onCpu = std::max(workload.cost / threads, workload.longest) / kCoreSpeed;
  const double onGpu = std::max(workload.cost / 100, workload.longest) / (4 * kCoreSpeed);
  return onGpu + kGpuStartSeconds < onCpu;
}

[[noreturn]] void throwMemoryError(const std::bad_alloc& cause, u64 limit) {
  const auto* exceeded = dynamic_cast<const BudgetExceeded*>(&cause);
  if (exceeded == nullptr) throw MemoryError("memory ran out");
  throw MemoryError(fmt::format("the models need at least {}, but the memory limit is {}",
                                formatBytes(exceeded->needed), formatBytes(static_cast<double>(limit))));
}

}  // namespace

void Workload::add(const Data& data, const FitPlan& plan, u64 count) {
  const double each = stepCost(PackedFit(data, plan).view()) * plan.settings.steps;
  cost += each * static_cast<double>(count);
  longest = std::max(longest, each);
  steps += static_cast<double>(count * plan.settings.steps);
  tasks += count;
}

void Workload::add(const Model& model, u64 rows) {
  const double frequencies = (model.spread + model.maxDelay) / model.width + 10;
  cost += 4 * frequencies * static_cast<double>(model.delays.size()) / model.links * static_cast<double>(rows);
  tasks += divideRoundingUp(rows, kRowsInQuery);
}

void Session::run(const Data& data, const Options& options, const Workload& workload,
                  const std::function<void(Session&)>& work) {
  constexpr double kCostWorthAThread = 3e7;
  const JobEstimate job{static_cast<u32>(std::clamp(workload.cost / kCostWorthAThread, 1.0, 1e6)),
                        static_cast<u32>(std::min<u64>(workload.tasks, UINT32_MAX)),
                        [&](u32 threads) { return gpuShouldWin(workload, threads); }};
  onChosenDevice(options.hardware, job, [&](const DeviceChoice& choice) {
    try {
      const auto start = std::chrono::steady_clock::now();
      Session session(data, options, workload, choice);
      work(session);
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      if (options.usage != nullptr) *options.usage = {choice.device, choice.description, taken.count(), session.fits_};
    } catch (const std::bad_alloc& cause) {
      throwMemoryError(cause, choice.memoryLimit);
    }
  });
}

Session::Session(const Data& data, const Options& options, const Workload& workload, const DeviceChoice& choice)
    : data_(data),
      options_(options),
      totalSteps_(workload.steps),
      hostBudget_(choice.device == Device::kGpu ? hostMemoryLimit(options.hardware) : choice.memoryLimit),
      gpuBudget_(choice.memoryLimit) {
  const kernels::drn::Samples samples{data.values.data(),
                                      data.labels.size() == data.rows() ? data.labels.data() : nullptr,
                                      static_cast<u32>(data.rows()), static_cast<u32>(data.features.size())};
  backend_ = choice.device == Device::kGpu ? gpuBackend(samples, gpuBudget_)
             : choice.device == Device::kReference
                 ? referenceBackend(samples)
                 : cpuBackend(samples, hostBudget_, choice.threads, choice.instructions);
}

// The training gets a thread of its own, so that the caller's is free for its callback.
void Session::trainWatched(std::span<Fit> fits) {
  const auto train = [&] { backend_->train(fits, UINT32_MAX, watch_); };
  if (!options_.progress) return train();
  std::future<void> training = std::async(std::launch::async, train);
  try {
    do {
      if (!options_.progress(static_cast<double>(watch_.steps) / totalSteps_)) throw Interrupted();
    } while (training.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready);
  } catch (...) {
    watch_.stop = true;
    throw;
  }
  training.get();
}

std::vector<Model> Session::fit(std::span<const FitPlan> plans) {
  std::deque<PackedFit> packed;
  u64 bytes = 0;
  for (const FitPlan& plan : plans) bytes += packed.emplace_back(data_, plan).stateBytes();
  const Lease state(hostBudget_, bytes);
  std::vector<Fit> fits;
  for (PackedFit& fit : packed) {
    fit.allocate();
    fits.push_back(fit.view());
  }
  // With the longest first, all workers finish at about the same time.
  std::ranges::sort(fits, std::greater(), [](const Fit& fit) { return stepCost(fit) * fit.recipe.steps; });
  if (!fits.empty()) trainWatched(fits);
  fits_ += fits.size();
  std::vector<Model> models(packed.size());
  std::ranges::transform(packed, models.begin(), &PackedFit::takeModel);
  return models;
}

void Session::ask(std::span<const Question> questions, Readout readout, const Listener& listen) {
  struct Part {
    u64 question;
    u64 firstRow;
    u64 firstAnswer;
  };
  std::deque<PackedModel> models;
  std::vector<Query> queries;
  std::vector<Part> parts;
  std::vector<float> answers;
  u64 answerCount = 0;
  const auto flush = [&] {
    answers.resize(std::exchange(answerCount, 0));
    for (u64 i = 0; i < parts.size(); ++i) queries[i].loudness = &answers[parts[i].firstAnswer];
    backend_->answer(queries);
    for (u64 i = 0; i < parts.size(); ++i) {
      const Query& query = queries[i];
      listen(parts[i].question, parts[i].firstRow, {query.loudness, u64{query.rowCount} * query.model.shape.neurons()});
    }
    queries.clear();
    parts.clear();
    while (models.size() > 1) models.pop_front();
  };
  for (u64 index = 0; index < questions.size(); ++index) {
    const auto& [model, rows] = questions[index];
    const kernels::drn::Classifier& view = models.emplace_back(*model, readout).view();
    for (u64 first = 0; first < rows.size(); first += kRowsInQuery) {
      const Query& query = queries.emplace_back(
          Query{view, &rows[first], static_cast<u32>(std::min(kRowsInQuery, rows.size() - first))});
      parts.push_back({index, first, answerCount});
      answerCount += u64{query.rowCount} * view.shape.neurons();
      if (answerCount >= kAnswersAtOnce) flush();
    }
  }
  if (!queries.empty()) flush();
}

}  // namespace ranvier::drn
