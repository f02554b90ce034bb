// A running 64-bit XXH3, which tells whether two things are the same. It is no defence against forgery.
#pragma once

#include <cstdint>
#include <memory>
#include <ranges>
#include <span>

namespace ranvier {

class Digest {
 public:
  Digest();
  Digest(Digest&&) noexcept;
  Digest& operator=(Digest&&) noexcept;
  ~Digest();

  void addBytes(std::span<const std::byte> bytes);

  // Numbers, and lists of them to any depth.
  template <class T>
  void add(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      addBytes(std::as_bytes(std::span(&value, 1)));
    } else {
      add(std::uint64_t{value.size()});
      if constexpr (std::is_arithmetic_v<typename T::value_type>) {
        addBytes(std::as_bytes(std::span(value)));
      } else {
        for (const auto& item : value) add(item);
      }
    }
  }

  std::uint64_t value() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ranvier
