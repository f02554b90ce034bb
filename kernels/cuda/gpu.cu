#include "cuda/gpu.hpp"

#include <algorithm>
#include <numeric>

#include "cuda/dynamic_store.cuh"
#include "cuda/spike_log.cuh"
#include "cuda/step_kernel.cuh"

namespace ranvier::kernels::gpu {
namespace {

// Counts the weights of recent spikes that wait in the ring of inputs, and puts them there if given the ring.
struct VisitWaiting {
  CircuitView circuit;
  SpikeLogView log;
  u64 position;
  Step now;
  u64* counter;
  std::byte* ring;
  bool wideSums;

  // One index for each slice of each spike.
  __device__ void operator()(u64 index) const {
    const CellView& synapses = circuit.synapses;
    const SpikeLogView::Entry entry = log.at(position + index / synapses.sliceCount);
    const SpikeEvent spike{now - (static_cast<u32>(now) - entry.step), entry.neuron};
    const auto slice = static_cast<u32>(index % synapses.sliceCount);
    u64 count = 0;
    forEachWaiting(synapses, circuit.plan, spike, slice, now, [&](Step arrival, u32 channel, u32 place, i64 weight) {
      ++count;
      if (ring == nullptr) return;
      const u64 lane = static_cast<u64>(arrival % circuit.ringSteps) * synapses.channels + channel;
      const u64 slot = u64{slice} * circuit.ringSlots + lane * synapses.sliceWidth + place;
      if (wideSums) {
        atomicAddTo(reinterpret_cast<i64*>(ring) + slot, weight);
      } else {
        atomicAddTo(reinterpret_cast<i32*>(ring) + slot, weight);
      }
    });
    if (count > 0) atomicAddTo(counter, count);
  }
};

template <class Saved, class Own>
Saved toHost(const Own& own) {
  Saved saved;
  saved.visit(own, [](auto& copy, const auto& array) {
    copy.resize(array.size());
    download(copy.data(), array.data(), array.size());
  });
  return saved;
}

class GpuTrial final : public Trial {
 public:
  GpuTrial(const Plan& plan, const Wiring& wiring, const TrialState& state, MemoryBudget& budget)
      : Trial(plan, state.trial),
        wiring_(wiring),
        budget_(budget),
        ring_(budget, u64{wiring.view().ringSlots} * wiring.view().synapses.sliceCount * plan.sumBytes()),
        dynamicSums_(budget, plan.learns() ? u64{plan.channels} * plan.neuronCount : 0),
        kicks_(budget, u64{plan.neuronCount} * wiring.view().sizes.kicks),
        forced_(budget, plan.neuronCount),
        firedBits_(budget, divideRoundingUp(plan.neuronCount, 32U)),
        counter_(budget, 1),
        progressOnDevice_(budget, 1),
        bulletins_(budget, kBulletins),
        log_(plan, wiring.view().longestRound, state, budget),
        dynamic_(plan, wiring, budget, state),
        progress_{.step = state.step},
        nextSweep_(state.step + dynamic_.sweepInterval()) {
    const auto restore = [&]<class T>(DeviceArray<T>& own, const Vector<T>& saved) {
      own = DeviceArray<T>(budget, saved);
    };
    neurons_.visit(state.neurons, restore);
    plastic_.visit(state.plastic, restore);
    neuronView_ = neurons_.view();
    plasticView_ = plastic_.view();
    progress_.sent = state.synapticEvents + visitWaiting(ring_.data());
  }

