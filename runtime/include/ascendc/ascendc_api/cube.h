#pragma once

// The cube unit's own calls. The Matmul API, which is built on them, is in lib/matmul_intf.h.

#include "ascendc_api/cube_load.h"
#include "ascendc_api/cube_store.h"
#include "ascendc_api/cube_window.h"
#include "kernel_tiling/cube_tiling.h"

namespace hostcore::detail {

template <class T>
inline constexpr bool kIsByte = dtype_of<T> == DType::Int8 || dtype_of<T> == DType::UInt8;

template <class T>
inline constexpr bool kIsFp8 = dtype_of<T> == DType::Float8E4M3 || dtype_of<T> == DType::Float8E5M2;

template <class T>
inline constexpr bool kIsFp4 = dtype_of<T> == DType::Float4E2M1 || dtype_of<T> == DType::Float4E1M2;

// An 8-bit float of an MX format. The cube multiplies these and the 4-bit floats with their scales.
template <class T>
struct Scaled : T {
  static constexpr bool kIsScaled = true;
};
template <class T>
concept HasScales = kIsFp4<T> || T::kIsScaled;

template <class A, class B>
inline constexpr bool kCubeMultiplies =
    (kIsFp4<A> && kIsFp4<B>) || (kIsByte<A> && kIsByte<B>) || (kIsFp8<A> && kIsFp8<B>) ||
    (dtype_of<A> == DType::HiFloat8 && dtype_of<B> == DType::HiFloat8) ||
    (dtype_of<A> == dtype_of<B> && (dtype_of<A> <= DType::BFloat16 || dtype_of<A> == DType::Int4));

}  // namespace hostcore::detail

namespace AscendC {

using ::CubeFormat;
using ::TCubeTiling;

struct MmadParams {
  constexpr MmadParams() = default;
  constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t flag,
                       bool startsFromBias, bool startsFromZero)
      : m(rows),
        n(columns),
        k(depth),
        unitFlag(flag),
        cmatrixInitVal(startsFromZero),
        cmatrixSource(startsFromBias) {}
  constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, bool addsOntoC,
                       int32_t featureMapOffset, bool sparse, bool winogradA, bool winogradB)
      : m(rows),
        n(columns),
        k(depth),
        isBias(addsOntoC),
        fmOffset(featureMapOffset),
        enSsparse(sparse),
        enWinogradA(winogradA),
        enWinogradB(winogradB) {}

  uint16_t m = 0;
  uint16_t n = 0;
  uint16_t k = 0;
  bool isBias = false;  // the older way to add onto C
  int32_t fmOffset = 0;
  bool enSsparse = false;
  bool enWinogradA = false;
  bool enWinogradB = false;
  uint8_t unitFlag = 0;
  bool cmatrixInitVal = true;    // C starts from zero
  bool cmatrixSource = false;    // or else from the bias table, rather than from itself
  bool kDirectionAlign = false;  // float A has its K padded to 16 rather than to 8
  bool disableGemv = false;      // the 950's: A is a matrix even if m is 1
};

}  // namespace AscendC

namespace hostcore::detail {

template <class C, class A, class B>
void multiply(const AscendC::LocalTensor<C>& c, const AscendC::LocalTensor<A>& a,
              const AscendC::LocalTensor<B>& b, const AscendC::MmadParams& params, bool from_row,
              const Local& start, Site site) {
  constexpr bool kHasHalfSums = dtype_of<A> == DType::Float16 && dtype_of<C> == DType::Float16;
  constexpr bool kIsFloat = dtype_of<A> == DType::Float32;
  static_assert(
      kCubeMultiplies<A, B>,
      "Mmad takes two of half, bfloat16_t, float, small floats, 8-bit integers or int4b_t");
  static_assert(accumulator_of(dtype_of<A>) == DType::Float32
                    ? dtype_of<C> == DType::Float32 || kHasHalfSums
                    : sizeof(C) == 4 && std::is_integral_v<C>,
                "Mmad gives float for floating-point inputs, and int32_t for integers");
  if (params.m > 4095 || params.n > 4095 || params.k > 4095)
    fail(FaultId::ParameterRange, site, "Mmad's m, n and k can each be at most 4095");
  if (params.fmOffset != 0 || params.enSsparse || params.enWinogradA || params.enWinogradB)
    fail(FaultId::NotImplemented, site, "hostcore's Mmad has no fmOffset, sparsity or Winograd");
  using Start = CubeProduct::Start;
  const Start from = params.cmatrixInitVal && !params.isBias ? Start::Zero
                     : from_row                              ? Start::Row
                                                             : Start::Matrix;
  if (params.unitFlag != 0) hand_over(Pipe::Fix, Pipe::M, site);
  issue_on_cube(CubeProduct{{&cube_product_unit, site},
                            c.place(),
                            a.place(),
                            b.place(),
                            dtype_of<A>,
                            dtype_of<B>,
                            params.m,
                            params.n,
                            params.k,
                            from,
                            start,
                            kIsFloat ? cube_registers(site).rounding() : Hf32::Off,
                            kHasHalfSums,
                            kIsFloat && params.kDirectionAlign,
                            params.unitFlag,
                            !params.disableGemv,
                            HasScales<A> || HasScales<B>},
                c.place());
}

}  // namespace hostcore::detail

namespace AscendC {

// With m = 1, A is a plain vector.
template <class C, class A, class B>
void Mmad(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b,
          const MmadParams& params, HOSTCORE_SITE) {
  const bool from_table = params.cmatrixSource && !params.cmatrixInitVal;
  hc::multiply(c, a, b, params, from_table,
               from_table ? hc::place_tensor(hc::Position::C2, 0, 0, site) : c.place(), site);
}

// The bias is a row in C2, or a whole matrix in CO1. It needs cmatrixInitVal to be false.
template <class C, class A, class B, class Bias>
void Mmad(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b,
          const LocalTensor<Bias>& bias, const MmadParams& params, HOSTCORE_SITE) {
  static_assert(sizeof(Bias) == sizeof(C), "Mmad's bias has the type of its result");
  hc::multiply(c, a, b, params, bias.GetPosition() != static_cast<int32_t>(TPosition::CO1),
               bias.place(), site);
}

enum class HF32Mode : uint8_t { ENABLE, DISABLE };
enum class HF32TransMode : uint8_t { NEAREST_ZERO, NEAREST_EVEN };

// While this is on, Mmad rounds float operands to HF32 first.
inline void SetHF32Mode(bool enabled, HOSTCORE_SITE) {
  hc::cube_registers(site).uses_hf32 = enabled;
}
inline void SetHF32Mode(HF32Mode mode, HOSTCORE_SITE) {
  SetHF32Mode(mode == HF32Mode::ENABLE, site);
}
inline void SetHF32TransMode(bool tiesTowardZero, HOSTCORE_SITE) {
  hc::set_hf32_ties(tiesTowardZero ? hc::Hf32::TowardZero : hc::Hf32::ToEven, site);
}
inline void SetHF32TransMode(HF32TransMode mode, HOSTCORE_SITE) {
  SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO, site);
}

// These choose which fractal of C is finished first. Each sum and its place stay the same.
inline void SetMMLayoutTransform(bool /*alongNFirst*/) {}
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}

}  // namespace AscendC
