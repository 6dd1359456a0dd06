#pragma once

#include "ascendc_api/high_level.h"
#include "ascendc_api/registers.h"
#include "ascendc_api/simt/maths.h"
#include "hostcore/detail/register_tensors.h"

// The 950's high-level calls on tensors.
namespace hostcore::detail {

// An operand that is a tensor, or one value for every element.
template <class Given, class T>
struct TensorOr {
  static Elements describe(const Given& /*value*/) { return {}; }
  static T at(const Given& value, const std::uint8_t* /*data*/, uint32_t /*i*/) {
    return static_cast<T>(value);
  }
};
template <class Element, class T>
struct TensorOr<AscendC::LocalTensor<Element>, T> {
  static Elements describe(const AscendC::LocalTensor<Element>& tensor) {
    return {tensor.place(), sizeof(Element)};
  }
  static Element at(const AscendC::LocalTensor<Element>& /*tensor*/, const std::uint8_t* data,
                    uint32_t i) {
    if constexpr (std::is_same_v<Element, bool>) return data[i] != 0;
    return reinterpret_cast<const Element*>(data)[i];
  }
};

// dst[i] = formula(each source's element i), for up to three sources.
template <class T, class Formula, class... Sources>
void map_elements(TensorCall call, const AscendC::LocalTensor<T>& dst, uint32_t count, Site site,
                  Formula formula, const Sources&... sources) {
  const auto work = [&]<std::size_t... kAt>(std::uint8_t* const* data,
                                            std::index_sequence<kAt...>) {
    for (uint32_t i = 0; i < count; ++i) {
      reinterpret_cast<T*>(data[0])[i] =
          static_cast<T>(formula(TensorOr<Sources, T>::at(sources, data[1 + kAt], i)...));
    }
  };
  compute_elements(
      call, {{dst.place(), sizeof(T)}, TensorOr<Sources, T>::describe(sources)...}, count,
      [](const void* given, std::uint8_t* const* data) {
        (*static_cast<decltype(&work)>(given))(data, std::index_sequence_for<Sources...>());
      },
      &work, site);
}

inline double with_one_nan(double value) { return std::isnan(value) ? NAN : value; }

// Moves `pairs` pairs between two runs of elements and one in which they take turns.
template <bool kSplits, class T>
void interleave_runs(const AscendC::LocalTensor<T>& evens, const AscendC::LocalTensor<T>& odds,
                     const AscendC::LocalTensor<T>& both, uint32_t pairs, Site site) {
  namespace Reg = AscendC::Reg;
  constexpr uint32_t kLanes = kRegisterBytes / sizeof(T);
  const VectorFunction scope(site);
  Reg::RegTensor<T> first, second;
  const auto move = [&](bool loads, Reg::RegTensor<T>& lanes, const AscendC::LocalTensor<T>& tensor,
                        uint32_t at, uint32_t end) {
    if (at >= end) return;
    const UbPointer address(tensor.GetPhyAddr(0, site) + at, site);
    loads ? Reg::Load({lanes, site}, address) : Reg::Store(address, {lanes, site}, end - at);
  };
  const auto move_both = [&](bool loads, bool in_turns, uint32_t at) {
    move(loads, first, in_turns ? both : evens, in_turns ? 2 * at : at,
         in_turns ? 2 * pairs : pairs);
    move(loads, second, in_turns ? both : odds, in_turns ? 2 * at + kLanes : at,
         in_turns ? 2 * pairs : pairs);
  };
  for (uint32_t at = 0; at < pairs; at += kLanes) {
    move_both(true, kSplits, at);
    quickly::interleave<kSplits>(first, second, first, second, site);
    move_both(false, !kSplits, at);
  }
}

inline uint32_t half_of(int32_t count, Site site) {
  if (count < 0 || count % 2 != 0)
    fail(FaultId::ParameterRange, site, "Interleave and DeInterleave take an even count");
  return count / 2;
}

}  // namespace hostcore::detail

namespace AscendC {

// dst0:dst1 holds the elements of src0 and src1 in turns.
template <class T>
void Interleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                const LocalTensor<T>& src1, int32_t count, HOSTCORE_SITE) {
  const uint32_t pairs = hc::half_of(count, site);
  hc::interleave_runs<false>(src0, src1, dst0, pairs, site);
  hc::interleave_runs<false>(src0[pairs], src1[pairs], dst1, pairs, site);
}
template <class T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src,
                  int32_t srcCount, HOSTCORE_SITE) {
  hc::interleave_runs<true>(dst0, dst1, src, hc::half_of(srcCount, site), site);
}
template <class T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1,
                  const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t count,
                  HOSTCORE_SITE) {
  DeInterleave(dst0, dst1, src0, count, site);
  DeInterleave(dst0[count / 2], dst1[count / 2], src1, count, site);
}

