#pragma once

#include <initializer_list>

#include "ascendc_api/repeat_params.h"
#include "ascendc_api/tensor.h"
#include "hostcore/detail/arithmetic.h"

namespace hostcore::detail {

// `shape` is a count or a Repeats.
template <class Dst, class Src, class Shape>
void issue_tensors(LaneOp op, const AscendC::LocalTensor<Dst>& dst,
                   const AscendC::LocalTensor<Src>& src0, const AscendC::LocalTensor<Src>& src1,
                   std::uint64_t scalar, const Shape& shape, Site site) {
  issue_lanes({op, dtype_of<Dst>, dtype_of<Src>}, dst.place(), src0.place(), src1.place(), scalar,
              shape, site);
}

// A count of bytes, taken as one of 16-bit lanes, stops at the end of the shortest tensor.
template <class T>
void issue_on_16_bits(LaneOp op, const AscendC::LocalTensor<T>& dst,
                      const AscendC::LocalTensor<T>& src0, const AscendC::LocalTensor<T>& src1,
                      std::uint32_t count, Site site) {
  std::uint32_t lanes = count;
  for (const std::uint32_t bytes : {dst.GetLength(), src0.GetLength(), src1.GetLength()}) {
    if (sizeof(T) == 1 && count <= bytes && (bytes + 1) / 2 < lanes) lanes = (bytes + 1) / 2;
  }
  issue_lanes({op, DType::UInt16, DType::UInt16}, dst.place(), src0.place(), src1.place(), 0, lanes,
              site);
}

// What a count form works on. Without isSetMask it ignores its count and follows the mask register.
template <bool kIsSetMask>
constexpr auto counted(std::uint32_t count) {
  if constexpr (kIsSetMask) {
    return count;
  } else {
    return Repeats{Mask(0).or_register(false), 1, {}, {}, {}};
  }
}

}  // namespace hostcore::detail
