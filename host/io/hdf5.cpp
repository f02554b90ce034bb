#include "io/hdf5.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "io/input_stream.hpp"
#include "ranvier/error.hpp"

namespace ranvier {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>, "HDF5 1.10 or later is needed");

template <class Number>
hid_t nativeType() {
  return std::is_same_v<Number, double> ? H5T_NATIVE_DOUBLE : H5T_NATIVE_UINT64;
}

// The library's own clean-up at exit crashes on a file that could not be written, and its locks fail on the file
// systems of many clusters.
template <class Opener>
hid_t withFileAccess(Opener opener) {
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
#if H5_VERSION_GE(1, 12, 1) || (H5_VERS_MINOR == 10 && H5_VERS_RELEASE >= 7)
  H5Pset_file_locking(access, false, true);
#endif
  const hid_t file = opener(access);
  H5Pclose(access);
  return file;
}

}  // namespace

Hdf5Node::Hdf5Node(File file, std::string path, std::int64_t id)
    : file_(std::move(file)), path_(std::move(path)), id_(own(id)) {}

void Hdf5Node::fail(const std::string& problem) const {
  throw InputError(file_.name, 0, path_.empty() ? problem : fmt::format("{} {}", path_, problem));
}

std::int64_t Hdf5Node::checked(std::int64_t result) const {
  if (result >= 0) return result;
  if (file_.written) throw Error(fmt::format("cannot write {}: {}", file_.name, std::strerror(errno)));
  fail(path_.empty() ? "is not an HDF5 file, or is damaged or cut short"
                     : "is damaged, or not what SONATA keeps there");
}

Hdf5Node::Handle Hdf5Node::own(std::int64_t id) const {
  return {new hid_t(checked(id)), [](const hid_t* held) {
            H5Idec_ref(*held);
            delete held;
          }};
}

Hdf5Node Hdf5Node::open(const std::filesystem::path& file) {
  if (!std::ifstream(file)) throw InputError(file.string(), 0, fmt::format("cannot be read: {}", std::strerror(errno)));
  std::error_code unknown;
  return {{file.string(), mostUnpacked(std::filesystem::file_size(file, unknown)), false},
          "",
          withFileAccess([&](hid_t access) { return H5Fopen(file.c_str(), H5F_ACC_RDONLY, access); })};
}

bool Hdf5Node::has(const std::string& name) const { return H5Lexists(*id_, name.c_str(), H5P_DEFAULT) > 0; }

Hdf5Node Hdf5Node::at(const std::string& name) const {
  if (!has(name)) fail(fmt::format("has no \"{}\"", name));
  return {file_, path_ + '/' + name, H5Oopen(*id_, name.c_str(), H5P_DEFAULT)};
}

bool Hdf5Node::isGroup() const { return H5Iget_type(*id_) == H5I_GROUP; }

std::vector<std::string> Hdf5Node::members() const {
  std::vector<std::string> names;
  const auto note = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  checked(H5Literate(*id_, H5_INDEX_NAME, H5_ITER_INC, nullptr, note, &names));
  return names;
}

std::vector<std::string> Hdf5Node::readTexts(std::int64_t source, std::int64_t type, std::uint64_t count) const {
  const auto readInto = [&](void* target) {
    checked(H5Iget_type(source) == H5I_ATTR ? H5Aread(source, type, target)
                                            : H5Dread(source, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, target));
  };
  std::vector<std::string> texts;
  if (count == 0) return texts;
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> pointers(count);
    readInto(static_cast<void*>(pointers.data()));
    for (char* pointer : pointers) {
      texts.emplace_back(pointer == nullptr ? "" : pointer);
      H5free_memory(pointer);
    }
    return texts;
  }
  const std::size_t width = H5Tget_size(type);
  std::vector<char> letters(count * width);
  readInto(letters.data());
  for (std::size_t first = 0; first < letters.size(); first += width) {
    texts.emplace_back(&letters[first], strnlen(&letters[first], width));
  }
  return texts;
}

