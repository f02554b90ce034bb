#include "cuda/evolve/passes.cuh"

#include "cuda/device_array.cuh"
#include "model/evolve/generation.hpp"
#include "model/evolve/play.hpp"

namespace ranvier::kernels::gpu {
namespace {

using namespace evolve;

constexpr u32 kThreadsForOrder = 256;
constexpr u32 kTilesInBlock = 4;

struct Block {
  __device__ void each(u32 count, const auto& work) const {
    for (u32 i = threadIdx.x; i < count; i += blockDim.x) work(i);
    __syncthreads();
  }
};

__global__ void __launch_bounds__(kThreadsForOrder) makeKernel(const Desk* desks) {
  const Desk desk = desks[blockIdx.x];
  Block().each(desk.order.population, [&](u32 i) { makePack(OneLane{i % kPack}, desk, i / kPack); });
}

template <class Circuit, bool kShared>
__global__ void __launch_bounds__(kTilesInBlock* kPack) playKernel(DeviceOrders round, u32 orders) {
  const u32 tile = round.firstTiles[0] + blockIdx.x * kTilesInBlock + threadIdx.x / kPack;
  const u32 index = countLeading(orders, [&](u32 i) { return round.firstTiles[i + 1] <= tile; });
  if (index == orders) return;
  Player<OneLane, Circuit, kShared>({threadIdx.x % kPack}, round.desks[index], tile - round.firstTiles[index]).play();
}

__global__ void __launch_bounds__(kThreadsForOrder) concludeKernel(const Desk* desks) {
  const Desk desk = desks[blockIdx.x];
  Block().each(desk.order.population, [&](u32 i) { costPack(OneLane{i % kPack}, desk, i / kPack); });
  conclude(Block(), desk);
}

template <u32 kCircuit>
using CircuitOfKind = std::conditional_t<kCircuit == 0, SparseCircuit<OneLane>,
                                         DenseCircuit<OneLane, kCircuit + kFewestDenseNeurons - 1, true>>;

template <u32... kKind>
constexpr auto playKernels(std::integer_sequence<u32, kKind...> /*kinds*/) {
  return std::array{playKernel<CircuitOfKind<kKind / 2>, kKind % 2 == 0>...};
}

}  // namespace

PassLauncher::PassLauncher() {
  for (u32 kind = 0; kind < kKinds; ++kind) {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreate(&stream));
    streams_.emplace_back(stream, cudaStreamDestroy);
  }
}

void PassLauncher::launch(DeviceOrders round, std::span<const Desk> desks, std::span<const u32> firstTiles) const {
  const auto kernels = playKernels(std::make_integer_sequence<u32, kKinds>());
  for (u32 begin = 0, end = 0; begin < desks.size(); begin = end) {
    const u32 kind = kindOf(desks[begin].order);
    while (end < desks.size() && kindOf(desks[end].order) == kind) ++end;
    const DeviceOrders part{round.desks + begin, round.firstTiles + begin};
    const u32 blocks = divideRoundingUp(firstTiles[end] - firstTiles[begin], kTilesInBlock);
    cudaStream_t stream = streams_[kind].get();
    if (desks[begin].order.task != Task::kCheck) makeKernel<<<end - begin, kThreadsForOrder, 0, stream>>>(part.desks);
    kernels[kind]<<<blocks, kTilesInBlock * kPack, 0, stream>>>(part, end - begin);
    concludeKernel<<<end - begin, kThreadsForOrder, 0, stream>>>(part.desks);
    check(cudaGetLastError());
  }
}

}  // namespace ranvier::kernels::gpu