  void advance(const Batch& batch, BatchOutput& output) override {
    const Step first = progress_.step;
    const auto samplesUntil = [&](Step end) {
      return static_cast<u64>(Batch::samplesBetween(first, end, batch.probeInterval)) * plan_.probes.size();
    };
    try {
      readings_.ensure(budget_, samplesUntil(first + batch.steps));
      LaunchView launch{.batchFirst = first, .probeInterval = batch.probeInterval, .readings = readings_.data()};
      uploadEvents(batch, launch);
      while (progress_.step < first + batch.steps && !output.failure) {
        runLaunch(first + batch.steps, batch.recordSpikes, launch, output);
      }
    } catch (const std::bad_alloc&) {
      output.failure = Failure{progress_.step - (progress_.starved != 0 ? 1 : 0), Failure::Kind::kOutOfMemory};
    }
    if (output.failure) {
      progress_.step = output.failure->step;
      std::erase_if(output.spikes, [&](SpikeEvent spike) { return spike.step >= progress_.step; });
    }
    output.readings.resize(samplesUntil(progress_.step));
    download(output.readings.data(), readings_.data(), output.readings.size());
  }

  void hear(Step first, std::span<const SpikeEvent> spikes) override { log_.replace(first, step(), spikes); }

  Step step() const override { return progress_.step; }
  u64 synapticEvents() const override { return progress_.sent - visitWaiting(nullptr); }
  u64 countDynamic(u32 pathway) const override { return dynamic_.count(view(), pathway); }

  HostNeurons neurons() const override { return toHost<HostNeurons>(neurons_); }

  std::vector<SpikeEvent> recentSpikes() const override {
    std::vector<SpikeEvent> spikes;
    const Step oldest = step() - plan_.history;
    log_.read(log_.positionOf(oldest), oldest, step(), spikes);
    return spikes;
  }

 protected:
  HostPlastic copyPlastic() const override { return toHost<HostPlastic>(plastic_); }

  void appendDynamic(u32 pathway, Range sources, std::vector<Connection>& connections) const override {
    dynamic_.append(view(), pathway, sources, connections);
  }

 private:
  TrialView view() const {
    return {trial_,
            neuronView_,
            ring_.data(),
            dynamicSums_.data(),
            kicks_.data(),
            forced_.data(),
            firedBits_.data(),
            log_.view(),
            dynamic_.view(),
            plasticView_,
            progressOnDevice_.data(),
            bulletins_.data()};
  }

  u64 visitWaiting(std::byte* ring) const {
    const u64 position = log_.positionOf(step() - plan_.history);
    check(cudaMemset(counter_.data(), 0, sizeof(u64)));
    forEachIndex((log_.positionOf(step()) - position) * wiring_.view().synapses.sliceCount,
                 VisitWaiting{wiring_.view(), log_.view(), position, step(), counter_.data(), ring, plan_.wideSums});
    return downloadOne(counter_.data());
  }

