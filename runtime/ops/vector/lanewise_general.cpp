#include "ops/vector/lanewise_general.h"

#include "machine/guess.h"
#include "ops/registers/tensor_loops.h"
#include "ops/vector/lane_call.h"
#include "simd/dispatch/lane_index.h"

namespace hostcore {
namespace {

using detail::Lanewise;
using simd::LaneLoop;

const LaneLoop& loop_of(const Call& call, LaneKey key) {
  Core& core = call.core();
  if (const LaneLoop* loop = core.direct_loops[key.index]) return *loop;
  const LaneLoop* loop = find_lane_loop(core.isa(), key);
  if (core.chip().arch == Arch::Ascend950 &&
      (loop == nullptr || flushes_on_950(key) || registers::is_changed_by_control(core, key)))
    loop = registers::tensor_loop(core, key, call.site());
  if (loop != nullptr && core.chip().is_in(loop->archs)) return *loop;

  constexpr const char* kModes[] = {"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD"};
  std::string what =
      key.dst() == key.src() && key.op() > LaneOp::CastOdd
          ? message("{} for {}", call.api(), name_of(key.src()))
          : message("{} from {} to {}", call.api(), name_of(key.src()), name_of(key.dst()));
  if (key.op() <= LaneOp::CastOdd)
    what += message(" with CAST_{}", kModes[static_cast<int>(key.op())]);
  if (loop != nullptr) core.require(loop->archs, what.c_str(), call.site());
  call.refuse_type(what);
}

// An operation with fewer than two sources repeats an operand in their place.
struct LaneOperands {
  const Operand& dst;
  const Operand& src0;
  const Operand& src1;
};

// Whether the active lanes of every operand are consecutive bytes.
bool are_dense(const LaneOperands& operands, const Schedule& schedule) {
  const auto runs_on = [&](const Operand& operand) {
    return operand.block_stride == 1 &&
           (schedule.repeats == 1 ||
            operand.repeat_stride * kBlockBits == schedule.lanes * operand.lane_bits);
  };
  return is_prefix(schedule.last_mask) &&
         (schedule.repeats == 1 || schedule.mask == first_lanes(schedule.lanes)) &&
         runs_on(operands.dst) && runs_on(operands.src0) && runs_on(operands.src1);
}

// The loop, followed in saturation mode by the one that replaces inf and NaN.
struct SaturatingLoop {
  void operator()(std::uint8_t* dst, const std::uint8_t* src0, const std::uint8_t* src1,
                  std::uint64_t count) const {
    lookahead.run(loop, dst, src0, src1, count, scalar);
    if (saturate != nullptr) saturate->run(dst, dst, dst, count, 0, false);
  }