template <class T>
void Mull(const LocalTensor<T>& low, const LocalTensor<T>& high, const LocalTensor<T>& src0,
          const LocalTensor<T>& src1, uint32_t count, HOSTCORE_SITE) {
  T* next = high.GetPhyAddr(0, site);
  const auto apply = [&](auto& result, auto& a, auto& b, auto& mask) {
    Reg::Mull({result, site}, b, a, b, mask);
    Reg::StoreAlign<T, Reg::PostLiteral::POST_MODE_UPDATE>({next, site}, b, 64, mask);
  };
  hc::in_registers(low, src0, src1, count, apply, site);
}

#define HOSTCORE_MULS_CAST(Name)                                                       \
  template <class...>                                                                  \
  void Name(const LocalTensor<half>& dst, const LocalTensor<float>& src, float scalar, \
            uint32_t count, HOSTCORE_SITE) {                                           \
    hc::note_guess(site, hc::kMulsCastRule);                                           \
    const auto formula = [=](float x) {                                                \
      return hc::convert_scalar<half>(x * scalar, RoundMode::CAST_ROUND, false);       \
    };                                                                                 \
    hc::map_elements({#Name}, dst, count, site, formula, src);                         \
  }
HOSTCORE_MULS_CAST(MulsCast)
HOSTCORE_MULS_CAST(FusedMulsCast)
#undef HOSTCORE_MULS_CAST

template <class T, class U, class S>
void Where(const LocalTensor<T>& dst, const U& src0, const S& src1,
           const LocalTensor<bool>& condition, uint32_t count, HOSTCORE_SITE) {
  hc::map_elements(
      {"Where"}, dst, count, site, [](T a, T b, bool picks) { return picks ? a : b; }, src0, src1,
      condition);
}

#define HOSTCORE_CONFIG(Name, NAME) \
  struct Name##Config {             \
    bool isReuseSource = false;     \
  };                                \
  inline constexpr Name##Config DEFAULT_##NAME##_CONFIG;
#define HOSTCORE_HEAD(Name, NAME)                                                   \
  template <const Name##Config& config = DEFAULT_##NAME##_CONFIG, class T, class U> \
  void Name
#define HOSTCORE_TEST(Name, NAME, result, scratch, ...)                              \
  HOSTCORE_HEAD(Name, NAME)                                                          \
  (const LocalTensor<T>& dst, const LocalTensor<U>& src, __VA_ARGS__ uint32_t count, \
   HOSTCORE_SITE) {                                                                  \
    hc::map_elements(                                                                \
        {#Name, scratch, config.isReuseSource}, dst, count, site,                    \
        [](U x) -> int { return result; }, src);                                     \
  }
#define HOSTCORE_UNARY(Name, NAME, result)                    \
  HOSTCORE_CONFIG(Name, NAME)                                 \
  HOSTCORE_TEST(Name, NAME, result, nullptr, )                \
  HOSTCORE_TEST(Name, NAME, result, &sharedTmpBuffer.place(), \
                const LocalTensor<uint8_t>& sharedTmpBuffer, )
#define HOSTCORE_LOGICAL(Name, NAME, sign)                                                      \
  HOSTCORE_CONFIG(Name, NAME)                                                                   \
  HOSTCORE_HEAD(Name, NAME)                                                                     \
  (const LocalTensor<bool>& dst, const T& src0, const U& src1, uint32_t count, HOSTCORE_SITE) { \
    const auto formula = [](auto a, auto b) {                                                   \
      return (static_cast<float>(a) != 0) sign(static_cast<float>(b) != 0);                     \
    };                                                                                          \
    hc::map_elements({#Name, nullptr, config.isReuseSource}, dst, count, site, formula, src0,   \
                     src1);                                                                     \
  }

HOSTCORE_UNARY(IsNan, IS_NAN, std::isnan(static_cast<float>(x)))
HOSTCORE_UNARY(IsInf, IS_INF, std::isinf(static_cast<float>(x)))
HOSTCORE_UNARY(IsFinite, IS_FINITE, std::isfinite(static_cast<float>(x)))
HOSTCORE_UNARY(LogicalNot, LOGICAL_NOT, static_cast<float>(x) == 0)
HOSTCORE_LOGICAL(LogicalAnd, LOGICAL_AND, &&)
HOSTCORE_LOGICAL(LogicalAnds, LOGICAL_ANDS, &&)
HOSTCORE_LOGICAL(LogicalOr, LOGICAL_OR, ||)
HOSTCORE_LOGICAL(LogicalOrs, LOGICAL_ORS, ||)
HOSTCORE_LOGICAL(LogicalXor, LOGICAL_XOR, !=)
HOSTCORE_CONFIG(Clamp, CLAMP)
HOSTCORE_CONFIG(Fma, FMA)
HOSTCORE_CONFIG(SinCos, SINCOS)

#undef HOSTCORE_LOGICAL
#undef HOSTCORE_UNARY
#undef HOSTCORE_TEST
#undef HOSTCORE_HEAD
#undef HOSTCORE_CONFIG

// The form that names its types.
template <class T, class U = T>
void IsFinite(const std::type_identity_t<LocalTensor<U>>& dst,
              const std::type_identity_t<LocalTensor<T>>& src, uint32_t count, HOSTCORE_SITE) {
  IsFinite(dst, src, count, site);
}

template <class T>
void Rint(const LocalTensor<T>& dst, const LocalTensor<T>& src,
          const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t count, HOSTCORE_SITE) {
  const auto formula = [](float x) { return hc::with_one_nan(std::rint(x)); };
  hc::map_elements({"Rint", &sharedTmpBuffer.place()}, dst, count, site, formula, src);
}

// NaN wins, and then the upper bound.
template <const ClampConfig& config = DEFAULT_CLAMP_CONFIG, class T, class U, class S>
void Clamp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const U& least, const S& most,
           uint32_t count, HOSTCORE_SITE) {
  const auto formula = [](T x, T low, T high) {
    const T raised = x < low || low != low ? low : x;
    return high < raised || high != high ? high : raised;
  };
  hc::map_elements({"Clamp", nullptr, config.isReuseSource}, dst, count, site, formula, src, least,
                   most);
}

// Both types are stable, and so give the same order.
enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
  SortType type = SortType::RADIX_SORT;
  bool isDescend = false;
};
inline constexpr SortConfig DEFAULT_SORT_CONFIG;

#define HOSTCORE_WITH_SCRATCH(scratch, ...)                                                       \
  template <const FmaConfig& config = DEFAULT_FMA_CONFIG, class T>                                \
  void Fma(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,     \
           const LocalTensor<T>& src2, __VA_ARGS__ uint32_t count, HOSTCORE_SITE) {               \
    const auto formula = [](T a, T b, T c) { return hc::with_one_nan(Simt::Fma(a, b, c)); };      \
    hc::map_elements({"Fma", scratch, config.isReuseSource}, dst, count, site, formula, src0,     \
                     src1, src2);                                                                 \
  }                                                                                               \
  template <class T, bool isReuseSource = false>                                                  \
  void Hypot(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,   \
             __VA_ARGS__ uint32_t count, HOSTCORE_SITE) {                                         \
    const auto formula = [](float a, float b) {                                                   \
      return hc::with_one_nan(std::hypot(double{a}, double{b}));                                  \
    };                                                                                            \
    hc::map_elements({"Hypot", scratch, isReuseSource}, dst, count, site, formula, src0, src1);   \
  }                                                                                               \
  template <const SinCosConfig& config = DEFAULT_SINCOS_CONFIG, class T>                          \
  void SinCos(const LocalTensor<T>& sines, const LocalTensor<T>& cosines,                         \
              const LocalTensor<T>& src, __VA_ARGS__ uint32_t count, HOSTCORE_SITE) {             \
    hc::unary_math<false>(hc::LaneOp::Sin, sines, src, scratch, count, site);                     \
    hc::unary_math<config.isReuseSource>(hc::LaneOp::Cos, cosines, src, scratch, count, site);    \
  }                                                                                               \
  template <class T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>  \
  void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ uint32_t count,     \
            HOSTCORE_SITE) {                                                                      \
    hc::sort_elements({"Sort", scratch, isReuseSource}, hostcore::dtype_of<T>, dst.place(),       \
                      src.place(), {}, {}, count, config.isDescend, site);                        \
  }                                                                                               \
  template <class T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>  \
  void Sort(const LocalTensor<T>& dst, const LocalTensor<uint32_t>& dstIndex,                     \
            const LocalTensor<T>& src, __VA_ARGS__ uint32_t count, HOSTCORE_SITE) {               \
    hc::sort_elements({"Sort", scratch, isReuseSource}, hostcore::dtype_of<T>, dst.place(),       \
                      src.place(), {dstIndex.place(), 4}, {}, count, config.isDescend, site);     \
  }                                                                                               \
  template <class T, class U, bool isReuseSource = false,                                         \
            const SortConfig& config = DEFAULT_SORT_CONFIG>                                       \
  void Sort(const LocalTensor<T>& dst, const LocalTensor<U>& dstIndex, const LocalTensor<T>& src, \
            const LocalTensor<U>& srcIndex, __VA_ARGS__ uint32_t count, HOSTCORE_SITE) {          \
    hc::sort_elements({"Sort", scratch, isReuseSource}, hostcore::dtype_of<T>, dst.place(),       \
                      src.place(), {dstIndex.place(), sizeof(U)}, {srcIndex.place(), sizeof(U)},  \
                      count, config.isDescend, site);                                             \
  }