  void uploadEvents(const Batch& batch, LaunchView& launch) {
    if (batch.events.empty()) return;
    std::vector<u64> starts(batch.steps + 1);
    for (const InputEvent& event : batch.events) ++starts[event.step - launch.batchFirst + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    events_.ensure(budget_, batch.events.size());
    eventStarts_.ensure(budget_, starts.size());
    upload(events_.data(), batch.events.data(), batch.events.size());
    upload(eventStarts_.data(), starts.data(), starts.size());
    launch.events = events_.data();
    launch.eventStarts = eventStarts_.data();
  }

  // Runs as far towards `end` as one launch gets, and mends what stopped it.
  void runLaunch(Step end, bool recordSpikes, LaunchView launch, BatchOutput& output) {
    launch.first = progress_.step;
    if (launch.first == nextSweep_) {
      dynamic_.sweep(view());
      nextSweep_ += dynamic_.sweepInterval();
    }
    launch.end = std::min(end, nextSweep_);
    for (const PlasticPlan& own : plan_.plastic) {
      if (own.learns) launch.end = std::min(launch.end, launch.first + (own.epoch - own.timeOf(launch.first)));
    }
    launch.ringIsEmpty = launch.first == 0;
    launch.recordedFrom = recordSpikes ? log_.positionOf(launch.first) : ~u64{0};
    upload(progressOnDevice_.data(), &progress_, 1);
    check(cudaMemsetAsync(bulletins_.data(), 0, kBulletins * sizeof(Bulletin)));
    runSteps(plan_, wiring_, view(), launch);
    progress_ = downloadOne(progressOnDevice_.data());

    if (progress_.step == launch.end) endEpochs(plan_, wiring_, view(), launch.end - 1);
    if (recordSpikes) log_.read(launch.recordedFrom, launch.first, progress_.step, output.spikes);
    if (const u64 broken = progress_.firstBroken; broken != Progress::kNoneBroken) {
      output.failure =
          Failure{launch.first + static_cast<Step>(broken >> 32), Failure::Kind::kNotANumber, static_cast<u32>(broken)};
    } else if (progress_.starved != 0) {
      dynamic_.repack();
      finishLearning(wiring_, view(), progress_.step - 1);
      progress_.starved = 0;
    } else if (progress_.step < launch.end) {
      log_.makeRoom(progress_.step, progress_.step - launch.first);
    }
  }

  const Wiring& wiring_;
  MemoryBudget& budget_;
  NeuronArrays<DeviceArray> neurons_;
  NeuronView neuronView_;
  PlasticArrays<DeviceArray> plastic_;
  PlasticView::Arrays plasticView_;
  DeviceArray<std::byte> ring_;
  DeviceArray<i64> dynamicSums_;
  DeviceArray<i64> kicks_;
  DeviceArray<u32> forced_;
  DeviceArray<u32> firedBits_;
  DeviceArray<u64> counter_;
  DeviceArray<Progress> progressOnDevice_;
  DeviceArray<Bulletin> bulletins_;
  SpikeLog log_;
  DynamicStore dynamic_;
  Progress progress_;
  Step nextSweep_;

  DeviceArray<InputEvent> events_;
  DeviceArray<u64> eventStarts_;
  DeviceArray<double> readings_;
};

class GpuCircuit final : public Circuit {
 public:
  GpuCircuit(const Plan& plan, MemoryBudget& budget, Options options)
      : plan_(plan), budget_(budget), wiring_(plan, budget, options) {}

  GpuCircuit(const Plan& plan, const GpuCircuit& base)
      : plan_(plan), budget_(base.budget_), wiring_(plan, base.wiring_) {}

  std::unique_ptr<Circuit> reuseFor(const Plan& plan) const override {
    return std::make_unique<GpuCircuit>(plan, *this);
  }

  WiringCounts counts() const override { return wiring_.counts(); }

  std::unique_ptr<Trial> start(const TrialState& state) const override {
    return std::make_unique<GpuTrial>(plan_, wiring_, state, budget_);
  }

 private:
  const Plan& plan_;
  MemoryBudget& budget_;
  Wiring wiring_;
};

}  // namespace

Status probe() {
  int device = 0;
  cudaDeviceProp properties{};
  std::size_t free = 0;
  std::size_t total = 0;
  cudaError_t status = cudaGetDevice(&device);
  if (status == cudaSuccess) status = cudaGetDeviceProperties(&properties, device);
  if (status == cudaSuccess) status = cudaMemGetInfo(&free, &total);
  if (status == cudaSuccess) status = checkKernelsLoad();
  if (status == cudaSuccess) return {true, properties.name, free};
  cudaGetLastError();
  return {false, status == cudaErrorInsufficientDriver ? "no NVIDIA driver, or one too old for this build"
                                                       : cudaGetErrorString(status)};
}

void useDevice(u32 number) {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess && count > 0) cudaSetDevice(static_cast<int>(number) % count);
  cudaGetLastError();  // `probe` says what is wrong
}

MemoryNeeds needsOf(const Plan& plan, Options options) { return chooseGeometry(plan, options).needs(plan); }

std::unique_ptr<Circuit> build(const Plan& plan, MemoryBudget& budget, Options options) {
  return std::make_unique<GpuCircuit>(plan, budget, options);
}

}  // namespace ranvier::kernels::gpu
