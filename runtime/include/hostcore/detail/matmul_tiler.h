#pragma once

#include <cstdint>
#include <string>

#include "hostcore/chip.h"
#include "hostcore/dtype.h"
#include "kernel_tiling/cube_tiling.h"

namespace hostcore::detail {

// What the setters of tiling/matmul_tiling.h have said. A size that is not above 0 is unset.
struct MatmulRequest {
  struct Sizes {
    std::int32_t m = -1;
    std::int32_t n = -1;
    std::int32_t k = -1;
  };
  struct Matrix {
    DType type = DType::Float16;
    bool in_ub = false;
    bool in_l1 = false;
    bool is_nz = false;
    bool transposed = false;
  };

  explicit MatmulRequest(const Chip& chip)
      : l1_bytes(chip.l1_bytes),
        l0a_bytes(chip.l0a_bytes),
        l0b_bytes(chip.l0b_bytes),
        l0c_bytes(chip.l0c_bytes),
        ub_bytes(chip.ub_bytes),
        bias_table_bytes(chip.bias_table_bytes) {}

  Sizes computed_shape() const { return shape.m != -1 ? shape : whole; }

  std::int64_t l1_bytes;
  std::int64_t l0a_bytes;
  std::int64_t l0b_bytes;
  std::int64_t l0c_bytes;
  std::int64_t ub_bytes;
  std::int64_t bias_table_bytes;
  Matrix a;
  Matrix b;
  Matrix c{DType::Float32};
  Matrix bias{DType::Float32};
  bool has_bias = false;
  bool scales_columns = false;
  bool along_n_first = false;
  bool may_split_k = false;
  std::int32_t cores = 1;
  Sizes shape;  // what all cores together compute
  Sizes whole;  // the matrices that it is part of
  std::int32_t whole_kb = -1;
  Sizes base, least_base, most_base;
  Sizes single, least_single, most_single, single_unit;
};

// Returns why there is no tiling, or nothing when `tiling` was filled in.
HOSTCORE_API std::string tile_matmul(const MatmulRequest& request, TCubeTiling& tiling);
// What tile_matmul last returned on this thread. Tiling functions pass on only that it failed.
HOSTCORE_API std::string& last_matmul_refusal();

}  // namespace hostcore::detail
