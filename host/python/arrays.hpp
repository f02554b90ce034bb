// Passes arrays between NumPy and C++ without a copy.
#pragma once

#include <nanobind/ndarray.h>

#include <memory>
#include <span>
#include <vector>

#include "network/large_arrays.hpp"
#include "python/bindings.hpp"

namespace ranvier::python {

template <class T>
using Input = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> spanOf(const Input<T>& array) {
  return {array.data(), array.size()};
}

template <class T>
std::vector<T> copyOf(const Input<T>& array) {
  std::vector<T> copy;
  reserveLarge(copy, array.size());
  copy.assign(array.data(), array.data() + array.size());
  return copy;
}

// A member of each row as an array, which keeps `owner` alive.
template <class Row, class T>
nb::object columnOf(std::vector<Row>& rows, T Row::* member, nb::handle owner) {
  static_assert(sizeof(Row) % sizeof(T) == 0);
  static T none;
  T* first = rows.empty() ? &none : &(rows[0].*member);
  return nb::cast(nb::ndarray<nb::numpy, T>(first, {rows.size()}, owner, {sizeof(Row) / sizeof(T)}));
}

// A vector that lives as long as any array that shows it.
template <class Row>
class Shared {
 public:
  explicit Shared(std::vector<Row> rows) {
    auto owned = std::make_unique<std::vector<Row>>(std::move(rows));
    owner_ = nb::capsule(owned.get(), [](void* held) noexcept { delete static_cast<std::vector<Row>*>(held); });
    rows_ = owned.release();
  }

  nb::object column(auto member) const { return columnOf(*rows_, member, owner_); }
  nb::object array() const { return nb::cast(nb::ndarray<nb::numpy, Row>(rows_->data(), {rows_->size()}, owner_)); }

 private:
  std::vector<Row>* rows_;
  nb::object owner_;
};

template <class T>
nb::object toArray(std::vector<T> values) {
  values.reserve(1);  // NumPy wants an address even for nothing
  return Shared(std::move(values)).array();
}

}  // namespace ranvier::python
