#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "hostcore/chip.h"
#include "kernel_tiling/cube_tiling.h"

namespace hostcore {

// dtype.h needs a newer C++ than the host code that includes this.
enum class DType : std::uint8_t;

namespace detail {

// What the setters of tiling/matmul_tiling.h have said. A size that is not above 0 is unset.
struct MatmulRequest {
  struct Sizes {
    Sizes() = default;
    Sizes(std::int32_t rows, std::int32_t columns, std::int32_t depth)
        : m(rows), n(columns), k(depth) {}

    std::int32_t m = -1;
    std::int32_t n = -1;
    std::int32_t k = -1;
  };
  struct Matrix {
    // From a ge::DataType. False for one that no matrix can have.
    HOSTCORE_API bool set_type(int code);

    DType type{};
    bool in_ub = false;
    bool in_l1 = false;
    bool is_nz = false;
    bool transposed = false;
    std::array<std::int32_t, 5> layout{{}};  // of a batch: B, S, N, G and D
  };

  // A and B start as float16, and C and the bias as float32.
  HOSTCORE_API explicit MatmulRequest(const Chip& chip);

  Sizes computed_shape() const { return shape.m != -1 ? shape : whole; }

  std::int64_t l1_bytes;
  std::int64_t l0a_bytes;
  std::int64_t l0b_bytes;
  std::int64_t l0c_bytes;
  std::int64_t ub_bytes;
  std::int64_t bias_table_bytes;
  Matrix a;
  Matrix b;
  Matrix c;
  Matrix bias;
  bool has_bias = false;
  bool scales_columns = false;
  bool along_n_first = false;
  bool may_split_k = false;
  std::int32_t cores = 1;
  std::int32_t batch = 0;
  Sizes shape;  // what all cores together compute
  Sizes whole;  // the matrices that it is part of
  std::int32_t whole_kb = -1;
  Sizes base, least_base, most_base;
  Sizes single, least_single, most_single, single_unit;
};

// Returns why there is no tiling, or nothing when `tiling` was filled in.
HOSTCORE_API const char* tile_matmul(const MatmulRequest& request, TCubeTiling& tiling);
// What tile_matmul last returned on this thread. Tiling functions pass on only that it failed.
HOSTCORE_API std::string& last_matmul_refusal();

}  // namespace detail
}  // namespace hostcore
