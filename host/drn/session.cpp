#include "drn/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <future>

#include "base/stopwatch.hpp"
#include "cpu/drn/backend.hpp"
#include "simulation/machine.hpp"
#include "simulation/sort_stably.hpp"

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
      const Stopwatch working;
      Session session(data, options, workload, choice);
      work(session);
      if (options.usage != nullptr) {
        *options.usage = {choice.device, choice.description, working.seconds(), session.fits_};
      }
    } catch (const std::bad_alloc& cause) {
      throwMemoryError(cause, choice.memoryLimit);
    }
  });
}

Session::Session(const Data& data, const Options& options, const Workload& workload, const DeviceChoice& choice)
    : data_(data),
      options_(options),
      workload_(workload),
      peers_(options.hardware.ranks),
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

// The training gets a thread of its own, so that the caller's is free for its callback. Returns false if that asked
// to stop.
bool Session::trainSpell(std::span<Fit> fits, double stepsBefore) {
  kernels::drn::Watch watch;
  const auto pause = nextPause(options_.checkpoint, peers_);
  std::future<void> training = std::async(std::launch::async, [&] {
    if (!fits.empty()) backend_->train(fits, UINT32_MAX, watch);
  });
  const std::chrono::duration<double> look(options_.checkpoint.every > 0 ? std::min(options_.checkpoint.every, 0.1)
                                                                         : 0.1);
  bool proceeds = true;
  try {
    do {
      const double share = (stepsBefore + static_cast<double>(watch.steps * peers_.count())) / workload_.steps;
      proceeds = !options_.progress || options_.progress(std::min(share, 1.0));
      watch.stop = !proceeds || (watch.steps > 0 && std::chrono::steady_clock::now() >= pause);
    } while (!watch.stop && training.wait_for(look) != std::future_status::ready);
  } catch (...) {
    watch.stop = true;
    throw;
  }
  training.get();
  return proceeds;
}

// Ranks take the unfinished fits in turn, anew in each spell.
void Session::train(std::span<Fit> fits) {
  if (!ledger_) ledger_ = std::make_unique<FitLedger>(options_, workload_.facts);
  ledger_->begin(fits);
  while (true) {
    double steps = stepsDone_;
    std::vector<u32> places;
    std::vector<Fit> own;
    u32 unfinished = 0;
    for (u32 place = 0; place < fits.size(); ++place) {
      steps += fits[place].step;
      if (fits[place].step == fits[place].recipe.steps || unfinished++ % peers_.count() != peers_.rank()) continue;
      places.push_back(place);
      own.push_back(fits[place]);
    }
    if (unfinished == 0) {
      stepsDone_ = steps;
      return ledger_->end();
    }
    const bool interrupted = peers_.any(!trainSpell(own, steps));
    for (u64 i = 0; i < own.size(); ++i) fits[places[i]].step = own[i].step;
    ledger_->share(places);
    if (interrupted || isResumable(options_.checkpoint)) ledger_->writeCheckpoint();
    if (!interrupted) continue;
    const std::filesystem::path& file = options_.checkpoint.file;
    throw Interrupted(file.empty() ? "" : fmt::format("; it can be resumed from {}", file.string()));
  }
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
  sortStably(fits, [](const Fit& fit) { return -stepCost(fit) * fit.recipe.steps; });
  if (!fits.empty()) train(fits);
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
