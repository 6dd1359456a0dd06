#include <bit>

#include "hostcore/detail/arithmetic.h"
#include "ops/vector/lane_call.h"
#include "simd/dispatch/lane_index.h"

namespace hostcore {
namespace {

using detail::Progression;

const Op kProgression({.name = "ArithProgression",
                       .types = kFloats | type_set(DType::Int16, DType::Int32)});

// The fixed length lets the compiler vectorise it. Integers are unsigned, so that they wrap.
template <int kLanes, class T>
void generate(std::uint8_t* to, T first, T step, std::int32_t start) {
  T values[kLanes];
  for (std::int32_t i = 0; i < kLanes; ++i) {
    using Wide = std::common_type_t<T, std::uint32_t>;
    values[i] = static_cast<T>(first + static_cast<Wide>(start + i) * step);
  }
  std::memcpy(to, values, sizeof(values));
}

void generate_repeat(const Core& core, const Progression& in, std::uint64_t repeat,
                     std::uint8_t* to) {
  const auto start = static_cast<std::int32_t>(repeat * lanes_per_repeat(bits_of(in.type)));
  const auto first = static_cast<std::uint32_t>(in.first);
  const auto step = static_cast<std::uint32_t>(in.step);
  if (in.type == DType::Int32) return generate<64>(to, first, step, start);
  if (in.type == DType::Int16) return generate<128, std::uint16_t>(to, first, step, start);
  if (in.type == DType::Float32) {
    generate<64>(to, std::bit_cast<float>(first), std::bit_cast<float>(step), start);
  } else {
    alignas(64) std::uint8_t wide[2 * kRepeatBytes];
    generate<128, float>(wide, Half::from_bits(first), Half::from_bits(step), start);
    find_lane_loop(core.isa(), {LaneOp::CastNone, DType::Float16, DType::Float32})
        ->run(to, wide, wide, 128, 0, false);
  }
  if (core.saturates()) {
    find_lane_loop(core.isa(), {LaneOp::Saturate, in.type, in.type})
        ->run(to, to, to, lanes_per_repeat(bits_of(in.type)), 0, false);
  }
}

void fill_with_progression(const Progression& in) {
  LaneCall call(kProgression, in.type, in, 0, in.api);
  if (call.is_empty()) return;
  const Schedule& schedule = call.active;
  const Operand& dst = call.result(in.dst);
  const auto work = [&] {
    const std::uint64_t direct = is_contiguous(dst) ? full_repeats(schedule) : 0;
    for (std::uint64_t repeat = 0; repeat < schedule.repeats; ++repeat) {
      alignas(64) std::uint8_t staged[kRepeatBytes];
      generate_repeat(call.core(), in, repeat,
                      repeat < direct ? dst.data + repeat * kRepeatBytes : staged);
      if (repeat >= direct) scatter_repeat(dst, staged, repeat, schedule.mask_of(repeat));
    }
  };
  call.run(schedule.repeats, work, [&](Tracer& tracer) {
    call.for_each_piece([&](std::uint64_t repeat, std::uint32_t first, std::uint32_t lanes) {
      tracer.write(Flow::Lanes, extent_of(dst, repeat, first, lanes), {});
    });
  });
}

}  // namespace

const Unit detail::progression_unit{entry<fill_with_progression>};

}  // namespace hostcore
