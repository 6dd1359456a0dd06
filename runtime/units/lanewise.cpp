#include "hostcore/detail/lanewise.h"

#include "hostcore/blocks.h"
#include "units/lanewise_general.h"
#include "units/schedule.h"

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

bool can_defer(const Lanewise& in, const simd::LaneLoop& loop, std::uint64_t dst_bytes) {
  return in.dst.buffer->may_defer && dst_bytes - 1 < in.dst.buffer->bytes && !loop.reads_dst &&
         loop.dst_bits >= 8;
}

void defer(Core& core, const Lanewise& in, const simd::LaneLoop& loop, std::uint64_t dst_bytes) {
  core.memory.deferred = {&loop,    in.dst.buffer, in.src0,
                          in.src1,  in.count,      static_cast<std::uint32_t>(dst_bytes),
                          in.scalar};
}

// The count form, wherever its sources need no preparing.
[[gnu::noinline]] void execute_dense(Core& core, const Lanewise& in, const simd::LaneLoop& loop) {
  if ((in.dst.offset | in.src0.offset | in.src1.offset) % kBlockBytes != 0)
    return lanewise::execute_general(core, in);
  const std::uint64_t dst_bytes = (std::uint64_t{in.count} * loop.dst_bits + 7) / 8;
  const std::uint64_t src_bytes = (std::uint64_t{in.count} * loop.src_bits + 7) / 8;
  Buffer& target = *in.dst.buffer;
  if (in.src0.offset + src_bytes > in.src0.buffer->readable ||
      in.src1.offset + src_bytes > in.src1.buffer->readable) {
    return lanewise::execute_general(core, in);
  }
  const auto is_apart = [&](const Local& source) {
    return source.buffer != &target || (source.offset == 0 && src_bytes == dst_bytes);
  };
  if (in.dst.offset == 0 && can_defer(in, loop, dst_bytes) && is_apart(in.src0) &&
      is_apart(in.src1)) {
    return defer(core, in, loop, dst_bytes);
  }
  std::uint8_t* dst = target.storage + in.dst.offset;
  const std::uint8_t* src0 = in.src0.buffer->read_base + in.src0.offset;
  const std::uint8_t* src1 = in.src1.buffer->read_base + in.src1.offset;
  if (in.dst.offset + dst_bytes > target.writable || clashes(dst, dst_bytes, src0, src_bytes) ||
      clashes(dst, dst_bytes, src1, src_bytes)) {
    return lanewise::execute_general(core, in);
  }
  core.memory.lookahead.run(loop, dst, src0, src1, in.count, in.scalar);
}

void execute(Core& core, const Instruction& instruction);

// The count that a repeat form comes to, if its lanes are consecutive; otherwise 0.
std::uint32_t equivalent_count(const Registers& registers, const Repeats& repeats,
                               std::uint32_t lanes) {
  const detail::Mask& mask = repeats.mask;
  if (repeats.dst.block != 1 || repeats.src0.block != 1 || repeats.src1.block != 1) return 0;
  const bool runs_on = repeats.dst.repeat == kBlocksPerRepeat &&
                       repeats.src0.repeat == kBlocksPerRepeat &&
                       repeats.src1.repeat == kBlocksPerRepeat;
  if (registers.counter_mode) {
    return runs_on ? static_cast<std::uint32_t>(
                         mask.form == detail::Mask::Form::Register ? registers.mask : mask.low)
                   : 0;
  }
  if (mask.form != detail::Mask::Form::Lanes || mask.low > lanes) return 0;
  const auto times = static_cast<std::uint32_t>(repeats.times & 0xFF);
  return times == 1 || (runs_on && mask.low == lanes) ? times * static_cast<std::uint32_t>(mask.low)
                                                      : 0;
}

[[gnu::noinline]] void execute_unusual(Core& core, const Lanewise& in, const simd::LaneLoop* loop) {
  if (loop == nullptr || core.observed()) return lanewise::execute_general(core, in);
  core.memory.run_deferred();
  if (in.repeats == nullptr) return execute(core, in);
  const std::uint32_t bits = loop->dst_bits;
  const std::uint32_t lanes = bits == 16 ? 128 : 64;
  const bool is_common_width = bits == loop->src_bits && (bits == 16 || bits == 32);
  const std::uint32_t count =
      is_common_width ? equivalent_count(core.registers, *in.repeats, lanes) : 0;
  if (static_cast<std::int32_t>(count) <= 0) return lanewise::execute_general(core, in);

  leave_mask(core.registers, &in.repeats->mask, lanes);
  const LaneMask mask = core.registers.mask;
  const bool counter_mode = core.registers.counter_mode;
  Lanewise counted = in;
  counted.count = count;
  counted.repeats = nullptr;
  execute(core, counted);
  core.registers.mask = mask;
  core.registers.counter_mode = counter_mode;
}

// The shortest way: the count form on operands of one width, each at the start of its buffer, so
// that they coincide or are apart. Anything else, faults included, goes on to the longer ones.
void execute(Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const Lanewise&>(instruction);
  const simd::LaneLoop* loop = core.direct_loops[in.key.index];
  if (loop == nullptr || in.repeats != nullptr || core.memory.deferred.loop != nullptr)
      [[unlikely]] {
    return execute_unusual(core, in, loop);
  }
  core.registers.mask = ~LaneMask{0};
  core.registers.counter_mode = false;
  const std::uint64_t bytes = (std::uint64_t{in.count} * loop->dst_bits + 7) / 8;
  if ((in.dst.offset | in.src0.offset | in.src1.offset | (loop->src_bits ^ loop->dst_bits)) != 0 ||
      bytes > in.src0.buffer->readable || bytes > in.src1.buffer->readable) [[unlikely]] {
    return execute_dense(core, in, *loop);
  }
  const Buffer& target = *in.dst.buffer;
  if (bytes > target.plainly_writable) [[unlikely]] {
    return can_defer(in, *loop, bytes) ? defer(core, in, *loop, bytes)
                                       : execute_dense(core, in, *loop);
  }
  core.memory.lookahead.run(*loop, target.storage, in.src0.buffer->read_base,
                            in.src1.buffer->read_base, in.count, in.scalar);
}

}  // namespace

const Unit detail::lanewise_unit{execute, lanewise::summarize, lanewise::trace, true};

}  // namespace hostcore
