#pragma once

#include "hostcore/detail/instruction.h"
#include "hostcore/detail/vector_shape.h"

namespace hostcore::detail {

enum class Fold : std::uint8_t { Sum, Max, Min };
// The lanes that give one result.
enum class FoldGroup : std::uint8_t { Pair, Block, Repeat };
// Values as in Ascend C's ReduceOrder.
enum class FoldOutput : std::uint8_t { ValueIndex, IndexValue, Value, Index };

// A reduction within each repeat. `repeats.dst.repeat` counts one repeat's results.
HOSTCORE_API void reduce_groups(const char* api, DType type, Fold fold, FoldGroup group,
                                FoldOutput output, Local dst, Local src, const Repeats& repeats,
                                Site site);

// A reduction to one value.
struct Reduction {
  DType type;
  Fold fold;
  bool with_index;
  Local dst;
  Local src;
  Local work;
};
HOSTCORE_API void reduce_count(const Reduction& reduction, std::int64_t count, bool is_set_mask,
                               Site site);
HOSTCORE_API void reduce_repeats(const Reduction& reduction, const Repeats& repeats, Site site);

// What reductions leave in registers, as raw bits.
struct ReduceRegisters {
  std::uint32_t sum = 0;
  std::uint32_t extreme = 0;
  std::uint32_t index = 0;
};
HOSTCORE_API ReduceRegisters reduce_registers(Site site);

// `rows` rows of `columns` elements, `pitch` elements from start to start.
struct Matrix {
  std::uint32_t rows;
  std::uint32_t columns;
  std::uint64_t pitch;
};

enum class AxisFold : std::uint8_t { Sum, Max, Min, Mean, Product, Any, All, WideMean };

// Reduces each row, or each column, into consecutive elements.
struct AxisReducing {
  DType type;
  AxisFold fold;
  Local dst;
  Local src;
  const Local* scratch;
  Matrix shape;
  bool each_row = true;
  bool has_pattern = false;  // a Pattern::Reduce form, and not Sum or Mean
  bool reuses_source = false;
};
HOSTCORE_API void reduce_axis(const AxisReducing& reducing, Site site);

HOSTCORE_API void reduce_xor_sum(DType type, Local dst, Local src0, Local src1,
                                 const Local* scratch, std::uint32_t count, Site site);

template <class T>
T from_scalar_bits(std::uint64_t bits) {
  T value;
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

}  // namespace hostcore::detail
