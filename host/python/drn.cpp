// A classifier passes to and from Python as plain data: a dictionary with one for each member.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cmath>

#include "base/options.hpp"
#include "python/arrays.hpp"
#include "python/keywords.hpp"
#include "python/watch.hpp"
#include "ranvier/drn_files.hpp"

namespace ranvier::python {
namespace {

using Texts = std::vector<std::string>;

// `visit` gets each key and its member, but for the delays, which are an array.
void forEachKey(auto& model, const auto& visit) {
  visit("features", model.features);
  visit("low", model.low);
  visit("high", model.high);
  visit("classes", model.classes);
  visit("width", model.width);
  visit("offset", model.offset);
  visit("spread", model.spread);
  visit("max_delay", model.maxDelay);
  visit("neurons", model.neurons);
  visit("links", model.links);
}

nb::dict toDict(drn::Classifier classifier) {
  nb::list members;
  for (drn::Model& model : classifier.members) {
    nb::dict member;
    forEachKey(model, [&](const char* key, const auto& value) { member[key] = value; });
    member["delays"] = toArray(std::move(model.delays));
    members.append(member);
  }
  nb::dict values;
  values["members"] = members;
  values["sharpness"] = classifier.sharpness;
  values["plain"] = classifier.plain;
  return values;
}

drn::Model modelOf(nb::handle member) {
  drn::Model model{.delays = copyOf(nb::cast<Input<float>>(member["delays"]))};
  forEachKey(model, [&]<class T>(const char* key, T& value) { value = nb::cast<T>(member[key]); });
  return model;
}

drn::Classifier classifierOf(const nb::dict& values) {
  drn::Classifier classifier{{}, nb::cast<double>(values["sharpness"]), nb::cast<bool>(values["plain"])};
  for (const nb::handle member : nb::list(values["members"])) classifier.members.push_back(modelOf(member));
  return classifier;
}

drn::Settings settingsOf(const Keywords& keywords) {
  drn::Settings settings;
  keywords.readChoice("method", settings.method, kMethodNames);
  keywords.readCount("neurons", settings.neurons);
  keywords.readCount("links", settings.links);
  keywords.readCount("steps", settings.steps);
  keywords.readCount("batch", settings.batch);
  keywords.readCount("members", settings.members);
  keywords.readSeed(settings.seed);
  keywords->read("width", settings.width, &Section::number);
  keywords->read("tune", settings.tune, &Section::flag);
  for (const auto& [key, value] : {std::pair("offset", &settings.offset),
                                   {"max_delay", &settings.maxDelay},
                                   {"spread", &settings.spread},
                                   {"sharpness", &settings.sharpness},
                                   {"dropout", &settings.dropout},
                                   {"rate", &settings.rate}}) {
    keywords->read(key, *value, &Section::number);
  }
  return settings;
}

nb::dict chosenSettings(const drn::FullSettings& settings) {
  nb::dict values;
  values["offset"] = settings.offset;
  values["max_delay"] = settings.maxDelay;
  values["spread"] = settings.spread;
  values["sharpness"] = settings.sharpness;
  values["dropout"] = settings.dropout;
  values["steps"] = settings.steps;
  values["rate"] = settings.rate;
  return values;
}

drn::Readout readoutOf(const Keywords& keywords) {
  drn::Readout readout = drn::Readout::kSummed;
  keywords.readChoice("readout", readout, kReadoutNames);
  return readout;
}

nb::tuple train(const Texts& features, const Input<double>& values, const Texts& classes,
                const Input<std::uint32_t>& labels, const nb::dict& given, nb::handle progress) {
  const Keywords keywords(given, "DRNClassifier");
  const drn::Data data{features, copyOf(values), classes, copyOf(labels)};
  const drn::Settings settings = settingsOf(keywords);
  readoutOf(keywords);  // a wrong one shows now, and not after the training
  Watch watch(progress);
  drn::Usage usage;
  const drn::Options options{keywords.hardware(), [&](double share) { return watch.proceed(share); }, &usage,
                             keywords.checkpoint()};
  drn::Trained trained;
  watch.during([&] { trained = drn::train(data, settings, options); });
  return nb::make_tuple(toDict(std::move(trained.classifier)), chosenSettings(trained.settings),
                        std::string(toString(usage.device)));
}

nb::tuple predict(const nb::dict& trained, const Input<double>& values, const nb::dict& given) {
  const Keywords keywords(given, "DRNClassifier");
  const drn::Classifier classifier = classifierOf(trained);
  const drn::Data data{classifier.members.at(0).features, copyOf(values)};
  auto [classes, probabilities] =
      unlocked([&] { return drn::predict(classifier, data, readoutOf(keywords), {keywords.hardware()}); });
  return nb::make_tuple(toArray(std::move(classes)), toArray(std::move(probabilities)));
}

nb::object energies(const nb::dict& member, const Input<double>& values, const nb::dict& given) {
  const Keywords keywords(given, "DRNClassifier");
  const drn::Model model = modelOf(member);
  const drn::Data data{model.features, copyOf(values)};
  return toArray(unlocked([&] { return drn::energies(model, data, readoutOf(keywords), {keywords.hardware()}); }));
}

drn::BitOptions bitOptions(const Keywords& keywords) {
  drn::BitOptions options{.layers = {}};
  for (const double size : keywords->numbers("layers")) {
    if (!(size >= 1 && size <= UINT32_MAX && size == std::floor(size))) {
      keywords->fail("layers", "layers must be whole numbers above zero");
    }
    options.layers.push_back(static_cast<std::uint32_t>(size));
  }
  keywords.readSeed(options.seed);
  return options;
}

nb::tuple learnBits(const nb::dict& given) {
  const Keywords keywords(given, "learn_bits");
  const Texts patterns = keywords->texts("pattern");
  const auto maxDelay = static_cast<std::uint32_t>(keywords->whole("max_delay", UINT32_MAX));
  const auto [network, bits] = unlocked([&] { return drn::learnBits(patterns, maxDelay, bitOptions(keywords)); });
  return nb::make_tuple(bits, network.delays, drn::patternsOf(network, static_cast<std::uint32_t>(patterns[0].size())));
}

nb::list capacity(const nb::dict& given) {
  const Keywords keywords(given, "bit_capacity");
  const auto maxDelay = static_cast<std::uint32_t>(keywords->whole("max_delay", UINT32_MAX));
  nb::list rows;
  for (const drn::Capacity& row : unlocked([&] { return drn::capacity(maxDelay, bitOptions(keywords)); })) {
    rows.append(nb::make_tuple(row.maxDelay, row.minimumBits, row.averageBits, row.maximumBits));
  }
  return rows;
}

}  // namespace

void bindDrn(nb::module_& module) {
  module.def("train", train);
  module.def("predict", predict);
  module.def("energies", energies);
  module.def("responses", [](const nb::dict& member, const Input<double>& row, const Input<double>& times) {
    return toArray(drn::responses(modelOf(member), spanOf(row), spanOf(times)));
  });
  module.def("read_classifier", [](const std::filesystem::path& file) { return toDict(drn::readClassifier(file)); });
  module.def("write_classifier", [](const nb::dict& trained, const std::filesystem::path& file) {
    drn::writeClassifier(classifierOf(trained), file);
  });
  module.def("learn_bits", learnBits);
  module.def("bit_capacity", capacity);
}

}  // namespace ranvier::python