std::optional<std::string> Hdf5Node::textAttribute(const std::string& name) const {
  if (H5Aexists(*id_, name.c_str()) <= 0) return std::nullopt;
  const Handle attribute = own(H5Aopen(*id_, name.c_str(), H5P_DEFAULT));
  const Handle type = own(H5Aget_type(*attribute));
  if (H5Tget_class(*type) != H5T_STRING || H5Sget_simple_extent_npoints(*own(H5Aget_space(*attribute))) != 1) {
    fail(fmt::format("has an attribute \"{}\" that is not one text", name));
  }
  return readTexts(*attribute, *type, 1)[0];
}

bool Hdf5Node::isList() const { return !isGroup() && H5Sget_simple_extent_ndims(*own(H5Dget_space(*id_))) == 1; }

bool Hdf5Node::holdsText() const { return H5Tget_class(*own(H5Dget_type(*id_))) == H5T_STRING; }

bool Hdf5Node::holdsIntegers() const { return H5Tget_class(*own(H5Dget_type(*id_))) == H5T_INTEGER; }

std::uint64_t Hdf5Node::size() const {
  if (!isList()) fail("is not a list");
  hsize_t count = 0;
  checked(H5Sget_simple_extent_dims(*own(H5Dget_space(*id_)), &count, nullptr));
  const std::size_t width = std::max(H5Tget_size(*own(H5Dget_type(*id_))), sizeof(double));
  if (!file_.written && (count > file_.mostBytes / width || (count > 0 && H5Dget_storage_size(*id_) == 0))) {
    fail(fmt::format("claims {} entries, which the file does not hold", count));
  }
  return count;
}

void Hdf5Node::read(std::int64_t type, std::uint64_t first, std::uint64_t count, void* target) const {
  if (count == 0) return;
  const hsize_t start = first;
  const hsize_t extent = count;
  const Handle space = own(H5Dget_space(*id_));
  checked(H5Sselect_hyperslab(*space, H5S_SELECT_SET, &start, nullptr, &extent, nullptr));
  checked(H5Dread(*id_, type, *own(H5Screate_simple(1, &extent, nullptr)), *space, H5P_DEFAULT, target));
}

std::vector<std::uint64_t> Hdf5Node::ids(std::uint64_t first, std::uint64_t count) const {
  if (first + count > size()) fail("is shorter than the lists beside it");
  std::vector<std::uint64_t> ids(count);
  if (holdsIntegers()) {
    const bool isSigned = H5Tget_sign(*own(H5Dget_type(*id_))) == H5T_SGN_2;
    read(isSigned ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64, first, count, ids.data());
    if (isSigned && std::ranges::any_of(ids, [](std::uint64_t id) { return id >> 63; })) fail("holds a negative id");
    return ids;
  }
  // Some writers keep small ids as floats.
  std::vector<double> numbers(count);
  read(H5T_NATIVE_DOUBLE, first, count, numbers.data());
  const double exact = H5Tget_size(*own(H5Dget_type(*id_))) < sizeof(double) ? 0x1p24 : 0x1p53;
  for (std::size_t i = 0; i < count; ++i) {
    if (numbers[i] >= 0 && numbers[i] < exact) ids[i] = static_cast<std::uint64_t>(numbers[i]);
    if (static_cast<double>(ids[i]) != numbers[i]) fail(fmt::format("holds {}, which is no exact id", numbers[i]));
  }
  return ids;
}

std::vector<double> Hdf5Node::numbers() const {
  std::vector<double> numbers(size());
  read(H5T_NATIVE_DOUBLE, 0, numbers.size(), numbers.data());
  return numbers;
}

std::vector<std::string> Hdf5Node::texts() const {
  const Handle type = own(H5Dget_type(*id_));
  if (holdsText()) return readTexts(*id_, *type, size());
  std::vector<std::string> texts;
  const auto readAs = [&]<class Number>(Number /*kind*/, hid_t native) {
    std::vector<Number> numbers(size());
    read(native, 0, numbers.size(), numbers.data());
    for (const Number number : numbers) texts.push_back(fmt::to_string(number));
  };
  if (H5Tget_class(*type) == H5T_FLOAT) {
    readAs(0.0, H5T_NATIVE_DOUBLE);
  } else if (holdsIntegers() && H5Tget_sign(*type) == H5T_SGN_NONE) {
    readAs(std::uint64_t{}, H5T_NATIVE_UINT64);
  } else {
    readAs(std::int64_t{}, H5T_NATIVE_INT64);
  }
  return texts;
}

