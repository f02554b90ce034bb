// One reader for each format. Each throws InputError.
#pragma once

#include "import/graph.hpp"

namespace ranvier::import {

void readEdgeList(Table& table, bool hasHeader, Graph& graph);

// Rows such as: a b {'weight': 2}
bool isNetworkX(std::string_view top);
void readNetworkX(InputStream stream, Graph& graph);

void readDenseMatrix(Table& table, Graph& graph);

bool isMatrixMarket(std::string_view top);
void readMatrixMarket(InputStream stream, Graph& graph);

// Among the files of an archive or a folder.
bool isVirtualBrain(std::span<const Source> files);
void readVirtualBrain(std::span<const Source> files, Graph& graph);

// Only in a build with HDF5.
Connectome readSonata(const std::filesystem::path& configuration, const ImportOptions& options);

// Tells the format by the contents.
Connectome readAnyFormat(const std::filesystem::path& file, const ImportOptions& options);

}  // namespace ranvier::import
