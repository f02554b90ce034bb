// The little of HDF5 that SONATA needs. It is only built where that library is found.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ranvier {

// A file, group or dataset. Faults in reading throw InputError, and those in writing Error.
class Hdf5Node {
 public:
  static Hdf5Node open(const std::filesystem::path& file);

  bool has(const std::string& name) const;
  Hdf5Node at(const std::string& name) const;
  bool isGroup() const;
  std::vector<std::string> members() const;  // by name
  std::optional<std::string> textAttribute(const std::string& name) const;

  // Of a dataset with one dimension. A size that the file could not hold is refused.
  std::uint64_t size() const;
  bool isList() const;
  bool holdsText() const;
  bool holdsIntegers() const;
  std::vector<std::uint64_t> ids(std::uint64_t first, std::uint64_t count) const;
  std::vector<std::uint64_t> ids() const { return ids(0, size()); }
  std::vector<double> numbers() const;
  std::vector<std::string> texts() const;  // numbers too

  [[noreturn]] void fail(const std::string& problem) const;

  // Nothing that is written carries a date, so equal contents give equal bytes.
  static Hdf5Node create(const std::filesystem::path& file);
  Hdf5Node addGroup(const std::string& name) const;
  void setAttribute(const std::string& name, const std::string& text) const;
  void setAttribute(const std::string& name, std::span<const std::uint32_t> numbers) const;  // one is a scalar
  void setChoice(const std::string& name, std::span<const char* const> choices, std::uint8_t chosen) const;

  // For std::uint64_t and double. A dataset grows in chunks of so many elements.
  template <class Number>
  Hdf5Node addList(const std::string& name, std::uint64_t chunk) const;
  template <class Number>
  void append(std::span<const Number> numbers) const;
  void flush() const;

 private:
  using Handle = std::shared_ptr<const std::int64_t>;

  struct File {
    std::string name;
    std::uint64_t mostBytes;  // of one dataset
    bool written;
  };

  Hdf5Node(File file, std::string path, std::int64_t id);
  std::int64_t checked(std::int64_t result) const;
  Handle own(std::int64_t id) const;
  Handle undated(std::int64_t propertyClass) const;
  void read(std::int64_t type, std::uint64_t first, std::uint64_t count, void* target) const;
  std::vector<std::string> readTexts(std::int64_t source, std::int64_t type, std::uint64_t count) const;
  void writeAttribute(const std::string& name, std::int64_t type, std::uint64_t count, const void* data) const;

  File file_;
  std::string path_;
  Handle id_;
};

}  // namespace ranvier
