#pragma once

#include "kernel_operator.h"
#include "lib/matmul_config.h"

// Matmul's template arguments, besides its configuration and its callbacks.
namespace AscendC {

// Each tensor says where it is, so the position changes no result.
template <TPosition POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false,
          TPosition SRCPOS = TPosition::GM>
struct MatmulType {
  static constexpr TPosition pos = POSITION;
  static constexpr CubeFormat format = FORMAT;
  using T = TYPE;
  static constexpr bool isTrans = ISTRANS;
  static constexpr LayoutMode layout = LAYOUT;
  static constexpr bool ibShare = IBSHARE;
  static constexpr TPosition srcPos = SRCPOS;  // where a matrix in TSCM came from
};

// The type of the sums of products of T.
template <class T>
struct GetMmDstType {
  using Type =
      std::conditional_t<hc::accumulator_of(hostcore::dtype_of<T>) == hostcore::DType::Int32,
                         int32_t, float>;
};
template <class T>
using GetDstType = GetMmDstType<T>;

struct MatrixOffset {
  int32_t offset, row, col, height, width;
};

// Matmul's seventh template argument. hostcore lacks all but the first.
namespace Impl::Detail {
#define HOSTCORE_POLICY_PARAMETERS const auto&, class, class, class, class, class
template <HOSTCORE_POLICY_PARAMETERS>
struct MatmulPolicy {};
template <HOSTCORE_POLICY_PARAMETERS>
struct NBuffer33MatmulPolicy {};
template <HOSTCORE_POLICY_PARAMETERS>
struct TrianUpperMatmulPolicy {};
template <HOSTCORE_POLICY_PARAMETERS>
struct TrianLowerMatmulPolicy {};
}  // namespace Impl::Detail

// The configuration gives the base block, and may give the single-core shape. L1 holds two base
// blocks of each matrix if `l1Size` has room for them.
template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config,
                                                   int32_t l1Size = 512 * 1024) {
  constexpr uint64_t kL0Bytes = 64 * 1024;
  const uint64_t a = hc::tensor_bytes<typename A_TYPE::T>(uint64_t{config.basicM} * config.basicK);
  const uint64_t b = hc::tensor_bytes<typename B_TYPE::T>(uint64_t{config.basicN} * config.basicK);
  MatmulApiStaticTiling tiling{{}, config};
  tiling.M = tiling.singleCoreM = static_cast<int32_t>(config.singleCoreM);
  tiling.N = tiling.singleCoreN = static_cast<int32_t>(config.singleCoreN);
  tiling.Ka = tiling.Kb = tiling.singleCoreK = static_cast<int32_t>(config.singleCoreK);
  tiling.baseM = static_cast<int32_t>(config.basicM);
  tiling.baseN = static_cast<int32_t>(config.basicN);
  tiling.baseK = static_cast<int32_t>(config.basicK);
  tiling.usedCoreNum = tiling.stepM = tiling.stepN = tiling.stepKa = tiling.stepKb = 1;
  tiling.depthA1 = tiling.depthB1 = 2 * (a + b) < static_cast<uint64_t>(l1Size) ? 2 : 1;
  tiling.dbL0A = 2 * a <= kL0Bytes ? 2 : 1;
  tiling.dbL0B = 2 * b <= kL0Bytes ? 2 : 1;
  tiling.dbL0C = 1;
  tiling.isBias = config.enableSetBias ? 1 : 0;
  return tiling;
}

}  // namespace AscendC