HOSTCORE_SCRATCH_FORMS(HOSTCORE_WITH_SCRATCH)
#undef HOSTCORE_WITH_SCRATCH

// These choose among the device's approximations, whose formulas are not published.
#define HOSTCORE_WITH_ALGORITHMS(Name, first, second, ...)                                 \
  enum class Name##Algo{first, second};                                                    \
  struct Name##Config {                                                                    \
    Name##Algo algo = Name##Algo::first;                                                   \
    __VA_ARGS__                                                                            \
  };                                                                                       \
  inline constexpr Name##Config default##Name##Config;                                     \
  template <class T, bool isReuseSource, const Name##Config& config, class... Rest>        \
  void Name(hc::Sited<LocalTensor<T>> dst, const Rest&... rest) {                          \
    hc::note_guess(dst.site, config.algo == Name##Algo::first                              \
                                 ? #Name " with " #first " is accurate for every input"    \
                                 : #Name " with " #second " is accurate for every input"); \
    Name<T, isReuseSource>(dst.value, rest..., dst.site);                                  \
  }
HOSTCORE_WITH_ALGORITHMS(Sin, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION, )
HOSTCORE_WITH_ALGORITHMS(Cos, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION, )
HOSTCORE_WITH_ALGORITHMS(Erf, PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION, )
HOSTCORE_WITH_ALGORITHMS(Tanh, INTRINSIC, SUBSECTION_COMPENSATION, )
HOSTCORE_WITH_ALGORITHMS(Power, INTRINSIC, DOUBLE_FLOAT_TECH, )
HOSTCORE_WITH_ALGORITHMS(Fmod, NORMAL, ITERATION_COMPENSATION, uint32_t iterationNum = 11;)
#undef HOSTCORE_WITH_ALGORITHMS

struct BroadcastTiling {
  uint32_t oriRank = 0;
  bool srcInnerPad = false;
  uint32_t oriDstShape[9] = {};
  uint32_t oriSrcShape[9] = {};
};

template <class T, int constRank = -1, const uint32_t* constDstShape = nullptr,
          const uint32_t* constSrcShape = nullptr>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t* dstShape, const uint32_t* srcShape,
                            bool srcInnerPad, BroadcastTiling& tiling) {
  tiling = {constRank > 0 ? constRank : rank, srcInnerPad};
  for (uint32_t axis = 0; axis < tiling.oriRank && axis < 9; ++axis) {
    tiling.oriDstShape[axis] = (constDstShape != nullptr ? constDstShape : dstShape)[axis];
    tiling.oriSrcShape[axis] = (constSrcShape != nullptr ? constSrcShape : srcShape)[axis];
  }
}
template <class T, int constRank = -1, const uint32_t* constDstShape = nullptr,
          const uint32_t* constSrcShape = nullptr, bool constSrcInnerPad = false>