  const LaneLoop& loop;
  const LaneLoop* saturate;
  std::uint64_t scalar;
  Lookahead& lookahead;
};

// With `staged`, each repeat reads all of its sources before it writes.
void run_by_repeat(const LaneOperands& operands, const Schedule& schedule,
                   const SaturatingLoop& compute, bool staged) {
  alignas(64) std::uint8_t dense[3][kRepeatBytes] = {};
  const Operand& dst = operands.dst;
  for (std::uint64_t repeat = 0; repeat < schedule.repeats; ++repeat) {
    const LaneMask mask = schedule.mask_of(repeat);
    const std::uint32_t span = lane_span(mask);
    const auto start = [&](const Operand& operand) {
      return operand.data + repeat * operand.repeat_stride * kBlockBytes;
    };
    const auto source = [&](const Operand& operand, std::uint8_t* room) {
      if (operand.block_stride == 1) return start(operand);
      gather_repeat(room, operand, repeat, span);
      return room;
    };
    const std::uint8_t* first =
        compute.loop.sources > 0 ? source(operands.src0, dense[0]) : dense[0];
    const std::uint8_t* second = compute.loop.sources > 1 ? source(operands.src1, dense[1]) : first;
    if (!staged && dst.block_stride == 1 && is_prefix(mask)) {
      compute(start(dst), first, second, span);
      continue;
    }
    if (compute.loop.reads_dst) gather_repeat(dense[2], dst, repeat, span);
    compute(dense[2], first, second, span);
    scatter_repeat(dst, dense[2], repeat, mask);
  }
}

void trace_lanes(Tracer& tracer, const LaneOperands& operands, const LaneLoop& loop,
                 std::uint64_t repeat, std::uint32_t first, std::uint64_t count) {
  const Extent dst = extent_of(operands.dst, repeat, first, count);
  const Extent src0 = extent_of(operands.src0, repeat, first, count);
  const Extent src1 = extent_of(operands.src1, repeat, first, count);
  if (loop.sources == 0) return tracer.write(Flow::Lanes, dst, {});
  if (loop.reads_dst) return tracer.write(Flow::Lanes, dst, {src0, src1, dst});
  if (loop.sources == 1) return tracer.write(Flow::Lanes, dst, {src0});
  tracer.write(Flow::Lanes, dst, {src0, src1});
}

// Kernels clear a fresh tensor by multiplying it by 0, or by taking it from itself. That works for
// integers, but not for floats, which may be NaN.
void note_constants(AccessPlan& plan, const Lanewise& in) {
  plan.is_arithmetic = true;
  plan.rounds_ties_away = in.key.op() == LaneOp::CastRound;
  plan.scalar = in.scalar;
  plan.has_zero_factor = in.key.op() == LaneOp::Muls && in.scalar == 0;
  const bool minus_itself = in.key.op() == LaneOp::Sub && in.repeats == nullptr &&
                            address_of(in.src0) == address_of(in.src1);
  plan.gives_constant = (plan.has_zero_factor || minus_itself) && !is_float(plan.type);
}

std::uint32_t widest_bits_of(LaneKey key) {
  return std::max(bits_of(key.dst()), bits_of(key.src()));
}

// At most kMaskLanes of each repeat.
void run_masked(const Lanewise& in) {
  const LaneKey key = in.key;
  LaneCall call(info_of(key.op()), key.dst(), in, widest_bits_of(key));
  if (call.is_ignored()) return;
  const LaneLoop& loop = loop_of(call, key);
  if (call.is_empty()) return;
  call.plan().source_type = key.src();
  call.plan().is_count_form = in.repeats == nullptr;
  if (call.is_checked()) note_constants(call.plan(), in);
  Operand& dst = call.result(in.dst);
  const Operand& src0 = loop.sources > 0 ? call.source(dst, in.src0, &Repeats::src0,
                                                       loop.sources == 1 ? "src" : "src0")
                                         : dst;
  const Operand& src1 = loop.sources > 1 ? call.source(dst, in.src1, &Repeats::src1, "src1") : src0;
  const LaneOperands operands{dst, src0, src1};

  const Schedule& schedule = call.active;
  const bool is_dense = are_dense(operands, schedule);
  const std::uint64_t count =
      (schedule.repeats - 1) * schedule.lanes + lane_span(schedule.last_mask);
  const bool staged = is_shifted(dst, src0) || is_shifted(dst, src1);
  call.plan().is_dense = is_dense;
  if (loop.reads_dst) {
    dst.use = Use::Update;
  } else if (is_dense && !staged && loop.dst_bits >= 8) {
    dst.use = Use::Overwrite;
  }
  const auto work = [&] {
    Core& core = call.core();
    const LaneLoop* saturate =
        core.saturates() && loop.can_overflow
            ? find_lane_loop(core.isa(), {LaneOp::Saturate, key.dst(), key.dst()})
            : nullptr;
    const SaturatingLoop compute{loop, saturate, in.scalar, core.memory.lookahead};
    if (is_dense && !staged) return compute(dst.data, src0.data, src1.data, count);
    run_by_repeat(operands, schedule, compute, staged);
  };
  const std::uint64_t whole_repeats =
      divide_up(schedule.repeats * schedule.lanes * widest_bits_of(key), kRepeatBits);
  call.run(whole_repeats, work, [&](Tracer& tracer) {
    if (is_dense) return trace_lanes(tracer, operands, loop, 0, 0, count);
    std::uint32_t piece = schedule.lanes;
    for (const Operand& operand : call.plan().operands()) {
      if (operand.block_stride != 1) piece = std::min(piece, walk_of(operand).lanes_per_block());
    }
    call.for_each_piece(piece, [&](std::uint64_t repeat, std::uint32_t first, std::uint32_t lanes) {
      trace_lanes(tracer, operands, loop, repeat, first, lanes);
    });
  });
}

// On the 950 a repeat of 8-bit lanes has 256. The first halves of all repeats run as one
// instruction, and the second halves as another.
void run_in_parts(const Lanewise& in) {
  const LaneKey key = in.key;
  const Call call(info_of(key.op()), key.dst(), in);
  if (call.is_ignored()) return;
  Registers& registers = call.core().registers;
  const Repeats& given = *in.repeats;
  // The register has 128 bits, and no source says how they would govern more lanes.
  if (!registers.counter_mode && given.mask.form == detail::Mask::Form::Register) {
    call.refuse_type(message("{} for {} under the mask register; give it a mask of its own",
                             call.api(), name_of(key.src())));
  }
  const bool has_bits = !registers.counter_mode && given.mask.form == detail::Mask::Form::Bits;
  if (has_bits) rests_on_guess(in.site, "a mask of bits has a bit for each lane of a long repeat");
  const std::uint32_t lanes = kRepeatBits / widest_bits_of(key);
  leave_mask(registers, &given.mask, kMaskLanes);
  const LaneMask left_in_register = registers.mask;
  const std::uint64_t count =
      registers.counter_mode ? static_cast<std::uint32_t>(registers.mask) : given.mask.low;
  const std::uint64_t full = registers.counter_mode ? count / lanes : 0;
  const std::uint64_t rest = count - full * lanes;
  for (std::uint32_t first = 0; first < lanes; first += kMaskLanes) {
    const auto moved = [&](Local tensor, Strides strides, DType type) {
      return tensor +
             static_cast<std::uint32_t>(Walk{strides, bits_of(type)}.lane_offset(0, first));
    };
    const std::uint64_t in_part =
        full * kMaskLanes +
        std::min<std::uint64_t>(rest - std::min<std::uint64_t>(rest, first), kMaskLanes);
    Repeats repeats = given;
    if (has_bits) {
      repeats.mask = given.mask.words + first / 64;
      if (repeats.mask.low == 0 && repeats.mask.high() == 0) continue;
    } else {
      if (first != 0 && in_part == 0) break;
      // The first part gets the kernel's own mask, so that a mistake in it is reported.
      repeats.mask = first == 0 && !registers.counter_mode ? count : in_part;
    }
    Lanewise part = in;
    part.dst = moved(in.dst, given.dst, key.dst());
    part.src0 = moved(in.src0, given.src0, key.src());
    part.src1 = moved(in.src1, given.src1, key.src());
    part.repeats = &repeats;
    run_masked(part);
  }
  registers.mask = left_in_register;
}

}  // namespace

void run_lanewise(const Lanewise& in) {
  const bool has_long_repeats = in.repeats != nullptr && widest_bits_of(in.key) < 16 &&
                                Core::current(in.site).chip().arch == Arch::Ascend950;
  has_long_repeats ? run_in_parts(in) : run_masked(in);
}

}  // namespace hostcore
