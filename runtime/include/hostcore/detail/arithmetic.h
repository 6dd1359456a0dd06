#pragma once

#include "hostcore/detail/lanewise.h"

// Element-wise work that needs more than a row of the lane table.
namespace hostcore::detail {

// Copy's repeat form. In counter mode its mask counts the elements of each repeat.
HOSTCORE_API void copy_repeats(DType type, Local dst, Local src, const Repeats& repeats, Site site);

// A fault unless the distance is from 0 to the type's width.
HOSTCORE_API std::uint64_t shift_distance(LaneOp op, DType type, std::int64_t distance, Site site);

// Converts one value as the Cast instruction does.
HOSTCORE_API std::uint64_t cast_scalar(LaneKey key, std::uint64_t bits, Site site);

// SetDeqScale(half), and the bits of the float that it last set.
HOSTCORE_API void set_deq_scale(float scale, Site site);
HOSTCORE_API std::uint64_t deq_scale(Site site);

// Lane i, counted through all repeats, is first + i x step.
struct Progression : Instruction {
  const char* api;
  Local dst;
  DType type;
  std::uint64_t first;
  std::uint64_t step;
  std::uint32_t count;
  const Repeats* repeats;  // null for the count form
};
HOSTCORE_API extern const Unit progression_unit;

struct Quantizer {
  float scale = 1;
  std::int16_t offset = 0;
  bool is_signed = true;
};
inline constexpr int kQuantizers = 16;

// Sets CastDeq's one quantizer, or with `per_lane` its table of kQuantizers.
HOSTCORE_API void set_quantizers(const Quantizer* quantizers, bool per_lane, Site site);

// CastDeq: each block of int16 becomes half a block of bytes.
struct Quantize : Instruction {
  Local dst;
  Local src;
  DType dst_type;
  DType src_type;
  bool per_lane;
  bool to_upper_half;
  std::uint32_t count;
  const Repeats* repeats;  // null for the count form
};
HOSTCORE_API extern const Unit quantize_unit;

// An element-wise high-level call. `scratch` is null when the kernel gave none.
HOSTCORE_API void issue_math(LaneKey key, Local dst, Local src0, Local src1, std::uint64_t scalar,
                             const Local* scratch, std::uint32_t count, Site site);

// Tells the checker that the device has left anything in these bytes, unless `kept` shares any.
HOSTCORE_API void spoil_unless_shared(Local tensor, std::uint64_t bytes, Local kept, Site site);

}  // namespace hostcore::detail
