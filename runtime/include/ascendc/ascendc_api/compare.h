#pragma once

#include "ascendc_api/issue_lanes.h"
#include "hostcore/detail/compare.h"

namespace AscendC {

// NaN satisfies only NE.
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };

// In the first mode every repeat uses the same bits; in the others each takes the next ones.
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

namespace hostcore::detail {

template <class T>
void compare(const Local* dst, const AscendC::LocalTensor<T>& src0, const Local* src1,
             std::uint64_t scalar, AscendC::CMPMODE mode, std::uint32_t count,
             const Repeats* repeats, Site site) {
  issue(CompareLanes{{&compare_unit, site},
                     dst,
                     src0.place(),
                     src1,
                     scalar,
                     dtype_of<T>,
                     static_cast<Relation>(mode),
                     count,
                     repeats});
}

// A scalar src1 exists in one mode only, and implies it.
template <class T>
void select(const AscendC::LocalTensor<T>& dst, const Local* bits,
            const AscendC::LocalTensor<T>& src0, const Local* src1, std::uint64_t scalar,
            AscendC::SELMODE mode, std::uint32_t count, const Repeats* repeats, Site site) {
  if (src1 != nullptr && mode == AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE)
    fail(FaultId::ParameterRange, site,
         "Select's src1 is a tensor, but VSEL_TENSOR_SCALAR_MODE takes a scalar");
  const bool reuses_bits = src1 != nullptr && mode == AscendC::SELMODE::VSEL_CMPMASK_SPR;
  issue(SelectLanes{{&select_unit, site},
                    dst.place(),
                    bits,
                    src0.place(),
                    src1,
                    scalar,
                    dtype_of<T>,
                    reuses_bits,
                    count,
                    repeats});
}

}  // namespace hostcore::detail

// Element i has bit i % 8 of byte i / 8.
namespace AscendC {

template <class T, class U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
             CMPMODE mode, uint32_t count, HOSTCORE_SITE) {
  hc::compare(&dst.place(), src0, &src1.place(), 0, mode, count, nullptr, site);
}

// Each repeat writes all of its bits, straight after the last one's, whatever the mask and dst's
// strides.
template <class T, class U, bool isSetMask = true>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
             CMPMODE mode, hc::Mask mask, int64_t repeatTimes, const BinaryRepeatParams& params,
             HOSTCORE_SITE) {
  const hc::Repeats repeats = hc::repeats_of(mask, isSetMask, repeatTimes, params);
  hc::compare(&dst.place(), src0, &src1.place(), 0, mode, 0, &repeats, site);
}

// One repeat into the CMPMASK register, where bits outside the mask keep their values.
template <class T, bool isSetMask = true>
void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode, hc::Mask mask,
             const BinaryRepeatParams& params, HOSTCORE_SITE) {
  const hc::Repeats repeats = hc::repeats_of(mask, isSetMask, 1, params);
  hc::compare(nullptr, src0, &src1.place(), 0, mode, 0, &repeats, site);
}

template <class T, class U>
void CompareScalar(const LocalTensor<U>& dst, const LocalTensor<T>& src0, hc::Scalar<T> scalar,
                   CMPMODE mode, uint32_t count, HOSTCORE_SITE) {
  hc::compare(&dst.place(), src0, nullptr, hc::scalar_bits(scalar), mode, count, nullptr, site);
}

template <class T, class U, bool isSetMask = true>
void CompareScalar(const LocalTensor<U>& dst, const LocalTensor<T>& src0, hc::Scalar<T> scalar,
                   CMPMODE mode, hc::Mask mask, int64_t repeatTimes,
                   const UnaryRepeatParams& params, HOSTCORE_SITE) {
  const hc::Repeats repeats = hc::repeats_of(mask, isSetMask, repeatTimes, params);
  hc::compare(&dst.place(), src0, nullptr, hc::scalar_bits(scalar), mode, 0, &repeats, site);
}

