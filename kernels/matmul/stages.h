#pragma once

#include "lib/matmul_intf.h"
#include "matmul/tiles.h"

// Four ways to tile C = A x B, each a step on from the one before. docs/matmul.md measures them.
namespace hostcore::kernels {

inline Range whole(int32_t size) { return {0, static_cast<uint32_t>(size)}; }

// One tile of C, with both inputs streamed from GM along K.
template <class T>
__aicore__ void compute_tile(CubeTiles<T>& tiles, Range rows, Range columns, Range all_k) {
  tiles.begin_sums();
  for (uint32_t k = 0; k < all_k.size; k += tiles.tile_k()) {
    const Range depth = all_k.part(k, tiles.tile_k());
    tiles.copy_in_a(rows, depth);
    tiles.copy_in_b(depth, columns);
    const auto a = tiles.take_a();
    const auto b = tiles.take_b();
    tiles.multiply(a, b, rows, columns, depth);
    tiles.free_a(a);
    tiles.free_b(b);
  }
  tiles.copy_out(rows, columns);
}

// Stage 1: the host loops over the tiles of C, and launches this for each.
template <class T>
__global__ __aicore__ void host_driven_kernel(const MatmulArguments& arguments, Range rows,
                                              Range columns) {
  const TCubeTiling& tiling = arguments.tiling;
  CubeTiles<T> tiles(arguments, tiling.stepKa * tiling.baseK);
  compute_tile(tiles, rows, columns, whole(tiling.Ka));
}

// A rectangle of C, row by row. When L1 has room for a tile's rows of A over all of K, they are
// copied once for the whole row, and only B is streamed.
template <class T>
__aicore__ void compute_rows(const MatmulArguments& arguments, Range all_rows, Range all_columns) {
  const TCubeTiling& tiling = arguments.tiling;
  const Range all_k = whole(tiling.Ka);
  const uint32_t resident_depth = tiling.depthA1 / tiling.stepM * tiling.baseK;
  const bool keeps_a = resident_depth >= all_k.size;
  const uint32_t tile_k = tiling.stepKa * tiling.baseK;
  CubeTiles<T> tiles(arguments, keeps_a ? round_up(all_k.size, tile_k) : tile_k);

  for (uint32_t m = all_rows.first; m < all_rows.end(); m += tiles.tile_m()) {
    const Range rows = all_rows.part(m, tiles.tile_m());
    if (!keeps_a) {
      for (uint32_t n = all_columns.first; n < all_columns.end(); n += tiles.tile_n())
        compute_tile(tiles, rows, all_columns.part(n, tiles.tile_n()), all_k);
      continue;
    }
    tiles.copy_in_a(rows, all_k);
    const auto a = tiles.take_a();
    for (uint32_t n = all_columns.first; n < all_columns.end(); n += tiles.tile_n()) {
      const Range columns = all_columns.part(n, tiles.tile_n());
      tiles.begin_sums();
      for (uint32_t k = 0; k < all_k.size; k += tiles.tile_k()) {
        const Range depth = all_k.part(k, tiles.tile_k());
        tiles.copy_in_b(depth, columns);
        const auto b = tiles.take_b();
        tiles.multiply(tiles.from_column(a, k), b, rows, columns, depth);
        tiles.free_b(b);
      }
      tiles.copy_out(rows, columns);
    }
    tiles.free_a(a);
  }
}

// Stage 2: one launch, in which one core loops over every tile and reuses A.
template <class T>
__global__ __aicore__ void in_kernel_loop_kernel(const MatmulArguments& arguments) {
  compute_rows<T>(arguments, whole(arguments.tiling.M), whole(arguments.tiling.N));
}

// This core's rectangle of C. Cores are numbered down the columns of their grid.
struct CoreShare {
  __aicore__ explicit CoreShare(const TCubeTiling& tiling) {
    const auto index = static_cast<uint32_t>(AscendC::GetBlockIdx());
    const auto grid_rows = static_cast<uint32_t>(divide_up(tiling.M, tiling.singleCoreM));
    rows = whole(tiling.M).part(index % grid_rows * tiling.singleCoreM, tiling.singleCoreM);
    columns = whole(tiling.N).part(index / grid_rows * tiling.singleCoreN, tiling.singleCoreN);
  }

  Range rows;
  Range columns;
};

// Stage 3: the same loops on every core, each over its own rectangle.
template <class T>
__global__ __aicore__ void multi_core_kernel(const MatmulArguments& arguments) {
  const CoreShare share(arguments.tiling);
  compute_rows<T>(arguments, share.rows, share.columns);
}

// Stage 4: the largest tiles that fit, and two buffers in every queue. A queue's flags then let the
// copy of one piece run while the cube unit works on the last. A's strips are padded by a block if
// the tiling has left room for that.
template <class T>
__global__ __aicore__ void tuned_kernel(const MatmulArguments& arguments) {
  const TCubeTiling& tiling = arguments.tiling;
  const uint32_t unpadded_bytes =
      (tiling.depthA1 * tiling.baseM + tiling.depthB1 * tiling.baseN) * tiling.baseK * sizeof(T);
  const uint32_t padding = static_cast<uint32_t>(tiling.shareL1Size) > unpadded_bytes ? 1 : 0;
  CubeTiles<T> tiles(arguments, tiling.stepKa * tiling.baseK, padding);

  const CoreShare share(tiling);
  for (uint32_t m = share.rows.first; m < share.rows.end(); m += tiles.tile_m()) {
    for (uint32_t n = share.columns.first; n < share.columns.end(); n += tiles.tile_n()) {
      compute_tile(tiles, share.rows.part(m, tiles.tile_m()), share.columns.part(n, tiles.tile_n()),
                   whole(tiling.Ka));
    }
  }
}

// What a user would write, with the Matmul API. On a CPU it is the quickest, since the API's copies
// through L1 and L0 can be skipped.
template <class T, class Out>
__global__ __aicore__ void api_kernel(const MatmulArguments& arguments) {
  using namespace AscendC;
  using Input = MatmulType<TPosition::GM, CubeFormat::ND, T>;
  const TCubeTiling& tiling = arguments.tiling;
  TPipe pipe;
  using Output = MatmulType<TPosition::GM, CubeFormat::ND, Out>;
  static constexpr MatmulConfig kTakesLongRows = GetNormalConfig(true);
  MatmulImpl<Input, Input, Output, Output, kTakesLongRows> product;
  product.Init(&tiling, &pipe);

  const CoreShare share(tiling);
  GlobalTensor<T> a, b;
  GlobalTensor<Out> c;
  a.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(arguments.a));
  b.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(arguments.b));
  c.SetGlobalBuffer(reinterpret_cast<__gm__ Out*>(arguments.c));
  product.SetTensorA(a[uint64_t{share.rows.first} * tiling.Ka]);
  product.SetTensorB(b[share.columns.first]);
  product.SetTail(share.rows.size, share.columns.size);
  product.IterateAll(c[uint64_t{share.rows.first} * tiling.N + share.columns.first]);
  product.End();
}

}  // namespace hostcore::kernels
