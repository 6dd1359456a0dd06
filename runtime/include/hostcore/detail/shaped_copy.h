#pragma once

#include "hostcore/detail/copy.h"

// The copies between GM and UB that the Ascend 950 adds.
namespace hostcore::detail {

// A GmCopy whose bursts lie end to end in UB.
HOSTCORE_API extern const Unit compact_in_unit;
HOSTCORE_API extern const Unit compact_out_unit;

// Two loops around every copy in one direction, the inner one first. Steps are bytes.
struct CopyLoops {
  struct Loop {
    std::uint32_t times = 1;
    std::uint64_t src_step = 0;
    std::uint64_t dst_step = 0;
  };
  Loop loops[2];
};
HOSTCORE_API void set_copy_loops(bool inward, const CopyLoops& loops, Site site);
HOSTCORE_API void issue_in_loops(const GmCopy& copy);

// Everything counts elements.
struct CopyAxis {
  std::uint32_t size;
  std::uint64_t src_step;
  std::uint32_t dst_step;
  std::uint32_t left;  // of padding
  std::uint32_t right;
};

// From GM to UB, along any number of axes. The first is the innermost.
struct AxesCopy {
  Local dst;
  Global src;
  std::uint32_t element_bytes;
  DType type;
  const CopyAxis* axes;
  std::uint32_t rank;
  bool repeats_edges;  // as the padding, which is otherwise `padding`
  std::uint64_t padding;
};
HOSTCORE_API void copy_along_axes(const AxesCopy& copy, Site site);

}  // namespace hostcore::detail
