#pragma once

#include "hostcore/detail/reduce.h"

// The high-level calls that take a mask for each element of a matrix.
namespace hostcore::detail {

struct Masking {
  DType type;
  Local dst;
  Local src;
  DType mask_type;
  Local mask;
  const Local* scratch;
  std::uint32_t rows;
  std::uint32_t columns;
  std::uint32_t mask_columns;
};

// Gives `scalar` where the mask is zero if `scalar_is_first`, and else where it is not.
HOSTCORE_API void select_by_bytes(const Masking& masking, std::uint64_t scalar,
                                  bool scalar_is_first, bool reuses_mask, Site site);
HOSTCORE_API void drop_out(const Masking& masking, std::uint32_t mode, float keep_probability,
                           Site site);

}  // namespace hostcore::detail
