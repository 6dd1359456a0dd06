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

// The count form, wherever its sources need no preparing.
[[gnu::noinline]] void execute_dense(Core& core, const Lanewise& in, const simd::LaneLoop& loop) {
  const std::uint64_t dst_bytes = (std::uint64_t{in.count} * loop.dst_bits + 7) / 8;
  const std::uint64_t src_bytes = (std::uint64_t{in.count} * loop.src_bits + 7) / 8;
  Buffer& target = *in.dst.buffer;
  if (in.src0.offset + src_bytes > in.src0.buffer->readable ||
      in.src1.offset + src_bytes > in.src1.buffer->readable) {
    return lanewise::execute_general(core, in);
  }
  if (target.may_defer && in.dst.offset == 0 && dst_bytes - 1 < target.bytes && !loop.reads_dst &&
      loop.dst_bits >= 8 &&
      (in.src0.buffer != &target || (in.src0.offset == 0 && dst_bytes == src_bytes)) &&
      (in.src1.buffer != &target || (in.src1.offset == 0 && dst_bytes == src_bytes))) {
    core.memory.deferred = {&loop,    &target,  in.src0,
                            in.src1,  in.count, static_cast<std::uint32_t>(dst_bytes),
                            in.scalar};
    return;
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

// The shortest way: the count form, with operands of one width that are in separate buffers or
// coincide. Anything else, faults included, goes on to the longer ones.
void execute(Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const Lanewise&>(instruction);
  const simd::LaneLoop* loop = core.direct_loops[in.key.index];
  if (loop == nullptr || in.repeats != nullptr || core.memory.deferred.loop != nullptr ||
      (in.dst.offset | in.src0.offset | in.src1.offset) % kBlockBytes != 0) [[unlikely]] {
    return lanewise::execute_general(core, in);
  }
  core.registers.mask = ~LaneMask{0};
  core.registers.counter_mode = false;
  const std::uint64_t bytes = (std::uint64_t{in.count} * loop->dst_bits + 7) / 8;
  const Buffer& target = *in.dst.buffer;
  const auto is_plain = [&](const Local& source) {
    return source.offset + bytes <= source.buffer->readable &&
           (source.buffer != &target || source.offset == in.dst.offset);
  };
  if (in.dst.offset + bytes > target.plainly_writable || loop->src_bits != loop->dst_bits ||
      !is_plain(in.src0) || !is_plain(in.src1)) [[unlikely]] {
    return execute_dense(core, in, *loop);
  }
  core.memory.lookahead.run(*loop, target.storage + in.dst.offset,
                            in.src0.buffer->read_base + in.src0.offset,
                            in.src1.buffer->read_base + in.src1.offset, in.count, in.scalar);
}

}  // namespace

const Unit detail::lanewise_unit{execute, lanewise::summarize, lanewise::trace, true};

}  // namespace hostcore
