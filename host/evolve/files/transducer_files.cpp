#include "evolve/files/transducer_files.hpp"

#include <nlohmann/json.hpp>

#include "base/output_file.hpp"
#include "io/result_folder.hpp"

namespace ranvier {
namespace {

using Json = nlohmann::ordered_json;

const char* outputOf(const Transducer::State& state) { return state.spiking ? "spiking" : "quiet"; }

// Graphviz reads backslashes and entities in a label.
std::string dotText(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    if (c == '&') escaped += "amp;";
  }
  return escaped;
}

}  // namespace

std::map<std::uint32_t, std::string> lettersByTarget(const Transducer& transducer, const Transducer::State& state) {
  std::map<std::uint32_t, std::string> letters;
  for (std::size_t i = 0; i < state.next.size(); ++i) {
    std::string& text = letters[state.next[i]];
    text += fmt::format("{}{}", text.empty() ? "" : ", ", transducer.alphabet[i]);
  }
  return letters;
}

Json toJson(const Transducer& transducer, const std::string& pattern) {
  Json json{{"format", kFormatVersion},
            {"pattern", pattern},
            {"Q", Json::array()},
            {"Sigma", Json::array()},
            {"Delta", Json::array({"quiet", "spiking"})},
            {"q0", transducer.states[0].name},
            {"F", Json::array()}};
  for (const char letter : transducer.alphabet) json["Sigma"].push_back(std::string(1, letter));
  for (const Transducer::State& state : transducer.states) {
    json["Q"].push_back(state.name);
    if (state.spiking) json["F"].push_back(state.name);
    for (std::size_t i = 0; i < state.next.size(); ++i) {
      const Transducer::State& next = transducer.states[state.next[i]];
      json["sigma"].push_back({{"from", state.name},
                               {"letter", transducer.alphabet.substr(i, 1)},
                               {"to", next.name},
                               {"output", outputOf(next)}});
    }
    json["marks"].push_back({{"state", state.name}, {"interneurons", state.marks}});
  }
  json["uses_letters"] = transducer.usesLetters;
  json["unseen_transitions"] = transducer.unseenTransitions;
  json["fidelity"] = transducer.fidelity;
  json["state_fidelity"] = transducer.stateFidelity;
  json["equivalent"] = transducer.equivalent();
  json["counterexample"] = nullptr;
  if (const auto& found = transducer.counterexample) {
    json["counterexample"] = {{"word", found->word},
                              {"matches", found->matches},
                              {"replays", found->replays},
                              {"confirmed", found->confirmed}};
  }
  return json;
}

void writeGraphviz(const Transducer& transducer, const std::filesystem::path& file) {
  OutputFile out(file);
  out.write(fmt::format("// format {}\ndigraph transducer {{\n  rankdir=LR;\n  begin [shape=point];\n  begin -> 0;\n",
                        kFormatVersion));
  for (std::size_t i = 0; i < transducer.states.size(); ++i) {
    const Transducer::State& state = transducer.states[i];
    out.write(fmt::format("  {} [label=\"{}\\n{}\", peripheries={}];\n", i, state.name, dotText(state.markText()),
                          state.spiking ? 2 : 1));
    for (const auto& [target, letters] : lettersByTarget(transducer, state)) {
      out.write(
          fmt::format("  {} -> {} [label=\"{} / {}\"];\n", i, target, letters, outputOf(transducer.states[target])));
    }
  }
  out.write("}\n");
  out.close();
}

void writeOpenFst(const Transducer& transducer, const std::filesystem::path& arcs, const std::filesystem::path& inputs,
                  const std::filesystem::path& outputs) {
  OutputFile out(arcs);
  for (std::size_t i = 0; i < transducer.states.size(); ++i) {
    const Transducer::State& state = transducer.states[i];
    for (std::size_t letter = 0; letter < state.next.size(); ++letter) {
      out.write(fmt::format("{}\t{}\t{}\t{}\n", i, state.next[letter], transducer.alphabet[letter],
                            outputOf(transducer.states[state.next[letter]])));
    }
    if (state.spiking) out.write(fmt::format("{}\n", i));
  }
  out.close();

  OutputFile letters(inputs);
  letters.write("<eps>\t0\n");
  for (std::size_t i = 0; i < transducer.alphabet.size(); ++i) {
    letters.write(fmt::format("{}\t{}\n", transducer.alphabet[i], i + 1));
  }
  letters.close();
  OutputFile answers(outputs);
  answers.write("<eps>\t0\nquiet\t1\nspiking\t2\n");
  answers.close();
}

}  // namespace ranvier
