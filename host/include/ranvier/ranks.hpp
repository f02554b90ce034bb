// Processes that share one job. All of them make the same calls with the same arguments, their callbacks apart, and all
// get the same results and the same errors. Only the first writes files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace ranvier {

class Ranks {
 public:
  struct Seat {
    std::uint32_t rank = 0;
    std::uint32_t count = 1;
    std::uint32_t rankOnMachine = 0;   // which picks a GPU
    std::uint32_t countOnMachine = 1;  // which share its cores and memory
  };

  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  const Seat& seat() const { return seat_; }

  // Returns every rank's bytes, which last until the next call.
  std::span<const std::span<const std::byte>> exchange(std::span<const std::byte> own);

  // If `work` throws on any rank, this throws the error of the first such rank on all, and none is left waiting.
  void together(const std::function<void()>& work);

 protected:
  explicit Ranks(Seat seat) : seat_(seat) {}

  // All that a means of transport must do: fill `all` with each rank's bytes in turn. They have the given sizes.
  virtual void gather(std::span<const std::byte> own, std::span<const std::uint64_t> sizes,
                      std::span<std::byte> all) = 0;

 private:
  void collect(std::span<const std::byte> own, bool failed);

  Seat seat_;
  std::vector<std::uint64_t> headers_;
  std::vector<std::uint64_t> sizes_;
  std::vector<std::byte> bytes_;
  std::vector<std::span<const std::byte>> parts_;
};

// Those that `mpirun` or `srun` started together, or null if this process is alone. It starts MPI unless the program
// has, and then ends it at exit. Throws InputError if there are several and this build has no MPI.
std::shared_ptr<Ranks> launchedRanks();

}  // namespace ranvier
