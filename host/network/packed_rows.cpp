#include "network/packed_rows.hpp"

#include <algorithm>

namespace ranvier {

void checkRows(const ConnectionRows& rows, kernels::u32 sources, kernels::u32 targets, const Place& place) {
  const auto allBelow = [](const std::vector<kernels::u32>& values, kernels::u64 limit) {
    kernels::u32 most = 0;
    for (const kernels::u32 value : values) most = std::max(most, value);
    return values.empty() || most < limit;
  };
  const bool sound = rows.starts.size() == kernels::u64{sources} + 1 && rows.starts.front() == 0 &&
                     std::ranges::is_sorted(rows.starts) && rows.starts.back() == rows.post.size() &&
                     rows.kind.size() == rows.post.size() &&
                     (rows.delay.empty() || rows.delay.size() == rows.weight.size()) && allBelow(rows.post, targets) &&
                     allBelow(rows.kind, rows.weight.size());
  if (!sound) place.row(rows.origin, "file", 0).fail("the packed rows do not fit each other, or the populations");
}

bool takesPackedRows(const Projection& projection, const ConnectionRows& rows) {
  return projection.from.names.size() == 1 && projection.to.names.size() == 1 && projection.autapses &&
         projection.multapses && !projection.stdp && !projection.shortTerm &&
         (!rows.delay.empty() || std::holds_alternative<double>(projection.delay.form));
}

}  // namespace ranvier