template <class T, class U>
void Compares(const LocalTensor<U>& dst, const LocalTensor<T>& src0, hc::Scalar<T> scalar,
              CMPMODE mode, uint32_t count, HOSTCORE_SITE) {
  CompareScalar(dst, src0, scalar, mode, count, site);
}

template <class T, class U, bool isSetMask = true>
void Compares(const LocalTensor<U>& dst, const LocalTensor<T>& src0, hc::Scalar<T> scalar,
              CMPMODE mode, hc::Mask mask, int64_t repeatTimes, const UnaryRepeatParams& params,
              HOSTCORE_SITE) {
  CompareScalar<T, U, isSetMask>(dst, src0, scalar, mode, mask, repeatTimes, params, site);
}

template <class T>
void GetCmpMask(const LocalTensor<T>& dst, HOSTCORE_SITE) {
  hc::issue(hc::MoveCompareMask{{&hc::compare_mask_unit, site}, dst.place(), false});
}

template <class T>
void SetCmpMask(const LocalTensor<T>& src, HOSTCORE_SITE) {
  hc::issue(hc::MoveCompareMask{{&hc::compare_mask_unit, site}, src.place(), true});
}

// A set bit picks src0.
template <class T, class U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
            const LocalTensor<T>& src1, SELMODE mode, uint32_t count, HOSTCORE_SITE) {
  hc::select(dst, &selMask.place(), src0, &src1.place(), 0, mode, count, nullptr, site);
}

template <class T, class U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
            hc::Scalar<T> src1, SELMODE mode, uint32_t count, HOSTCORE_SITE) {
  hc::select(dst, &selMask.place(), src0, nullptr, hc::scalar_bits(src1), mode, count, nullptr,
             site);
}

template <class T, class U, bool isSetMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
            const LocalTensor<T>& src1, SELMODE mode, hc::Mask mask, int64_t repeatTimes,
            const BinaryRepeatParams& params, HOSTCORE_SITE) {
  const hc::Repeats repeats = hc::repeats_of(mask, isSetMask, repeatTimes, params);
  hc::select(dst, &selMask.place(), src0, &src1.place(), 0, mode, 0, &repeats, site);
}

template <class T, class U, bool isSetMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
            hc::Scalar<T> src1, SELMODE mode, hc::Mask mask, int64_t repeatTimes,
            const BinaryRepeatParams& params, HOSTCORE_SITE) {
  const hc::Repeats repeats = hc::repeats_of(mask, isSetMask, repeatTimes, params);
  hc::select(dst, &selMask.place(), src0, nullptr, hc::scalar_bits(src1), mode, 0, &repeats, site);
}

// Follows the mask register. CMPMASK holds the bits, or in VSEL_TENSOR_TENSOR_MODE their address.
template <class T, SELMODE mode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            int64_t repeatTimes, const BinaryRepeatParams& params, HOSTCORE_SITE) {
  constexpr bool kByAddress = mode == SELMODE::VSEL_TENSOR_TENSOR_MODE;
  const hc::Local bits = kByAddress ? hc::place_in_compare_mask(site) : hc::Local{};
  const hc::Repeats repeats = hc::repeats_of(0, false, repeatTimes, params);
  hc::select(dst, kByAddress ? &bits : nullptr, src0, &src1.place(), 0, mode, 0, &repeats, site);
}

// Follows the mask register. CMPMASK holds the scalar.
template <class T, class U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
            int64_t repeatTimes, const BinaryRepeatParams& params, HOSTCORE_SITE) {
  const hc::Repeats repeats = hc::repeats_of(0, false, repeatTimes, params);
  const uint64_t scalar = hc::compare_mask_word(site) & (sizeof(T) == 2 ? 0xFFFF : 0xFFFFFFFF);
  hc::select(dst, &selMask.place(), src0, nullptr, scalar, SELMODE::VSEL_TENSOR_SCALAR_MODE, 0,
             &repeats, site);
}

}  // namespace AscendC
