#include <algorithm>
#include <cstring>
#include <utility>

#include "hostcore/blocks.h"
#include "ops/copy/gm_access.h"
#include "ops/copy/gm_copy_general.h"

// One run between GM and UB, which is what most copies are, and where fast mode
// saves its time. Anything else, faults included, goes the general way.
namespace hostcore {

namespace {

using detail::CopyForm;
using detail::GmCopy;

// Views and direct stores do not pay for less, and shorter stores may be flags for other cores.
constexpr std::uint64_t kLeastBytes = 96;

// The length of a strided or padded copy that is really one run, or else 0.
std::uint64_t single_run(const Core& core, const GmCopy& copy) {
  if (copy.bursts->count != 1) return 0;
  if (copy.form == CopyForm::Strided) return std::uint64_t{copy.bursts->length} * kBlockBytes;
  const detail::Padding& padding = *copy.padding;
  const bool is_plain = core.chip().has_data_copy_pad() && !padding.use_value &&
                        padding.left == 0 && padding.right == 0;
  return is_plain ? copy.bursts->length : 0;
}

template <bool kIsRagged = false>
[[gnu::always_inline]] inline bool is_plain(const GmCopy& copy, std::uint64_t bytes,
                                            std::uintptr_t GmRange::*limit) {
  const GmRange* range = copy.global.range;
  const auto start = reinterpret_cast<std::uintptr_t>(copy.global.address);
  std::uintptr_t end = 0;
  return bytes >= kLeastBytes && ((kIsRagged ? 0 : bytes) | copy.local.offset) % kBlockBytes == 0 &&
         range != nullptr && start >= range->begin && !__builtin_add_overflow(start, bytes, &end) &&
         end <= range->*limit;
}

[[gnu::always_inline]] inline void load(Core& core, const GmCopy& copy, std::uint64_t bytes) {
  Buffer& buffer = *copy.local.buffer;
  if (core.memory.allows_views() && copy.local.offset == 0 && bytes <= buffer.bytes &&
      buffer.memory == Memory::UB) {
    return core.memory.set_view(buffer, copy.global.address, static_cast<std::uint32_t>(bytes));
  }
  if (copy.local.offset + bytes > buffer.writable) [[unlikely]]
    return gm_copy::copy_in_general(copy);
  std::memcpy(buffer.storage + copy.local.offset, copy.global.address, bytes);
}

[[gnu::noinline]] void load_and_look_ahead(Core& core, const GmCopy& copy, std::uint64_t bytes) {
  if (bytes >= Lookahead::kLeastTileBytes)
    core.memory.lookahead.note_tile(*copy.global.range, copy.global.address, bytes);
  load(core, copy, bytes);
}

[[gnu::always_inline]] inline void copy_run_in(Core& core, const GmCopy& copy,
                                               std::uint64_t bytes) {
  if (!is_plain(copy, bytes, &GmRange::read_end) || core.memory.deferred.loop != nullptr ||
      core.polls.may_be_polling()) [[unlikely]] {
    return gm_copy::copy_in_general(copy);
  }
  if (copy.global.range->streams) return load_and_look_ahead(core, copy, bytes);
  load(core, copy, bytes);
}

// A DataCopyPad that ends inside a block, whose rest the device fills with the first element.
void copy_ragged_run_in(Core& core, const GmCopy& copy, std::uint64_t bytes) {
  const Buffer& buffer = *copy.local.buffer;
  const std::uint64_t row_bytes = round_up(bytes, kBlockBytes);
  if (!is_plain<true>(copy, bytes, &GmRange::read_end) ||
      copy.local.offset + row_bytes > buffer.writable || core.memory.deferred.loop != nullptr ||
      core.polls.may_be_polling()) {
    return gm_copy::copy_in_general(copy);
  }
  std::uint8_t* row = buffer.storage + copy.local.offset;
  std::memcpy(row, copy.global.address, bytes);
  const std::uint64_t within_element = bytes_of(copy.type) - 1;
  for (std::uint64_t i = bytes; i < row_bytes; ++i) row[i] = row[i & within_element];
}

[[gnu::noinline]] void copy_bursts_in(Core& core, const GmCopy& copy) {
  const std::uint64_t bytes = single_run(core, copy);
  if (bytes % kBlockBytes != 0) return copy_ragged_run_in(core, copy, bytes);
  copy_run_in(core, copy, bytes);
}

void copy_in(Core& core, const Instruction& instruction) {
  const auto& copy = static_cast<const GmCopy&>(instruction);
  if (copy.form != CopyForm::Counted) return copy_bursts_in(core, copy);
  copy_run_in(core, copy, copy.bytes);
}

// Streaming stores need whole cache lines, so the lanes at either end go the ordinary way.
[[gnu::noinline]] void stream_lanes(const simd::LaneLoop& loop, const Deferred& work,
                                    std::uint8_t* gm, const std::uint8_t* src0,
                                    const std::uint8_t* src1) {
  constexpr std::uint64_t kLineBytes = 64;
  const std::uint64_t head_bytes = -reinterpret_cast<std::uintptr_t>(gm) % kLineBytes;
  const std::uint64_t head = head_bytes * 8 / loop.dst_bits;
  if (head * loop.dst_bits != head_bytes * 8 || head * loop.src_bits % 8 != 0) {
    return loop.run(gm, src0, src1, work.count, work.scalar, false);
  }
  const auto run = [&](std::uint8_t* dst, std::uint64_t first, std::uint64_t end, bool stream) {
    const std::uint64_t skipped = first * loop.src_bits / 8;
    loop.run(dst, src0 + skipped, src1 + skipped, end - first, work.scalar, stream);
  };
  // By way of the stack, since a partial step reads its destination, and would wait for memory.
  const auto run_edge = [&](std::uint64_t first, std::uint64_t end) {
    if (first == end) return;
    std::uint8_t edge[simd::kLongestStep * sizeof(std::uint64_t)];
    run(edge, first, end, false);
    std::memcpy(gm + first * loop.dst_bits / 8, edge, (end - first) * loop.dst_bits / 8);
  };
  const std::uint64_t tail = head + round_down(work.count - head, simd::kLongestStep);
  run_edge(0, head);
  run(gm + head_bytes, head, tail, true);
  run_edge(tail, work.count);
}

// Runs the deferred instruction into GM. Its buffer then reads back from there. kRoutine says that
// there is no view to fill or to resize, and no streaming, so that the compiler drops those calls.
template <bool kRoutine>
[[gnu::noinline]] void run_into_gm(Core& core, const GmCopy& copy) {
  const Deferred& work = core.memory.deferred;
  if (gm_copy::may_be_flag(copy, work.bytes)) return gm_copy::copy_out_general(copy);
  const simd::LaneLoop& loop = *std::exchange(core.memory.deferred.loop, nullptr);
  std::uint8_t* gm = copy.global.address;
  if (!kRoutine) core.memory.fill_views_of(gm, work.bytes);
  const std::uint8_t* src0 = work.src0.buffer->read_base + work.src0.offset;
  const std::uint8_t* src1 = work.src1.buffer->read_base + work.src1.offset;
  if (kRoutine) {
    core.memory.move_view(*work.dst, gm);
  } else {
    core.memory.set_view(*work.dst, gm, work.bytes);
  }
  if (kRoutine || !copy.global.range->streams)
    return loop.run(gm, src0, src1, work.count, work.scalar, false);
  core.has_streamed = true;
  stream_lanes(loop, work, gm, src0, src1);
}

[[gnu::noinline]] void store_with_care(Core& core, const GmCopy& copy, std::uint64_t bytes) {
  if (gm_copy::may_be_flag(copy, bytes)) return gm_copy::copy_out_general(copy);
  core.memory.fill_views_of(copy.global.address, bytes);
  store_to_gm(core, *copy.global.range, copy.global.address,
              copy.local.buffer->read_base + copy.local.offset, bytes);
}

[[gnu::always_inline]] inline void copy_run_out(Core& core, const GmCopy& copy,
                                                std::uint64_t bytes) {
  if (!is_plain(copy, bytes, &GmRange::write_end) || core.registers.atomic != Atomic::None)
      [[unlikely]] {
    return gm_copy::copy_out_general(copy);
  }
  core.polls.note_store(copy.global.address, bytes);
  const Buffer& buffer = *copy.local.buffer;
  if (const Deferred& work = core.memory.deferred; work.loop != nullptr) {
    if (work.dst != &buffer || copy.local.offset != 0 || work.bytes != bytes)
      return gm_copy::copy_out_general(copy);
    const bool is_routine = buffer.view_bytes == bytes && !copy.global.range->streams &&
                            core.memory.is_unviewed(copy.global.address, bytes);
    return is_routine ? run_into_gm<true>(core, copy) : run_into_gm<false>(core, copy);
  }
  if (copy.local.offset + bytes > buffer.readable) [[unlikely]]
    return gm_copy::copy_out_general(copy);
  if (core.memory.allows_views() || copy.global.range->streams)
    return store_with_care(core, copy, bytes);
  std::memcpy(copy.global.address, buffer.read_base + copy.local.offset, bytes);
}

void copy_ragged_run_out(Core& core, const GmCopy& copy, std::uint64_t bytes) {
  core.memory.run_deferred();
  if (!is_plain<true>(copy, bytes, &GmRange::write_end) || core.registers.atomic != Atomic::None ||
      copy.local.offset + bytes > copy.local.buffer->readable) {
    return gm_copy::copy_out_general(copy);
  }
  core.polls.note_store(copy.global.address, bytes);
  store_with_care(core, copy, bytes);
}

[[gnu::noinline]] void copy_bursts_out(Core& core, const GmCopy& copy) {
  const std::uint64_t bytes = single_run(core, copy);
  if (bytes % kBlockBytes != 0) return copy_ragged_run_out(core, copy, bytes);
  copy_run_out(core, copy, bytes);
}

void copy_out(Core& core, const Instruction& instruction) {
  const auto& copy = static_cast<const GmCopy&>(instruction);
  if (copy.form != CopyForm::Counted) return copy_bursts_out(core, copy);
  copy_run_out(core, copy, copy.bytes);
}

}  // namespace

const Unit detail::copy_in_unit{entry<gm_copy::copy_in_general>, copy_in};
const Unit detail::copy_out_unit{entry<gm_copy::copy_out_general>, copy_out};

}  // namespace hostcore
