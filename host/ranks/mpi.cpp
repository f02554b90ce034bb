// MPI's own errors end all ranks, as is its default.
#include <mpi.h>

#include <algorithm>
#include <climits>

#include "ranks/launched.hpp"

namespace ranvier {
namespace {

std::pair<std::uint32_t, std::uint32_t> rankAndCountIn(MPI_Comm group) {
  int rank = 0;
  int count = 0;
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &count);
  return {rank, count};
}

Ranks::Seat seatIn(MPI_Comm world) {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  const auto [rank, count] = rankAndCountIn(world);
  const auto [rankOnMachine, countOnMachine] = rankAndCountIn(machine);
  MPI_Comm_free(&machine);
  return {rank, count, rankOnMachine, countOnMachine};
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks(MPI_Comm world, bool endsMpi) : Ranks(seatIn(world)), world_(world), endsMpi_(endsMpi) {}

  ~MpiRanks() override {
    if (endsMpi_) MPI_Finalize();
  }

 private:
  void gather(std::span<const std::byte> own, std::span<const std::uint64_t> sizes, std::span<std::byte> all) override {
    if (all.size() > INT_MAX) return broadcastInTurn(own, sizes, all);
    counts_.assign(sizes.begin(), sizes.end());
    offsets_.assign(1, 0);
    for (const int count : counts_) offsets_.push_back(offsets_.back() + count);
    MPI_Allgatherv(own.data(), static_cast<int>(own.size()), MPI_BYTE, all.data(), counts_.data(), offsets_.data(),
                   MPI_BYTE, world_);
  }

  // For more bytes than MPI's counts can name.
  void broadcastInTurn(std::span<const std::byte> own, std::span<const std::uint64_t> sizes, std::span<std::byte> all) {
    for (std::uint32_t rank = 0; rank < sizes.size(); all = all.subspan(sizes[rank++])) {
      if (rank == seat().rank) std::ranges::copy(own, all.begin());
      for (std::uint64_t done = 0; done < sizes[rank]; done += INT_MAX) {
        const auto count = static_cast<int>(std::min<std::uint64_t>(sizes[rank] - done, INT_MAX));
        MPI_Bcast(all.data() + done, count, MPI_BYTE, static_cast<int>(rank), world_);
      }
    }
  }

  MPI_Comm world_;
  bool endsMpi_;
  std::vector<int> counts_;
  std::vector<int> offsets_;
};

}  // namespace

std::shared_ptr<Ranks> startMpi() {
  int started = 0;
  int threading = 0;
  MPI_Initialized(&started);
  if (started == 0) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
  MPI_Comm world = MPI_COMM_NULL;  // apart from the program's own messages
  MPI_Comm_dup(MPI_COMM_WORLD, &world);
  return std::make_shared<MpiRanks>(world, started == 0);
}

}  // namespace ranvier
