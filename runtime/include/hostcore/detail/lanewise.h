#pragma once

#include "hostcore/detail/instruction.h"
#include "hostcore/detail/lane_op.h"
#include "hostcore/detail/vector_shape.h"

namespace hostcore::detail {

// Names one loop: the operation and its types. Both sources have the same type.
class LaneKey {
 public:
  // Eight bits for the operation, and five for each type. The operation is lowest, so that the
  // loops of one pair of types lie together in an index.
  static constexpr std::uint32_t kCount = 1U << 18;

  constexpr LaneKey(LaneOp op, DType dst, DType src)
      : index(static_cast<std::uint32_t>(dst) << 13 | static_cast<std::uint32_t>(src) << 8 |
              static_cast<std::uint32_t>(op)) {}

  constexpr LaneOp op() const { return static_cast<LaneOp>(index & 255); }
  constexpr DType dst() const { return static_cast<DType>(index >> 13); }
  constexpr DType src() const { return static_cast<DType>(index >> 8 & 31); }

  std::uint32_t index;
};

// Lane i of dst comes from lane i of each source. The wider type sets the lanes per repeat.
// An operation with fewer than two sources repeats an operand in their place.
struct Lanewise : Instruction {
  Local dst;
  Local src0;
  Local src1;
  LaneKey key;
  std::uint32_t count;  // for a repeat form, consecutive_lanes
  std::uint64_t scalar;
  const Repeats* repeats;  // null for the count form
};

HOSTCORE_API extern const Unit lanewise_unit;

inline void issue_lanes(LaneKey key, Local dst, Local src0, Local src1, std::uint64_t scalar,
                        std::uint32_t count, Site site) {
  issue(Lanewise{{&lanewise_unit, site}, dst, src0, src1, key, count, scalar, nullptr});
}

// The count that a repeat form comes to outside counter mode, or 0 if that is not plain to see.
// It is worked out here because kernels mostly pass constants, which then costs nothing.
[[gnu::always_inline]] constexpr std::uint32_t consecutive_lanes(LaneKey key,
                                                                 const Repeats& repeats) {
  const std::uint32_t bits = bits_of(key.dst());
  if (bits != bits_of(key.src()) || (bits != 16 && bits != 32)) return 0;
  const std::uint32_t lanes = bits == 16 ? 128 : 64;
  if (repeats.mask.form != Mask::Form::Lanes || repeats.mask.low > lanes || !repeats.has_no_gaps())
    return 0;
  const auto active = static_cast<std::uint32_t>(repeats.mask.low);
  const auto times = static_cast<std::uint8_t>(repeats.times);
  return times == 1 || (active == lanes && repeats.runs_on()) ? times * active : 0;
}

[[gnu::always_inline]] inline void issue_lanes(LaneKey key, Local dst, Local src0, Local src1,
                                               std::uint64_t scalar, const Repeats& repeats,
                                               Site site) {
  const std::uint32_t count = consecutive_lanes(key, repeats);
  issue(Lanewise{{&lanewise_unit, site}, dst, src0, src1, key, count, scalar, &repeats});
}

}  // namespace hostcore::detail
