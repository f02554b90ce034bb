// What the commands for recognisers do, as functions. Each writes a folder of results.
#pragma once

#include "ranvier/evolve.hpp"
#include "ranvier/files.hpp"
#include "ranvier/transducer.hpp"

namespace ranvier {

struct Destination {
  OutputOptions output{};
  std::vector<std::filesystem::path> inputs{};  // which results never replace
};

struct RecogniserOptions {
  std::uint64_t seed = 1;
  SimulationOptions simulation{};
  Destination folder{};
};

template <class Result>
struct InFolder {
  Result result;
  std::filesystem::path folder;
  std::string device;
};

// Reads a stream of letters from a text file, in which spaces, line ends, commas and semicolons mean nothing.
std::string readLetters(const std::filesystem::path& file, const std::string& alphabet);

// The same from text. `name` stands for it in messages.
std::string parseLetters(std::string_view text, const std::string& alphabet, const std::string& name);

InFolder<Evolution> evolveToFolder(const EvolveOptions& options, const Destination& folder = {});
InFolder<Transducer> transducerToFolder(const Recogniser& recogniser, const RecogniserOptions& options = {});

// Writes a network as best.json, with its score on a fresh hard stream.
InFolder<Score> scoreToFolder(const Recogniser& recogniser, const RecogniserOptions& options = {});

InFolder<Hearing> recogniseToFolder(const Recogniser& recogniser, std::string_view letters,
                                    const RecogniserOptions& options = {});

// Writes toNetwork's result as model.toml and its tables, and returns the folder.
std::filesystem::path exportToFolder(const Recogniser& recogniser, std::string_view letters,
                                     const RecogniserOptions& options = {});

}  // namespace ranvier
