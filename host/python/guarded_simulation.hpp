// A Simulation that refuses what Python code could do to it while it works without the interpreter's lock.
#pragma once

#include <optional>
#include <stdexcept>
#include <thread>
#include <utility>

#include "ranvier/simulation.hpp"

namespace ranvier::python {

// The interpreter's lock protects the members, so every call needs it.
class GuardedSimulation {
 public:
  // Keeps other threads out while it lasts. The callbacks of its own thread may read and feed.
  class Hold {
   public:
    explicit Hold(GuardedSimulation& guarded)
        : guarded_(guarded), simulation_(guarded.get()), outer_(std::exchange(guarded.user_, thisThread())) {}
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold() { guarded_.user_ = outer_; }

    Simulation* operator->() const { return &simulation_; }

   private:
    GuardedSimulation& guarded_;
    Simulation& simulation_;
    std::thread::id outer_;
  };

  explicit GuardedSimulation(Simulation simulation) : simulation_(std::move(simulation)) {}

  Simulation& get() {
    if (isHeld() && user_ != thisThread()) {
      throw std::runtime_error("another thread is using this simulation; give each thread a trial() of its own");
    }
    if (!simulation_) throw std::runtime_error("this simulation has ended: it was reused, or its restart failed");
    return *simulation_;
  }

  Hold toRead() { return Hold(*this); }

  Hold toAdvance() {
    refuseCallbacks();
    return Hold(*this);
  }

  // It is unusable until one is put back.
  Simulation take() {
    refuseCallbacks();
    Simulation taken = std::move(get());
    simulation_.reset();
    return taken;
  }

  void putBack(Simulation simulation) { simulation_.emplace(std::move(simulation)); }

 private:
  static std::thread::id thisThread() { return std::this_thread::get_id(); }
  bool isHeld() const { return user_ != std::thread::id(); }

  void refuseCallbacks() const {
    if (user_ == thisThread()) throw std::runtime_error("a simulation cannot be advanced from within its own run");
  }

  std::optional<Simulation> simulation_;
  std::thread::id user_;
};

}  // namespace ranvier::python
