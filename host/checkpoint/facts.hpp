// What a job's results depend on, by name, so that a checkpoint of another job can be refused with the reason.
// Stored checkpoints hold these names and texts. A fact that is added later must be left out at its default.
#pragma once

#include <fmt/format.h>

#include <optional>

#include "base/archive.hpp"
#include "base/digest.hpp"

namespace ranvier {

class Facts {
 public:
  template <class T>
  void add(std::string name, const T& shown) {
    addText(std::move(name), fmt::format("{}", shown));
  }

  template <class T>
  void add(std::string name, const std::optional<T>& shown) {
    if (shown) add(std::move(name), *shown);
  }

  // For what is too long to show.
  template <class... Values>
  void addDigest(std::string name, const Values&... values) {
    Digest digest;
    (digest.add(values), ...);
    addText(std::move(name), textOf(digest));
  }

  // Such as "seed was 1 and is 2", or nothing if they are the same.
  std::string changesSince(const Facts& earlier) const;

  friend void fields(Archive& archive, Facts& facts) { archive(facts.facts_); }

 private:
  static std::string textOf(const Digest& digest);
  void addText(std::string name, std::string text);

  std::vector<std::pair<std::string, std::string>> facts_;
};

}  // namespace ranvier
