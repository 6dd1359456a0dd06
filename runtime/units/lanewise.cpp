#include "hostcore/detail/lanewise.h"

#include "hostcore/blocks.h"
#include "units/lanewise_general.h"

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

// The shortest way: the count form on operands of one width, each at the start of its buffer, so
// that they coincide or are apart. Anything else, faults included, goes on to the longer ones.
void execute(Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const Lanewise&>(instruction);
  const simd::LaneLoop* loop = core.direct_loops[in.key.index];
  if (loop == nullptr || in.repeats != nullptr || core.memory.deferred.loop != nullptr)
      [[unlikely]] {
    return lanewise::execute_general(core, in);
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
