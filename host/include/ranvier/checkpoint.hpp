// How a long job keeps its state, so that it can go on after it was stopped or killed, with the same results.
#pragma once

#include <filesystem>

namespace ranvier {

struct CheckpointOptions {
  // Milliseconds of model time for a run, and seconds of real time for an evolution or a training. With 0, a checkpoint
  // is written only when the job is interrupted.
  double every = 0;
  bool resume = false;  // from the checkpoint, or from the beginning if there is none yet
  // Without one, no checkpoint is kept. Functions that write a folder ignore it, and use checkpoint.bin there.
  std::filesystem::path file{};
};

}  // namespace ranvier
