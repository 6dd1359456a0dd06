#include <algorithm>

#include "ops/registers/function.h"
#include "simd/dispatch/lane_index.h"

// Cast between registers. The paired lanes are gathered, converted densely, and dealt out again.
namespace hostcore {

using namespace registers;

namespace {

using detail::RegisterCast;

// Where the values that take part lie in one of the two registers: lanes `first`, `first + ratio`
// and so on. A lane of a 4-bit type is a byte that holds two values.
struct CastLanes {
  const RegisterRef& ref;
  std::uint32_t ratio;
  std::uint32_t first;
  std::uint32_t values_per_lane = bits_of(ref.type) == 4 ? 2 : 1;

  // The first mask bit of a value's lane.
  std::uint32_t bit(std::uint32_t value) const {
    return (value / values_per_lane * ratio + first) * step_of(ref);
  }

  template <class Visit>
  void for_each_lane(Visit visit) const {
    const std::uint32_t count = count_of(ref);
    with_width(ref.lane_bytes, [&]<class T>(T type) {
      for (std::uint32_t dense = 0, lane = first; lane < count; ++dense, lane += ratio)
        visit(type, dense, lane);
    });
  }
};

const simd::LaneLoop* find_loop(const Core& core, Rounding rounding, DType to, DType from) {
  const VectorState* state = core.attachments.find<VectorState>();
  if (rounding == Rounding::Hybrid || (state != nullptr && state->control.changes_cast_to(to)))
    return nullptr;
  // That loop is the dequantising Cast, which multiplies by a scale.
  if (to == DType::Float16 && from == DType::Int32) return nullptr;
  const auto with = [&](Rounding mode) {
    return find_lane_loop(core.isa(), {static_cast<LaneOp>(mode), to, from});
  };
  if (rounding > Rounding::Even) return with(rounding);
  return with(Rounding::Even) != nullptr ? with(Rounding::Even) : with(Rounding::None);
}

Rounding rounding_of(std::uint8_t mode, const RegisterRef& dst) {
  if (mode == RegisterCast::kAnyRounding) return Rounding::None;
  if (mode > static_cast<int>(Rounding::Odd) && dst.type != DType::HiFloat8)
    raise(FaultId::Unsupported, dst.site, "CAST_HYBRID is only for a Cast to hifloat8_t");
  return static_cast<Rounding>(mode);
}

bool cast_saturates(Core& core, RegisterCast::Overflow overflow, DType to) {
  if (to == DType::Float32) return false;
  const Control& control = core.attachments.get<VectorState>().control;
  // A trait can make integers wrap only once the kernel has cleared bit 60.
  if (is_integer(to) && (control.bits & Control::kIsGlobal) != 0) return true;
  if (control.overrides_casts()) return core.saturates();
  if (overflow != RegisterCast::Overflow::AsTensorCast)
    return overflow == RegisterCast::Overflow::Saturates;
  return is_integer(to) || core.saturates();
}

}  // namespace

void registers::convert_on(Core& core, std::uint8_t* out, const std::uint8_t* in, std::size_t count,
                           DType from, DType to, Rounding rounding, bool saturates, Site site) {
  const bool is_changed = core.attachments.get<VectorState>().control.changes_cast_to(to);
  const bool wraps = is_changed && is_integer(to);
  if (wraps) rests_on_guess(site, "with bit 59 of CTRL set, a Cast to an integer wraps");
  if (rounding == Rounding::Hybrid)
    rests_on_guess(site, "CAST_HYBRID rounds as the paper on hifloat8 describes");
  convert_lanes(out, in, count, from, to, rounding, saturates && !wraps, is_changed);
}

void detail::cast_register(const RegisterRef& dst, const RegisterRef& src, const ByteMask& mask,
                           RegisterCast how) {
  Core& core = begin_instruction("Cast", dst);
  for (const RegisterRef* ref : {&dst, &src}) {
    if (ref->type == DType::Opaque || ref->type == DType::Float64) refuse_type("Cast", *ref);
  }
  const Rounding rounding = rounding_of(how.rounding, dst);
  const RegisterRef& wide = count_of(dst) <= count_of(src) ? dst : src;
  const std::uint32_t values = count_of(wide);
  const auto place = [&](const RegisterRef& ref) -> CastLanes {
    const bool is_packed = bits_of(ref.type) == 4;
    if (is_packed && values != kRegisterBytes / 2) refuse_unlike("Cast", dst, src);
    const std::uint32_t ratio = is_packed ? 4 : count_of(ref) / values;
    const std::uint32_t first = ratio == 1 ? 0 : std::max<int>(how.position, 0);
    if (first >= ratio) {
      raise(FaultId::ParameterRange, dst.site,
            message("Cast's RegLayout picks narrow lane {} of {}", first, ratio));
    }
    return {ref, ratio, first};
  };
  const CastLanes from = place(src);
  const CastLanes to = place(dst);
  if (to.ratio > 1 && !how.merges) {
    rests_on_guess(dst.site, "a narrowing register Cast zeroes the lanes between its results");
    register_shortcuts.casts[1] = register_shortcuts.casts[0];
  }

  alignas(32) std::uint8_t before[kPairBytes];
  const std::uint8_t* in = from.ratio == 1 ? data_of(src) : before;
  if (from.ratio != 1) {
    from.for_each_lane([&]<class T>(T, std::uint32_t dense, std::uint32_t lane) {
      reinterpret_cast<T*>(before)[dense] = lanes_of<T>(src)[lane];
    });
  }
  alignas(32) std::uint8_t after[kPairBytes];
  const bool saturates = cast_saturates(core, how.overflow, dst.type);
  // The loops saturate integers, and let floats overflow.
  const simd::LaneLoop* loop = find_loop(core, rounding, dst.type, src.type);
  if (loop != nullptr && (saturates || !is_integer(dst.type))) {
    loop->run(after, in, in, values, 0, false);
    if (saturates && !is_integer(dst.type)) {
      find_lane_loop(core.isa(), {LaneOp::Saturate, dst.type, dst.type})
          ->run(after, after, after, values, 0, false);
    }
  } else {
    convert_on(core, after, in, values, src.type, dst.type, rounding, saturates, dst.site);
  }

  alignas(32) std::uint8_t result[kPairBytes];
  if (to.ratio != 1) {
    std::memset(result, 0, size_of(dst));
    to.for_each_lane([&]<class T>(T, std::uint32_t dense, std::uint32_t lane) {
      reinterpret_cast<T*>(result)[lane] = reinterpret_cast<const T*>(after)[dense];
    });
  }
  const std::uint8_t* out = to.ratio == 1 ? after : result;
  const bool has_undefined = !is_empty(src.header->undefined);
  if (has_every_lane(mask, step_of(wide)) && !how.merges && !has_undefined) {
    std::memcpy(data_of(dst), out, size_of(dst));
    dst.header->undefined = {};
    return;
  }
  ByteMask active;
  ByteMask undefined;
  for (std::uint32_t i = 0; i < values; ++i) {
    if (!bit_of(mask, i * step_of(wide))) continue;
    set_bits(active, to.bit(i), step_of(dst), true);
    set_bits(undefined, to.bit(i), step_of(dst), bit_of(src.header->undefined, from.bit(i)));
  }
  blend(dst, out, undefined, active, how.merges);
}

}  // namespace hostcore