Hdf5Node::Handle Hdf5Node::undated(std::int64_t propertyClass) const {
  Handle properties = own(H5Pcreate(propertyClass));
  checked(H5Pset_obj_track_times(*properties, false));
  return properties;
}

Hdf5Node Hdf5Node::create(const std::filesystem::path& file) {
  return {{file.string(), 0, true}, "", withFileAccess([&](hid_t access) {
            return H5Fcreate(file.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
          })};
}

Hdf5Node Hdf5Node::addGroup(const std::string& name) const {
  return {file_, path_ + '/' + name,
          H5Gcreate2(*id_, name.c_str(), H5P_DEFAULT, *undated(H5P_GROUP_CREATE), H5P_DEFAULT)};
}

void Hdf5Node::writeAttribute(const std::string& name, std::int64_t type, std::uint64_t count, const void* data) const {
  const hsize_t extent = count;
  const Handle space = own(count == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &extent, nullptr));
  checked(H5Awrite(*own(H5Acreate2(*id_, name.c_str(), type, *space, H5P_DEFAULT, H5P_DEFAULT)), type, data));
}

void Hdf5Node::setAttribute(const std::string& name, const std::string& text) const {
  const Handle type = own(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(*type, H5T_VARIABLE));
  checked(H5Tset_cset(*type, H5T_CSET_UTF8));
  const char* letters = text.c_str();
  writeAttribute(name, *type, 1, static_cast<const void*>(&letters));
}

void Hdf5Node::setAttribute(const std::string& name, std::span<const std::uint32_t> numbers) const {
  writeAttribute(name, H5T_NATIVE_UINT32, numbers.size(), numbers.data());
}

void Hdf5Node::setChoice(const std::string& name, std::span<const char* const> choices, std::uint8_t chosen) const {
  const Handle type = own(H5Tenum_create(H5T_NATIVE_UINT8));
  std::uint8_t value = 0;
  for (const char* choice : choices) {
    checked(H5Tenum_insert(*type, choice, &value));
    ++value;
  }
  writeAttribute(name, *type, 1, &chosen);
}

template <class Number>
Hdf5Node Hdf5Node::addList(const std::string& name, std::uint64_t chunk) const {
  const hsize_t empty = 0;
  const hsize_t most = H5S_UNLIMITED;
  const hsize_t extent = chunk;
  const Handle properties = undated(H5P_DATASET_CREATE);
  checked(H5Pset_chunk(*properties, 1, &extent));
  const Handle access = own(H5Pcreate(H5P_DATASET_ACCESS));
  checked(H5Pset_chunk_cache(*access, 0, 0, 1));
  return {file_, path_ + '/' + name,
          H5Dcreate2(*id_, name.c_str(), nativeType<Number>(), *own(H5Screate_simple(1, &empty, &most)), H5P_DEFAULT,
                     *properties, *access)};
}

template <class Number>
void Hdf5Node::append(std::span<const Number> numbers) const {
  if (numbers.empty()) return;
  const hsize_t start = size();
  const hsize_t extent = numbers.size();
  const hsize_t total = start + extent;
  checked(H5Dset_extent(*id_, &total));
  const Handle space = own(H5Dget_space(*id_));
  checked(H5Sselect_hyperslab(*space, H5S_SELECT_SET, &start, nullptr, &extent, nullptr));
  checked(H5Dwrite(*id_, nativeType<Number>(), *own(H5Screate_simple(1, &extent, nullptr)), *space, H5P_DEFAULT,
                   numbers.data()));
}

template Hdf5Node Hdf5Node::addList<std::uint64_t>(const std::string&, std::uint64_t) const;
template Hdf5Node Hdf5Node::addList<double>(const std::string&, std::uint64_t) const;
template void Hdf5Node::append(std::span<const std::uint64_t>) const;
template void Hdf5Node::append(std::span<const double>) const;

void Hdf5Node::flush() const { checked(H5Fflush(*id_, H5F_SCOPE_LOCAL)); }

}  // namespace ranvier
