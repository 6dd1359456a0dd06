#include "hostcore/detail/lanewise.h"

#include <array>

#include "hostcore/blocks.h"
#include "ops/call.h"
#include "ops/vector/deferral.h"
#include "ops/vector/lanewise_few.h"
#include "ops/vector/lanewise_general.h"
#include "ops/vector/lanewise_strided.h"

// The shortcuts for element-wise instructions on consecutive lanes, which most are.
namespace hostcore {
namespace {

using detail::Lanewise;

// Whether the two share bytes without coinciding.
bool clashes(const std::uint8_t* dst, std::uint64_t dst_bytes, const std::uint8_t* src,
             std::uint64_t src_bytes) {
  const auto apart = reinterpret_cast<std::uintptr_t>(dst) - reinterpret_cast<std::uintptr_t>(src);
  return apart + dst_bytes - 1 < dst_bytes + src_bytes - 1 &&
         (apart != 0 || dst_bytes != src_bytes);
}

// Whether a cast in place only ever writes over what it has already read.
bool trails(const std::uint8_t* dst, std::uint64_t dst_bytes, const std::uint8_t* src,
            std::uint64_t src_bytes, const simd::LaneLoop& loop) {
  return loop.sources == 1 && !loop.reads_dst && loop.dst_bits != loop.src_bits &&
         std::min(loop.dst_bits, loop.src_bits) >= 8 && dst <= src &&
         dst + dst_bytes <= src + src_bytes;
}

// Consecutive lanes of any widths and any number, wherever the sources need no preparing.
[[gnu::noinline]] void execute_dense(Core& core, const Lanewise& in, const simd::LaneLoop& loop) {
  const std::uint64_t dst_bytes = (std::uint64_t{in.count} * loop.dst_bits + 7) / 8;
  const std::uint64_t src_bytes = (std::uint64_t{in.count} * loop.src_bits + 7) / 8;
  const Buffer& target = *in.dst.buffer;
  std::uint8_t* dst = target.storage + in.dst.offset;
  // An instruction that has no source names dst in its place.
  const auto is_ready = [&](const Local& source) {
    const std::uint8_t* src = source.buffer->storage + source.offset;
    return loop.sources == 0 || (source.offset + src_bytes <= source.buffer->readable &&
                                 (!clashes(dst, dst_bytes, src, src_bytes) ||
                                  trails(dst, dst_bytes, src, src_bytes, loop)));
  };
  if ((in.dst.offset | in.src0.offset | in.src1.offset) % kBlockBytes != 0 || !is_ready(in.src0) ||
      !is_ready(in.src1)) {
    return run_lanewise(in);
  }
  const auto place_of = [&](const Local& source) {
    return loop.sources == 0 ? dst : source.buffer->read_base + source.offset;
  };
  const std::uint8_t* src0 = place_of(in.src0);
  const std::uint8_t* src1 = place_of(in.src1);
  const bool needs_claim = in.dst.offset + dst_bytes > target.writable;
  if (needs_claim &&
      (loop.reads_dst || loop.dst_bits < 8 || target.memory != Memory::UB || dst_bytes == 0 ||
       target.address % kBlockBytes != 0 || !is_in_buffer(in.dst, dst_bytes))) {
    return run_lanewise(in);
  }
  LocalMemory& memory = core.memory;
  if (in.count >= Chain::kLeastLanes && may_defer(memory, in, loop) &&
      (loop.dst_bits == loop.src_bits ||
       !clashes(dst, dst_bytes, storage_at(in.src0), src_bytes))) {
    // Claiming may end a view, whose GM still serves.
    const ChainEvent event = event_of(in, loop, in.count);
    const DeferredCall call = call_of(in, loop, in.count);
    const Given given = given_by(in);
    if (needs_claim) memory.claim(in.dst, dst_bytes);
    if (memory.add_to_chain(event, call, given)) return;
  } else if (needs_claim) {
    memory.claim(in.dst, dst_bytes);
  }
  if (loop.sources > 0) memory.chain.before_read(src0, src_bytes);
  if (loop.sources > 1) memory.chain.before_read(src1, src_bytes);
  loop.reads_dst || loop.dst_bits < 8 ? memory.chain.before_write(dst, dst_bytes)
                                      : memory.chain.before_overwrite(dst, dst_bytes);
  memory.lookahead.run(loop, dst, src0, src1, in.count, in.scalar);
}

[[gnu::noinline]] void execute_counting(Core& core, const Lanewise& in, const simd::LaneLoop& loop,
                                        std::uint32_t count) {
  Lanewise counted = in;
  counted.count = count;
  execute_dense(core, counted, loop);
}

[[gnu::noinline]] void execute_long(Core& core, const Lanewise& in, const simd::LaneLoop& loop,
                                    std::uint32_t count) {
  if (!join_again(core.memory, in, loop, count)) execute_counting(core, in, loop, count);
}

[[gnu::noinline]] void execute_few(Core& core, const Lanewise& in, const simd::LaneLoop& loop) {
  if (!run_few_lanes(core, in, loop)) execute_dense(core, in, loop);
}

// Slices of operands of one width.
[[gnu::noinline]] void execute_sliced(Core& core, const Lanewise& in, const simd::LaneLoop& loop) {
  const std::uint64_t bytes = in.count * loop.lane_bytes;
  if ((in.dst.offset | in.src0.offset | in.src1.offset) % kBlockBytes != 0 ||
      in.dst.offset + bytes > in.dst.buffer->writable) {
    return execute_dense(core, in, loop);
  }
  std::uint8_t* dst = in.dst.buffer->storage + in.dst.offset;
  const std::uint8_t* src0 = in.src0.buffer->read_base + in.src0.offset;
  if (in.src0.offset + bytes > in.src0.buffer->readable || clashes(dst, bytes, src0, bytes))
    return execute_dense(core, in, loop);
  const std::uint8_t* src1 = in.src1.buffer->read_base + in.src1.offset;
  if (in.src1.offset + bytes > in.src1.buffer->readable || clashes(dst, bytes, src1, bytes))
    return execute_dense(core, in, loop);
  core.memory.lookahead.run(loop, dst, src0, src1, in.count, in.scalar);
}

// The shortest way: operands of one width, each at the start of its buffer, so that they coincide
// or are apart. Anything else, faults included, goes on to the longer ones.
[[gnu::always_inline]] inline void execute_consecutive(Core& core, const Lanewise& in,
                                                       const simd::LaneLoop& loop) {
  if (in.count >= Chain::kLeastLanes && core.memory.defers())
    return execute_long(core, in, loop, in.count);
  if (in.count < kMostFewLanes) return execute_few(core, in, loop);
  if (!core.memory.chain.is_empty()) return execute_dense(core, in, loop);
  if ((in.dst.offset | in.src0.offset | in.src1.offset) != 0) return execute_sliced(core, in, loop);
  const std::uint64_t bytes = in.count * loop.lane_bytes;
  if (bytes > in.src0.buffer->readable || bytes > in.src1.buffer->readable) [[unlikely]]
    return execute_dense(core, in, loop);
  const Buffer& target = *in.dst.buffer;
  if (bytes > target.plainly_writable) [[unlikely]]
    return execute_sliced(core, in, loop);
  core.memory.lookahead.run(loop, target.storage, in.src0.buffer->read_base,
                            in.src1.buffer->read_base, in.count, in.scalar);
}

// A repeat form whose lanes may not be consecutive.
[[gnu::noinline]] void execute_masked(Core& core, const Lanewise& in, const simd::LaneLoop& loop) {
  const Repeats& repeats = *in.repeats;
  const std::uint32_t widest_bits = std::max(loop.dst_bits, loop.src_bits);
  if (widest_bits < 16 || std::min(loop.dst_bits, loop.src_bits) < 8) return run_lanewise(in);
  const std::uint32_t width = lanes_per_repeat(widest_bits);
  leave_mask(core.registers, &repeats.mask, width);
  const Schedule schedule = Schedule::of_repeats(core.registers, repeats.times, width);
  if (schedule.repeats == 0 || !is_prefix(schedule.last_mask)) return run_lanewise(in);
  const auto times = static_cast<std::uint32_t>(schedule.repeats);
  const std::uint32_t last_lanes = lane_span(schedule.last_mask);
  const auto runs_on = [&](Strides strides, std::uint32_t bits) {
    return strides.block == 1 && strides.repeat * kBlockBits == width * bits;
  };
  if (schedule.mask == first_lanes(width) && runs_on(repeats.dst, loop.dst_bits) &&
      (loop.sources < 1 || runs_on(repeats.src0, loop.src_bits)) &&
      (loop.sources < 2 || runs_on(repeats.src1, loop.src_bits))) {
    return execute_long(core, in, loop, (times - 1) * width + last_lanes);
  }
  if ((times > 1 && schedule.mask != schedule.last_mask) ||
      !run_strided_shortcut(core, in, loop, times, last_lanes))
    run_lanewise(in);
}

constexpr auto kFirstLanes = [] {
  std::array<LaneMask, 129> masks{};
  for (std::size_t count = 0; count < masks.size(); ++count) masks[count] = first_lanes(count);
  return masks;
}();

// Outside counter mode. Only a call whose repeats are not consecutive can have joined with strides.
[[gnu::noinline]] void execute_repeats(Core& core, const Lanewise& in, const simd::LaneLoop& loop) {
  const detail::Mask& mask = in.repeats->mask;
  const auto lanes = static_cast<std::uint8_t>(mask.low);
  if (mask.form != detail::Mask::Form::Lanes || mask.low != lanes ||
      !join_again<true>(core.memory, in, loop, lanes,
                        static_cast<std::uint8_t>(in.repeats->times))) {
    return execute_masked(core, in, loop);
  }
  core.registers.mask = kFirstLanes[lanes];
}

// In counter mode the mask is the count, whatever the number of repeats.
[[gnu::noinline]] void execute_counted(Core& core, const Lanewise& in, const simd::LaneLoop& loop) {
  const Repeats& repeats = *in.repeats;
  if (!repeats.has_no_gaps() || !repeats.runs_on() ||
      (loop.lane_bytes != 2 && loop.lane_bytes != 4)) {
    return execute_masked(core, in, loop);
  }
  if (repeats.mask.form != detail::Mask::Form::Register) core.registers.mask = repeats.mask.low;
  Lanewise counted = in;
  counted.count = static_cast<std::uint32_t>(core.registers.mask);
  execute_consecutive(core, counted, loop);
}

void execute(Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const Lanewise&>(instruction);
  const simd::LaneLoop* loop = core.direct_loops[in.key.index];
  if (loop == nullptr) [[unlikely]]
    return run_lanewise(in);
  if (in.repeats == nullptr) [[likely]] {
    core.registers.leave_count_mask();
  } else if (core.registers.counter_mode) {
    return execute_counted(core, in, *loop);
  } else if (in.count == 0) {
    return execute_repeats(core, in, *loop);
  } else {
    core.registers.mask = kFirstLanes[in.repeats->mask.low];
  }
  execute_consecutive(core, in, *loop);
}

}  // namespace

const Unit detail::lanewise_unit{entry<run_lanewise>, execute};

}  // namespace hostcore
