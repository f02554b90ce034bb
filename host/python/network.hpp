// A Network as Python holds it.
#pragma once

#include <memory>

#include "ranvier/network.hpp"

namespace ranvier::python {

// Work that runs without the interpreter's lock keeps a snapshot, and a change meanwhile goes to a copy.
class SharedNetwork {
 public:
  explicit SharedNetwork(Network network) : network_(std::make_shared<Network>(std::move(network))) {}

  const Network* operator->() const { return network_.get(); }
  std::shared_ptr<const Network> snapshot() const { return network_; }

  Network& edit() {
    if (network_.use_count() > 1) network_ = std::make_shared<Network>(*network_);
    return *network_;
  }

 private:
  std::shared_ptr<Network> network_;
};

}  // namespace ranvier::python
