#include "transducer/observation.hpp"

#include "model/evolve/letters.hpp"

namespace ranvier::recognisers {

using namespace kernels::evolve;

Script Observer::hardScript(u64 letters) {
  const Request request = problem_.check(circuit_, {.letters = letters}, freshKey());
  const Order& order = request.order;
  Script script{order.stream.length, {}};
  for (u32 stream = 0; stream < order.population * order.stream.segments; ++stream) {
    LetterStream source(order, stream, 0);
    for (u32 i = 0; i < script.length; ++i) script.letters.push_back(static_cast<u8>(source.next(order)));
  }
  return script;
}

std::vector<u32> Observer::play(const Script& script) {
  Request request = problem_.request(circuit_, problem_.conditions().noise, script.streams(), 1, freshKey());
  Stream& stream = request.order.stream;
  stream.kind = Stream::Kind::kScript;
  stream.length = script.length;
  stream.script = script.letters;
  const std::vector<Row> rows = labelScript(request.order, passes_);
  networkSteps_ += script.letters.size() * (2 * stream.signal + stream.shortestSilence + stream.longestSilence) / 2;

  const u32 words = rowsInLabel(request.order);
  std::u32string label(words, 0);
  std::vector<u32> numbers;
  numbers.reserve(script.letters.size());
  for (u32 lane = 0; lane < script.streams(); ++lane) {
    const Row* row = &rows[u64{lane / kPack} * script.length * words];
    for (u32 position = 0; position < script.length; ++position) {
      for (char32_t& word : label) word = static_cast<char32_t>((row++)->lanes[lane % kPack]);
      const auto [known, isNew] = numbers_.try_emplace(label, labels_.size());
      if (isNew) labels_.push_back(label);
      numbers.push_back(known->second);
    }
  }
  return numbers;
}

bool Observer::fires(u32 label, u32 neuron) const {
  return (labels_[label][neuron / kLabelsInRow] >> neuron % kLabelsInRow & 1) != 0;
}

}  // namespace ranvier::recognisers
