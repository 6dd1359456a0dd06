#pragma once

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
