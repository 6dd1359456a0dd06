#pragma once

#include "ascendc_api/repeat_params.h"
#include "ascendc_api/tensor.h"
#include "hostcore/detail/lanewise.h"

namespace AscendC {

template <class T>
void Add(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
         int32_t count, HOSTCORE_SITE) {
  hc::issue_lanes({hc::LaneOp::Add, hostcore::dtype_of<T>, hostcore::dtype_of<T>}, dst.place(),
                  src0.place(), src1.place(), 0, count, site);
}

template <class T, bool isSetMask = true>
void Add(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
         hc::Mask mask, int64_t repeatTimes, const BinaryRepeatParams& params, HOSTCORE_SITE) {
  hc::issue_lanes({hc::LaneOp::Add, hostcore::dtype_of<T>, hostcore::dtype_of<T>}, dst.place(),
                  src0.place(), src1.place(), 0,
                  hc::repeats_of(mask, isSetMask, repeatTimes, params), site);
}

enum class RoundMode : uint8_t {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD
};

template <class Dst, class Src>
void Cast(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src, RoundMode mode, uint32_t count,
          HOSTCORE_SITE) {
  hc::issue_lanes({static_cast<hc::LaneOp>(mode), hostcore::dtype_of<Dst>, hostcore::dtype_of<Src>},
                  dst.place(), src.place(), src.place(), 0, count, site);
}

}  // namespace AscendC
