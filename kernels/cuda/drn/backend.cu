// Delayed Response Networks on the GPU: a block takes one fit at a time, and runs many of its steps in one launch.
#include <algorithm>

#include "common/drn_backend.hpp"
#include "cuda/drn/mirror.cuh"
#include "cuda/drn/trainer.cuh"

namespace ranvier::kernels::drn {
namespace {

using gpu::check;
using gpu::DeviceArray;

constexpr u32 kMostThreads = 768;  // which leaves each enough registers

template <bool kAllShared>
__global__ void __launch_bounds__(kMostThreads, 1)
    trainFits(const __grid_constant__ Workspace workspace, const __grid_constant__ Samples samples, Fit* fits,
              u32 count, u32 until, u32* taken) {
  __shared__ u32 task;
  __shared__ StepConstants next;
  __shared__ alignas(Fit) u8 storage[sizeof(Fit)];  // NOLINT(modernize-avoid-c-arrays)
  Fit& fit = *reinterpret_cast<Fit*>(storage);
  while (true) {
    if (threadIdx.x == 0) {
      task = atomicAdd(taken, 1);
      if (task < count) fit = fits[task];
    }
    __syncthreads();
    if (task >= count) return;
    const u32 last = min(until, fit.recipe.steps);
    if (fit.step < last) {
      BlockTrainer<kAllShared>(workspace, samples, fit, next).run(last);
      if (threadIdx.x == 0) fits[task].step = last;
    }
    __syncthreads();
  }
}

template <bool kAllShared>
__global__ void __launch_bounds__(kMostThreads, 1)
    answerQueries(const __grid_constant__ Workspace workspace, const __grid_constant__ Samples samples,
                  const Query* queries, u32 count) {
  for (u32 task = blockIdx.x; task < count; task += gridDim.x) {
    const Query query = queries[task];
    const BlockForward<kAllShared> pass{workspace, samples, query.model, kGroup};
    for (u32 first = 0; first < query.rowCount; first += kGroup) {
      forEachInBlock(kGroup,
                     [&](u32 sample) { pass.state(sample).row = query.rows[min(first + sample, query.rowCount - 1)]; });
      __syncthreads();
      if (first == 0) pass.sumBundles();
      pass.fireInputs([](u32 /*sample*/, u32 /*input*/) { return 1.F; });
      __syncthreads();
      pass.respond();
      __syncthreads();
      pass.forEachPair([&](auto pair) {
        if (first + pair.sample >= query.rowCount) return;
        query.loudness[u64{first + pair.sample} * query.model.shape.neurons() + pair.neuron] =
            loudness<float>(query.model, pass.responsesOf(pair));
      });
    }
  }
}

// Shapes a grid that the device holds all at once, and gives each block room for the largest task.
template <class Kernel>
class Launcher {
 public:
  Launcher(MemoryBudget& budget, const ArraySizes& bytes, u32 tasks, Kernel allShared, Kernel partlyShared)
      : workspace_(bytes, gpu::deviceAttribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - kStaticBytes),
        kernel_(workspace_.globalBytes == 0 ? allShared : partlyShared) {
    check(cudaFuncSetAttribute(kernel_, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(workspace_.sharedBytes)));
    // Several small blocks hide each other's barriers, if there are tasks for them.
    const u32 processors = gpu::deviceAttribute(cudaDevAttrMultiProcessorCount);
    const u32 together = std::min(divideRoundingUp(tasks, processors), residentBlocks(kLeastThreads));
    threads_ = std::max(kMostThreads / together / kGroup * kGroup, kLeastThreads);
    blocks_ = std::min(tasks, processors * residentBlocks(threads_));
    global_ = DeviceArray<u8>(budget, blocks_ * workspace_.globalBytes);
    workspace_.global = global_.data();
  }

  template <class... Arguments>
  void run(const Arguments&... arguments) const {
    kernel_<<<blocks_, threads_, workspace_.sharedBytes>>>(workspace_, arguments...);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
  }

