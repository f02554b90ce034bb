#include "ranvier/transducer.hpp"

#include <fmt/format.h>

#include "transducer/passes.hpp"
#include "transducer/reading.hpp"

namespace ranvier {
namespace {

using namespace recognisers;

constexpr u64 kFidelityLetters = 100'000;

Transducer describe(const Recogniser& recogniser, const Observer& observer, const Reading& reading) {
  const Automaton& machine = reading.machine();
  const Ways ways(machine, 0);
  Transducer transducer;
  transducer.alphabet = observer.problem().alphabet();
  for (u32 i = 0; i < machine.size(); ++i) {
    Transducer::State state{
        i == 0 ? "start" : fmt::format("h{}", toText(ways.to(i), transducer.alphabet)), machine.accepts[i], {}, {}};
    for (const u32 label : reading.labelsOf(i)) {
      std::vector<std::string>& mark = state.marks.emplace_back();
      for (u32 neuron = 0; neuron < recogniser.neurons.size(); ++neuron) {
        if (neuron != observer.circuit().output && observer.fires(label, neuron)) {
          mark.push_back(recogniser.neurons[neuron]);
        }
      }
    }
    for (u32 letter = 0; letter < machine.letters; ++letter) state.next.push_back(machine.next(i, letter));
    transducer.states.push_back(std::move(state));
  }
  transducer.usesLetters = reading.usesLetters();
  transducer.unseenTransitions = reading.unseenTransitions();
  if (const std::optional<Word>& word = reading.counterexample()) {
    transducer.counterexample = {toText(*word, transducer.alphabet), !machine.accepts[machine.after(*word)],
                                 Reading::kReplays, reading.replay()};
  }
  const Reading::Fidelity fidelity = reading.fidelity(kFidelityLetters);
  transducer.fidelity = fidelity.outputs;
  transducer.stateFidelity = fidelity.states;
  return transducer;
}

}  // namespace

std::string Transducer::State::markText() const {
  return marks.empty() ? "(at rest)" : fmt::format("{{{}}}", fmt::join(marks[0], ", "));
}

Transducer extractTransducer(const Recogniser& recogniser, std::uint64_t seed, const SimulationOptions& options) {
  const Problem problem(recogniser.pattern, recogniser.conditions);
  const DeviceChoice choice = chooseHost(options);
  Observer observer(problem, problem.lower(recogniser), keyFor(seed, KeyUse::kTransducer), passesFor(choice));
  Transducer transducer;
  kernels::cpu::workAsTeam(choice.threads, 1,
                           [&] { transducer = describe(recogniser, observer, readNetwork(observer)); });
  return transducer;
}

}  // namespace ranvier
