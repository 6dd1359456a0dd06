#pragma once

#include <initializer_list>

#include "hostcore/detail/instruction.h"

// The 950's calls on tensors that are more than a loop over one register instruction.
namespace hostcore::detail {

struct Elements {
  Local place;
  std::uint32_t bytes = 0;  // of one; 0 for an operand that is no tensor
};

// A call's name, and what the device may overwrite besides its results.
struct TensorCall {
  const char* api;
  const Local* scratch = nullptr;
  bool may_reuse_source = false;
};

// Element i of the first operand comes from element i of the others. `work` gets each one's bytes.
using ElementWork = void (*)(const void* context, std::uint8_t* const* operands);
HOSTCORE_API void compute_elements(TensorCall given, std::initializer_list<Elements> operands,
                                   std::uint32_t count, ElementWork work, const void* context,
                                   Site site);

// A stable sort by the order of the bits. The indices have no bytes where they are not given.
HOSTCORE_API void sort_elements(TensorCall given, DType type, Local dst, Local src,
                                Elements dst_index, Elements src_index, std::uint32_t count,
                                bool descends, Site site);

// With `pads_rows`, src's innermost axis takes whole blocks.
HOSTCORE_API void broadcast_along_axes(Local dst, Elements src, const std::uint32_t* dst_shape,
                                       const std::uint32_t* src_shape, std::uint32_t rank,
                                       bool pads_rows, Site site);

// Philox 4x32. Each counter gives four words, and row r starts `row_step` * r words in.
struct RandomWords {
  const std::uint32_t* key;
  const std::uint32_t* counter;
  std::uint32_t rounds;
  std::uint32_t rows;
  std::uint32_t columns;
  std::uint32_t row_step;
};
HOSTCORE_API void fill_with_random(DType type, Local dst, const RandomWords& words, Site site);

}  // namespace hostcore::detail