 private:
  static constexpr u32 kStaticBytes = 512;
  static constexpr u32 kLeastThreads = 128;

  u32 residentBlocks(u32 threads) const {
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel_, static_cast<int>(threads),
                                                        workspace_.sharedBytes));
    return static_cast<u32>(std::max(blocks, 1));
  }

  Workspace workspace_;
  Kernel kernel_;
  u32 threads_ = 0;
  u32 blocks_ = 0;
  DeviceArray<u8> global_;
};

void raise(ArraySizes& most, const ArraySizes& bytes) {
  for (u32 array = 0; array < kArrayCount; ++array) most[array] = std::max(most[array], bytes[array]);
}

// So many that a launch lasts some tenths of a second, after which the training can be watched or stopped.
u32 stepsInLaunch(std::span<const Fit> fits) {
  constexpr double kCostInLaunch = 2e10;  // for one multiprocessor
  double total = 0;
  double longest = 0;
  for (const Fit& fit : fits) {
    total += stepCost(fit);
    longest = std::max(longest, stepCost(fit));
  }
  return static_cast<u32>(
      std::max(kCostInLaunch / std::max(total / gpu::deviceAttribute(cudaDevAttrMultiProcessorCount), longest), 1.0));
}

class Gpu : public Backend {
 public:
  Gpu(const Samples& samples, MemoryBudget& budget)
      : budget_(budget),
        values_(budget, std::span(samples.values, u64{samples.rows} * samples.features)),
        labels_(budget, std::span(samples.labels, samples.labels == nullptr ? 0 : samples.rows)),
        samples_{values_.data(), labels_.data(), samples.rows, samples.features} {}

  void train(std::span<Fit> fits, u32 until, Watch& watch) override {
    check(cudaSetDevice(device_));  // which each thread has to choose for itself
    ArraySizes bytes{};
    u32 reached = until;
    u32 last = 0;
    for (const Fit& fit : fits) {
      raise(bytes, bytesFor(fit.model, fit.recipe.batch, fit.recipe.evolves));
      reached = std::min(reached, fit.step);
      last = std::max(last, std::min(until, fit.recipe.steps));
    }
    const auto count = static_cast<u32>(fits.size());
    Mirror<Fit> mirror(budget_, fits);
    const Launcher launcher(budget_, bytes, count, trainFits<true>, trainFits<false>);
    const DeviceArray<u32> taken(budget_, 1);
    const u32 steps = stepsInLaunch(fits);
    while (reached < last && !watch.stop) {
      reached += std::min(steps, last - reached);
      check(cudaMemset(taken.data(), 0, sizeof(u32)));
      launcher.run(samples_, mirror.tasks(), count, reached, taken.data());
      for (Fit& fit : fits) {
        const u32 step = std::max(fit.step, std::min(reached, fit.recipe.steps));
        watch.steps += step - std::exchange(fit.step, step);
      }
    }
    mirror.copyBack();
  }

  void answer(std::span<const Query> queries) override {
    ArraySizes bytes{};
    for (const Query& query : queries) raise(bytes, bytesFor(query.model, kGroup, false));
    const auto count = static_cast<u32>(queries.size());
    Mirror<Query> mirror(budget_, queries);
    Launcher(budget_, bytes, count, answerQueries<true>, answerQueries<false>).run(samples_, mirror.tasks(), count);
    mirror.copyBack();
  }

 private:
  int device_ = gpu::currentDevice();
  MemoryBudget& budget_;
  DeviceArray<double> values_;
  DeviceArray<u32> labels_;
  Samples samples_;
};

}  // namespace

std::unique_ptr<Backend> gpuBackend(const Samples& samples, MemoryBudget& budget) {
  return std::make_unique<Gpu>(samples, budget);
}

}  // namespace ranvier::kernels::drn
