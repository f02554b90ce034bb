// Tells formats apart by their contents, and refuses options that the format has no use for.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "import/edge_columns.hpp"
#include "import/matrix_layout.hpp"
#include "import/readers.hpp"
#include "io/sonata_spikes.hpp"

namespace ranvier::import {
namespace {

namespace fs = std::filesystem;
using Format = ImportOptions::Format;

enum Kind : std::uint8_t { kEdgeList = 1, kNetworkX = 2, kDense = 4, kOtherMatrix = 8, kSonata = 16 };

void refuseUnusedOptions(const ImportOptions& o, Kind kind, const std::string& file) {
  constexpr int kLists = kEdgeList | kNetworkX;
  constexpr int kGraphs = kLists | kDense | kOtherMatrix;
  const std::initializer_list<std::tuple<std::string_view, bool, int>> uses{
      {"--pre", !o.pre.empty(), kEdgeList},
      {"--post", !o.post.empty(), kEdgeList},
      {"--weight", !o.weight.empty(), kLists},
      {"--delay-column", !o.delayColumn.empty(), kLists},
      {"--length-column", !o.lengthColumn.empty(), kLists},
      {"--gap-junctions", o.gapJunctions != ImportOptions::GapJunctions::kListed, kEdgeList},
      {"--format", o.format != Format::kAuto, o.format == Format::kEdges ? kLists : kDense | kOtherMatrix},
      {"--rows", o.rows != ImportOptions::Rows::kAuto, kDense | kOtherMatrix},
      {"--nodes", !o.nodes.empty(), kGraphs},
      {"--transmitter", !o.transmitter.empty(), kGraphs},
      {"--inhibitory", !o.inhibitory.empty(), kGraphs},
      {"--speed", o.speed.has_value(), kGraphs},
      {"--delay", o.delay.has_value(), kGraphs},
      {"--preset", o.preset != ImportOptions::Preset::kAuto, kGraphs},
  };
  const std::string_view what = kind == kSonata     ? "a SONATA network"
                                : kind == kEdgeList ? "an edge list"
                                : kind == kNetworkX ? "an edge list of NetworkX"
                                                    : "a matrix";
  for (const auto& [option, given, kinds] : uses) {
    if (given && (kinds & kind) == 0) {
      throw InputError(file, 0, fmt::format("is {}, for which {} has no meaning", what, option));
    }
  }
}

void refuseOtherFormats(std::string_view top, const std::string& file) {
  const auto refuse = [&](const std::string& problem) { throw InputError(file, 0, problem); };
  const bool binary = top.find('\0') != std::string_view::npos;
  const auto convert = [&](std::string_view format, std::string_view module) {
    refuse(
        fmt::format("is {0}, which only the Python package and its command read. With pyarrow, this makes a CSV file "
                    "of it: python3 -c "
                    "\"import sys, pyarrow.csv as c, pyarrow.{1} as p; c.write_csv(p.read_table(sys.argv[1]), "
                    "sys.argv[2])\" {2:?} {3:?}",
                    format, module, file, fs::path(file).replace_extension(".csv").string()));
  };
  if (binary && top.starts_with("PAR1")) convert("Parquet", "parquet");
  if (binary && top.starts_with("ARROW1")) convert("Feather", "feather");
  if (top.starts_with("\x89HDF")) refuse("is an HDF5 file; for a SONATA network, import its config.json");
  if (top.starts_with("\xD0\xCF\x11\xE0")) refuse("is a spreadsheet; save the sheet as CSV");
  if (top.starts_with("\x93NUMPY")) refuse("is a NumPy array; write it as text with numpy.savetxt");
  if (binary && top.starts_with("MATLAB")) refuse("is a MATLAB file; write the matrix as text with writematrix");
  if (top.starts_with("<?xml") || top.starts_with("<graphml") || top.starts_with("<!DOCTYPE")) {
    refuse("is XML or a web page, not a table; NetworkX's write_edgelist turns a graph into one");
  }
  if (top.starts_with("version https://git-lfs")) {
    refuse("only points to a file in Git LFS; fetch that with git lfs pull");
  }
}

bool isArchive(std::string_view top) {
  constexpr std::size_t kTarMagic = 257;
  return top.starts_with("PK\3\4") || (top.size() > 512 && top.substr(kTarMagic, 5) == "ustar" && top[99] == '\0');
}

bool isJson(std::string_view top) {
  const std::size_t first = top.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && top[first] == '{';
}

bool isClutter(const Source& source) {
  const std::string name = fs::path(source.name()).filename().string();
  const std::string key = columnKey(name);
  return name.starts_with('.') || key.starts_with("readme") || key.starts_with("licen");
}

template <class Read>
Connectome readGraph(const std::string& file, Kind kind, const ImportOptions& options, Read read) {
  refuseUnusedOptions(options, kind, file);
  Graph graph(file, options);
  read(graph);
  return std::move(graph).finish();
}

Connectome readTable(InputStream stream, const ImportOptions& options) {
  Table table(std::move(stream));
  const bool mayBeEdges = options.format != Format::kMatrix;
  const bool hasHeader = mayBeEdges && findEdgeHeader(table, options);
  const bool mustBeEdges =
      hasHeader || options.format == Format::kEdges || !options.pre.empty() || !options.post.empty();
  if (!mayBeEdges || (!mustBeEdges && (options.rows != ImportOptions::Rows::kAuto || isDenseMatrix(table)))) {
    return readGraph(table.file(), kDense, options, [&](Graph& graph) { readDenseMatrix(table, graph); });
  }
  return readGraph(table.file(), kEdgeList, options, [&](Graph& graph) { readEdgeList(table, hasHeader, graph); });
}

Connectome readFile(InputStream stream, const ImportOptions& options) {
  const Source source = stream.source();
  std::string_view top = stream.peek();
  if (top.starts_with(kByteOrderMark)) top.remove_prefix(kByteOrderMark.size());
  refuseOtherFormats(top, source.name());
  if (isJson(top)) {
    if (!source.member.empty()) throw InputError(source.name(), 0, "unpack a SONATA network before importing it");
    refuseUnusedOptions(options, kSonata, source.name());
    requireSonata();
#ifdef RANVIER_HAS_HDF5
    return readSonata(source.file, options);
#endif
  }
  if (isMatrixMarket(top)) {
    return readGraph(source.name(), kOtherMatrix, options,
                     [&](Graph& graph) { readMatrixMarket(std::move(stream), graph); });
  }
  if (isNetworkX(top)) {
    return readGraph(source.name(), kNetworkX, options, [&](Graph& graph) { readNetworkX(std::move(stream), graph); });
  }
  return readTable(std::move(stream), options);
}

// An archive or a folder.
Connectome readCollection(const fs::path& path, std::vector<Source> files, const ImportOptions& options) {
  if (std::ranges::count(files, "[Content_Types].xml", &Source::member) +
          std::ranges::count(files, "content.xml", &Source::member) >
      0) {
    throw InputError(path.string(), 0, "is a spreadsheet; save the sheet as CSV");
  }
  std::erase_if(files, isClutter);
  if (isVirtualBrain(files)) {
    return readGraph(path.string(), kOtherMatrix, options, [&](Graph& graph) { readVirtualBrain(files, graph); });
  }
  // SuiteSparse puts further matrices beside the one that has the archive's name.
  const std::string name = path.filename().string();
  const std::string ownMatrix = name.substr(0, name.find('.')) + ".mtx";
  std::vector<std::string> names;
  for (const Source& source : files) {
    const std::string own = fs::path(source.name()).filename().string();
    if (files.size() == 1 || own == ownMatrix || own == "config.json") return readFile(InputStream(source), options);
    names.push_back(inQuotes(own));
  }
  if (names.empty()) throw InputError(path.string(), 0, "holds no connectome");
  std::ranges::sort(names);
  names.resize(std::min<std::size_t>(names.size(), 10));
  throw InputError(path.string(), 0,
                   fmt::format("holds {} files; {}import one, such as {}", files.size(),
                               files[0].member.empty() ? "" : "unpack it and ", fmt::join(names, ", ")));
}

}  // namespace

Connectome readAnyFormat(const fs::path& file, const ImportOptions& options) {
  std::vector<Source> files;
  std::error_code unknown;
  if (fs::is_directory(file, unknown)) {
    for (const fs::directory_entry& entry : fs::directory_iterator(file, unknown)) {
      if (entry.is_regular_file(unknown)) files.push_back({entry.path()});
    }
  } else {
    InputStream stream({file});
    if (!isArchive(stream.peek())) return readFile(std::move(stream), options);
    for (std::string& member : membersOf(file)) files.push_back({file, std::move(member)});
  }
  return readCollection(file, std::move(files), options);
}

}  // namespace ranvier::import
