#pragma once

#include "hostcore/detail/instruction.h"
#include "hostcore/detail/lane_op.h"
#include "hostcore/detail/vector_shape.h"

namespace hostcore::detail {

// Names one loop: the operation and its types. Both sources have the same type.
class LaneKey {
 public:
  static constexpr std::uint32_t kCount = static_cast<std::uint32_t>(LaneOp::Count) << 8;

  constexpr LaneKey(LaneOp op, DType dst, DType src)
      : index(static_cast<std::uint32_t>(op) << 8 | static_cast<std::uint32_t>(dst) << 4 |
              static_cast<std::uint32_t>(src)) {}

  constexpr LaneOp op() const { return static_cast<LaneOp>(index >> 8); }
  constexpr DType dst() const { return static_cast<DType>(index >> 4 & 15); }
  constexpr DType src() const { return static_cast<DType>(index & 15); }

  std::uint32_t index;
};

// Lane i of dst comes from lane i of each source. The wider type sets the lanes per repeat.
// An operation with fewer than two sources repeats an operand in their place.
struct Lanewise : Instruction {
  Local dst;
  Local src0;
  Local src1;
  LaneKey key;
  std::uint32_t count;
  std::uint64_t scalar;
  const Repeats* repeats;  // null for the count form
};

HOSTCORE_API extern const Unit lanewise_unit;

inline void issue_lanes(LaneKey key, Local dst, Local src0, Local src1, std::uint64_t scalar,
                        std::uint32_t count, Site site) {
  issue(Lanewise{{&lanewise_unit, site}, dst, src0, src1, key, count, scalar, nullptr});
}

inline void issue_lanes(LaneKey key, Local dst, Local src0, Local src1, std::uint64_t scalar,
                        const Repeats& repeats, Site site) {
  issue(Lanewise{{&lanewise_unit, site}, dst, src0, src1, key, 0, scalar, &repeats});
}

}  // namespace hostcore::detail
