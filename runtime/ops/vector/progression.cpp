#include <bit>

#include "hostcore/detail/arithmetic.h"
#include "ops/vector/vector_form.h"
#include "simd/dispatch/lane_index.h"

namespace hostcore {
namespace {

using detail::Progression;

VectorForm form_of(const Core& core, const Progression& in) {
  return {core, in.repeats, in.count, bits_of(in.type) == 16 ? 16U : 32U};
}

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

void execute(Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const Progression&>(instruction);
  if (in.type != DType::Float16 && in.type != DType::Float32 && in.type != DType::Int16 &&
      in.type != DType::Int32) {
    refuse_type(core, message("{} for {}", in.api, name_of(in.type)), in.site);
  }
  const VectorForm form = form_of(core, in);
  form.check_count(in.api, in.site);
  const Placed placed = form.place(in.dst, &Repeats::dst);
  LocalMemory::check(in.dst, placed.reach, Memory::UB, {in.api, "dst", in.site});
  std::uint8_t* dst = core.memory.modify(in.dst, placed.reach);
  const std::uint64_t direct = is_contiguous(placed) ? form.full_repeats() : 0;
  for (std::uint64_t repeat = 0; repeat < form.schedule.repeats; ++repeat) {
    alignas(64) std::uint8_t staged[kRepeatBytes];
    generate_repeat(core, in, repeat, repeat < direct ? dst + repeat * kRepeatBytes : staged);
    if (repeat >= direct)
      scatter_repeat(dst, staged, placed.walk, repeat, form.schedule.mask_of(repeat));
  }
  form.leave_mask_in(core);
}

Summary summarize(const Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const Progression&>(instruction);
  const VectorForm form = form_of(core, in);
  return {.name = in.api,
          .pipe = Pipe::V,
          .type = in.type,
          .source_type = in.type,
          .repeats = form.schedule.repeats,
          .operands = {summary_of(form.place(in.dst, &Repeats::dst))}};
}

void trace(Core& core, const Instruction& instruction, Tracer& tracer) {
  const auto& in = static_cast<const Progression&>(instruction);
  const VectorForm form = form_of(core, in);
  const Placed dst = form.place(in.dst, &Repeats::dst);
  form.for_each_piece([&](std::uint64_t repeat, std::uint32_t first, std::uint32_t lanes) {
    tracer.write(Flow::Lanes, extent_of(dst, repeat, first, lanes), {});
  });
}

}  // namespace

const Unit detail::progression_unit{execute, summarize, trace, true};

}  // namespace hostcore
