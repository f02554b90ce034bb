#include "python/keywords.hpp"

#include <fmt/format.h>
#include <nanobind/stl/string.h>

#include "network/place.hpp"

namespace ranvier::python {
namespace {

toml::table toTable(nb::handle given, const std::string& part);
toml::array toArray(nb::handle given, const std::string& key, const std::string& part);

// `store` takes any of TOML's types.
void convert(nb::handle value, const std::string& key, const std::string& part, const auto& store) {
  std::int64_t whole = 0;
  std::string text;
  if (nb::isinstance<nb::bool_>(value)) {
    store(nb::cast<bool>(value));
  } else if (nb::isinstance<nb::float_>(value)) {
    store(nb::cast<double>(value));
  } else if (nb::isinstance<nb::int_>(value)) {
    if (nb::try_cast(value, whole)) {
      store(whole);
    } else {
      store(std::string(nb::str(value).c_str()));  // beyond 63 bits it can only be an id
    }
  } else if (nb::isinstance<nb::str>(value)) {
    if (!nb::try_cast(value, text)) throw InputError(part, 0, key + " has a text that is not Unicode");
    store(std::move(text));
  } else if (nb::isinstance<nb::bytes>(value)) {  // a path
    store(std::string(nb::borrow<nb::bytes>(value).c_str()));
  } else if (nb::isinstance<nb::list>(value)) {
    store(toArray(value, key, part));
  } else if (nb::isinstance<nb::dict>(value)) {
    store(toTable(value, part));
  } else {
    throw nb::type_error(fmt::format("{}: {} cannot hold a {}", part, key, nb::inst_name(value).c_str()).c_str());
  }
}

toml::array toArray(nb::handle given, const std::string& key, const std::string& part) {
  toml::array list;
  for (const nb::handle value : given) {
    convert(value, key, part, [&]<class T>(T&& converted) { list.push_back(std::forward<T>(converted)); });
  }
  return list;
}

toml::table toTable(nb::handle given, const std::string& part) {
  toml::table table;
  for (const auto& [name, value] : nb::borrow<nb::dict>(given)) {
    const auto key = nb::cast<std::string>(nb::str(name));
    convert(value, key, part, [&]<class T>(T&& converted) { table.insert(key, std::forward<T>(converted)); });
  }
  return table;
}

}  // namespace

Keywords::Keywords(const nb::dict& given, const std::string& part)
    : table_(toTable(given, part)), part_(part), section_(table_, part_, paths_) {}

void Keywords::readSeed(std::uint64_t& seed) const {
  if (section_.has("seed")) seed = section_.whole("seed", INT64_MAX);
}

std::size_t Keywords::choice(std::string_view key, ChoiceNames names) const {
  const std::string name = section_.text(key);
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    section_.fail(key, fmt::format("{} must be one of {}, but is {}", key, fmt::join(names, ", "), inQuotes(name)));
  }
  return static_cast<std::size_t>(found - names.begin());
}

SimulationOptions Keywords::hardware() const {
  SimulationOptions options;
  readChoice("device", options.device, kDeviceNames);
  readChoice("simd", options.simd, kSimdNames);
  readCount("threads", options.threads);
  if (section_.has("memory_limit")) {
    const Origin nowhere;
    const double gigabytes = Place(nowhere, part_).at("memory_limit").positive(section_.number("memory_limit"));
    options.memoryLimit = bytesOfGigabytes(gigabytes);
  }
  return options;
}

CheckpointOptions Keywords::checkpoint() const {
  CheckpointOptions options;
  section_.read("checkpoint", options.file, &Section::text);
  section_.read("checkpoint_every", options.every, &Section::number);
  section_.read("resume", options.resume, &Section::flag);
  return options;
}

OutputOptions Keywords::output() const {
  OutputOptions options;
  section_.read("out", options.folder, &Section::text);
  section_.read("force", options.force, &Section::flag);
  return options;
}

}  // namespace ranvier::python
