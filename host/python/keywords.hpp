// The keywords of a Python call as a section of a model file, so that one reader checks both.
#pragma once

#include <algorithm>

#include "base/options.hpp"
#include "model_file/toml_section.hpp"
#include "python/bindings.hpp"
#include "ranvier/checkpoint.hpp"
#include "ranvier/output.hpp"
#include "ranvier/simulation.hpp"

namespace ranvier::python {

class Keywords {
 public:
  // `given` holds numbers, texts, lists and dictionaries. `part` begins each message.
  Keywords(const nb::dict& given, const std::string& part);
  Keywords(const Keywords&) = delete;
  Keywords& operator=(const Keywords&) = delete;

  const Section& operator*() const { return section_; }
  const Section* operator->() const { return &section_; }

  // The files that were named.
  const std::vector<std::string>& paths() const { return paths_; }

  // These assign only if the key is there.
  template <class Target>
  void readCount(std::string_view key, Target& target) const {
    if (section_.has(key)) target = static_cast<std::uint32_t>(section_.whole(key, UINT32_MAX));
  }
  void readSeed(std::uint64_t& seed) const;

  template <class Enum>
  void readChoice(std::string_view key, Enum& target, ChoiceNames names) const {
    if (section_.has(key)) target = static_cast<Enum>(choice(key, names));
  }

  SimulationOptions hardware() const;    // from device, threads, simd and memory_limit
  OutputOptions output() const;          // from out and force
  CheckpointOptions checkpoint() const;  // from checkpoint, checkpoint_every and resume

 private:
  std::size_t choice(std::string_view key, ChoiceNames names) const;

  toml::table table_;
  std::filesystem::path part_;
  std::vector<std::string> paths_;
  Section section_;
};

}  // namespace ranvier::python
