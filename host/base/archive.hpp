// Turns values into bytes and back. One function `fields(Archive&, T&)` names a type's members for both directions, so
// what is stored changes only when that function does.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace ranvier {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::vector<std::byte>;
using Record = std::span<const std::byte>;  // never empty
using RecordSink = std::function<void(Record)>;
using RecordSource = std::function<Record()>;  // each lasts until the next

// What was read cannot be what was written. Whoever knows the file turns it into a message.
struct Malformed : std::exception {};

inline void expect(bool holds) {
  if (!holds) throw Malformed();
}

class Archive {
 public:
  Archive() = default;
  explicit Archive(Record record) : unread_(record), reads_(true) {}

  Bytes take() { return std::move(written_); }
  void expectEnd() const { expect(unread_.empty()); }

  template <class... Values>
  void operator()(Values&... values) {
    (pass(values), ...);
  }

 private:
  template <class T>
  static constexpr bool kIsPlain = (std::is_arithmetic_v<T> || std::is_enum_v<T>) && !std::is_same_v<T, bool>;

  void transfer(void* memory, std::size_t bytes) {
    if (bytes == 0) return;
    if (reads_) {
      expect(bytes <= unread_.size());
      std::memcpy(memory, unread_.data(), bytes);
      unread_ = unread_.subspan(bytes);
    } else {
      written_.resize(written_.size() + bytes);
      std::memcpy(written_.data() + (written_.size() - bytes), memory, bytes);
    }
  }

  template <class T>
  void pass(T& value) {
    if constexpr (kIsPlain<T>) {
      transfer(&value, sizeof value);
    } else if constexpr (std::is_same_v<T, bool>) {
      std::uint8_t byte = value ? 1 : 0;
      pass(byte);
      if (reads_) value = byte != 0;
    } else if constexpr (requires { typename T::first_type; }) {
      (*this)(value.first, value.second);
    } else if constexpr (std::ranges::contiguous_range<T>) {
      passList(value);
    } else {
      fields(*this, value);
    }
  }

  // A list that cannot be resized must have the length that was written.
  template <class List>
  void passList(List& list) {
    std::uint64_t size = list.size();
    pass(size);
    if constexpr (requires { list.resize(0); }) {
      expect(!reads_ || size <= unread_.size());
      if (reads_) list.resize(size);
    }
    expect(size == list.size());
    using Item = List::value_type;
    if constexpr (kIsPlain<Item>) {
      transfer(const_cast<Item*>(list.data()), size * sizeof(Item));
    } else {
      for (const Item& item : list) pass(const_cast<Item&>(item));
    }
  }

  Bytes written_;
  Record unread_;
  bool reads_ = false;
};

// Writing changes nothing, so it is safe to cast `const` away.
template <class... Values>
Bytes pack(const Values&... values) {
  Archive archive;
  archive(const_cast<Values&>(values)...);
  return archive.take();
}

template <class... Values>
void unpack(Record record, Values&... values) {
  Archive archive(record);
  archive(values...);
  archive.expectEnd();
}

}  // namespace ranvier
