// The results of the bit network.
#include <fmt/format.h>

#include "base/output_file.hpp"
#include "base/stopwatch.hpp"
#include "drn/files/results.hpp"
#include "io/plot.hpp"

namespace ranvier::drn {
namespace {

using kernels::u32;

FolderOptions folderOptions(const BitOptions& bits, const OutputOptions& output) {
  FolderOptions options;
  options.options.hardware = bits.hardware;
  options.output = output;
  return options;
}

// The bit network is too small a job for any other device.
auto timedOnCpu(Results& results, const auto& work) {
  const Stopwatch working;
  auto result = work();
  results.usage() = {Device::kCpu, "cpu", working.seconds()};
  return result;
}

void describe(Results& results, const std::vector<u32>& layers) {
  const bool exact = isSolvedExactly(layers);
  results.say("network", fmt::format("{}, {}", fmt::join(layers, "-"),
                                     exact ? "solved exactly" : "by a search, which may miss the best delays"));
  results["layers"] = layers;
  results["exact"] = exact;
}

void writeDelays(const std::filesystem::path& path, const BitNetwork& network) {
  OutputFile file(path);
  file.write("layer,pre,post,delay\n");
  const u32* delay = network.delays.data();
  for (std::size_t layer = 1; layer < network.layers.size(); ++layer) {
    for (u32 post = 0; post < network.layers[layer]; ++post) {
      for (u32 pre = 0; pre < network.layers[layer - 1]; ++pre) {
        file.write(fmt::format("{},{},{},{}\n", layer, pre, post, *delay++));
      }
    }
  }
  file.close();
}

}  // namespace

Report learnBitsToFolder(const std::vector<std::string>& patterns, u32 maxDelay, const BitOptions& options,
                         const OutputOptions& output) {
  Results results(folderOptions(options, output), "bits", {"delays.csv"}, {});
  const LearntBits learnt = timedOnCpu(results, [&] { return learnBits(patterns, maxDelay, options); });
  writeDelays(results.draft("delays.csv"), learnt.network);
  describe(results, options.layers);
  const std::vector<std::string> outputs = patternsOf(learnt.network, patterns[0].size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    results.say("pattern", patterns[i]);
    results.say("output", outputs[i]);
  }
  const bool complete = learnt.bits == patterns[0].size();
  results.say("learnt", complete ? "the whole pattern"
                                 : fmt::format("only the first {} of {} bits; more need longer delays or more units",
                                               learnt.bits, patterns[0].size()));
  results["max_delay"] = maxDelay;
  results["patterns"] = patterns;
  results["outputs"] = outputs;
  results["bits"] = learnt.bits;
  results["complete"] = complete;
  return results.finish(options.seed);
}

Report capacityToFolder(u32 maxDelay, const BitOptions& options, const OutputOptions& output) {
  Results results(folderOptions(options, output), "capacity", {"capacity.csv", "capacity.svg"}, {});
  const std::vector<Capacity> table = timedOnCpu(results, [&] { return capacity(maxDelay, options); });
  describe(results, options.layers);
  svg::LinePlot plot{fmt::format("Capacity of the {} bit network", fmt::join(options.layers, "-")),
                     {.label = "maximum delay (ticks)", .whole = true},
                     {.label = "bits learnt", .least = 0, .whole = true},
                     {{"maximum", {}, {.stroke = svg::colour(1), .width = 2}, true},
                      {"average", {}, {.stroke = svg::colour(0), .width = 2}, true}}};
  OutputFile file(results.draft("capacity.csv"));
  file.write("max_delay,patterns,minimum_bits,average_bits,maximum_bits\n");
  results.say("max delay", "average bits  maximum bits  patterns");
  for (const Capacity& row : table) {
    file.write(fmt::format("{},{},{},{:.4f},{}\n", row.maxDelay, row.patterns, row.minimumBits, row.averageBits,
                           row.maximumBits));
    results.say(fmt::format("{:9}", row.maxDelay),
                fmt::format("{:12.4f}  {:12}  {:>8}", row.averageBits, row.maximumBits, row.patterns));
    plot.series[0].points.push_back({static_cast<double>(row.maxDelay), static_cast<double>(row.maximumBits)});
    plot.series[1].points.push_back({static_cast<double>(row.maxDelay), row.averageBits});
  }
  file.close();
  svg::draw(plot).save(results.draft("capacity.svg"));
  return results.finish(options.seed);
}

}  // namespace ranvier::drn
