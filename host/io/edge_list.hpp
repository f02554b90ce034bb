// Reads a published edge list, and notes what it had to assume.
#pragma once

#include "ranvier/files.hpp"

namespace ranvier {

struct EdgeList {
  std::vector<std::string> names;  // in the order in which they first appear
  ConnectionTable edges;           // with weights as in the file, and delays if it has them
  std::vector<std::string> assumptions;
};

EdgeList readEdgeList(const std::filesystem::path& file, const ImportOptions& options);

}  // namespace ranvier
