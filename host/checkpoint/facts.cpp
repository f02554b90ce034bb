#include "checkpoint/facts.hpp"

#include <map>

namespace ranvier {
namespace {

constexpr std::size_t kMostFacts = 20'000;  // the others share one digest
constexpr std::size_t kMostShown = 5;
constexpr char kDigestMark = '#';

}  // namespace

std::string Facts::textOf(const Digest& digest) { return fmt::format("{}{:016x}", kDigestMark, digest.value()); }

void Facts::addText(std::string name, std::string text) {
  if (facts_.size() < kMostFacts) {
    facts_.emplace_back(std::move(name), std::move(text));
    return;
  }
  Digest digest;
  for (const std::string& part : {facts_.back().first, facts_.back().second, name, text}) digest.add(part);
  facts_.back() = {"one of the later parts", textOf(digest)};
}

std::string Facts::changesSince(const Facts& earlier) const {
  if (facts_ == earlier.facts_) return "";
  std::map<std::string_view, std::string_view> before(earlier.facts_.begin(), earlier.facts_.end());
  std::vector<std::string> changes;
  for (const auto& [name, text] : facts_) {
    const auto old = before.extract(name);
    if (old.empty()) {
      changes.push_back(name + " is new");
    } else if (old.mapped() != text) {
      const bool shown = !text.starts_with(kDigestMark) && !old.mapped().starts_with(kDigestMark);
      changes.push_back(shown ? fmt::format("{} was {} and is {}", name, old.mapped(), text) : name + " has changed");
    }
  }
  for (const auto& [name, text] : before) changes.push_back(fmt::format("{} is gone", name));
  const std::size_t count = changes.size();
  changes.resize(std::min(count, kMostShown));
  if (count > kMostShown) changes.push_back(fmt::format("and {} more", count - kMostShown));
  return fmt::to_string(fmt::join(changes, "; "));
}

}  // namespace ranvier