void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,
               const uint32_t* srcShape, const BroadcastTiling* tiling, HOSTCORE_SITE) {
  BroadcastTiling own;
  GetBroadcastTilingInfo<T, constRank, constDstShape, constSrcShape>(
      tiling->oriRank, dstShape, srcShape, tiling->srcInnerPad || constSrcInnerPad, own);
  const auto is_same = [](auto& a, auto& b) { return __builtin_memcmp(a, b, sizeof(a)) == 0; };
  if (!is_same(own.oriDstShape, tiling->oriDstShape) ||
      !is_same(own.oriSrcShape, tiling->oriSrcShape)) {
    hc::note_guess(site, "Broadcast follows its own shapes where its tiling was made for others");
  }
  hc::broadcast_along_axes(dst.place(), {src.place(), sizeof(T)}, own.oriDstShape, own.oriSrcShape,
                           own.oriRank, own.srcInnerPad, site);
}

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];
struct PhiloxRandomParams {
  uint32_t stride = 0;
  uint32_t row = 0;
  uint32_t column = 0;
};

template <uint16_t Rounds = 7, class T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                  const PhiloxRandomParams& params, HOSTCORE_SITE) {
  hc::fill_with_random(hostcore::dtype_of<T>, dst.place(),
                       {key, counter, Rounds, params.row, params.column, params.stride}, site);
}
template <uint16_t Rounds = 7, class T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                  uint16_t count, HOSTCORE_SITE) {
  PhiloxRandom<Rounds>(dst, key, counter, PhiloxRandomParams{0, 1, count}, site);
}

}  // namespace AscendC
