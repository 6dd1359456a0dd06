#pragma once

#include <stdexcept>

#include "tiling/tiling_api.h"

namespace examples {

// The tiling of a product on one core, whose m x n result is a single base block.
inline TCubeTiling tile_as_one_block(int m, int n, int k, matmul_tiling::DataType input,
                                     matmul_tiling::DataType sum, bool is_b_transposed = false) {
  using matmul_tiling::TPosition;
  matmul_tiling::MatmulApiTiling tiler;
  tiler.SetAType(TPosition::GM, CubeFormat::ND, input);
  tiler.SetBType(TPosition::GM, CubeFormat::ND, input, is_b_transposed);
  tiler.SetCType(TPosition::VECIN, CubeFormat::ND, sum);
  tiler.SetShape(m, n, k);
  tiler.SetFixSplit(m, n);
  TCubeTiling tiling;
  if (tiler.GetTiling(tiling) != 0) throw std::invalid_argument(tiler.failure());
  return tiling;
}

}  // namespace examples
