#include <algorithm>
#include <cstring>
#include <utility>

#include "hostcore/blocks.h"
#include "units/gm_access.h"
#include "units/gm_copy_general.h"

// One run of whole blocks between GM and UB, which is what most copies are, and where fast mode
// saves its time. Anything else, faults included, goes the general way.
namespace hostcore {
namespace {

using detail::CopyForm;
using detail::GmCopy;

// Views and direct stores do not pay for less, and shorter stores may be flags for other cores.
constexpr std::uint64_t kLeastBytes = 96;

// The copy's length if it is one run of whole blocks that lies in its GM buffer, or else 0.
[[gnu::always_inline]] inline std::uint64_t plain_bytes(const Core& core, const GmCopy& copy,
                                                        std::uintptr_t GmRange::*limit) {
  std::uint64_t bytes = copy.bytes;
  if (copy.form != CopyForm::Counted) {
    if (copy.bursts->count != 1) return 0;
    bytes = copy.bursts->length;
    if (copy.form == CopyForm::Strided) {
      bytes *= kBlockBytes;
    } else if (!core.chip().has_data_copy_pad() ||
               (copy.padding != nullptr &&
                (copy.padding->use_value || copy.padding->left != 0 || copy.padding->right != 0))) {
      return 0;
    }
  }
  const GmRange* range = copy.global.range;
  const auto start = reinterpret_cast<std::uintptr_t>(copy.global.address);
  if (range == nullptr || (bytes | copy.local.offset) % kBlockBytes != 0 || start < range->begin ||
      start > range->*limit || bytes > range->*limit - start) {
    return 0;
  }
  return bytes;
}

void copy_in(Core& core, const Instruction& instruction) {
  const auto& copy = static_cast<const GmCopy&>(instruction);
  const std::uint64_t bytes = plain_bytes(core, copy, &GmRange::read_end);
  if (bytes < kLeastBytes || core.memory.deferred.loop != nullptr) [[unlikely]] {
    return gm_copy::copy_in_general(core, copy);
  }
  if (core.may_be_polling()) [[unlikely]] {
    if (bytes <= gm_copy::kMostPolledBytes) return gm_copy::copy_in_general(core, copy);
    core.note_progress();
  }
  Buffer& buffer = *copy.local.buffer;
  if (core.memory.allows_views() && copy.local.offset == 0 && bytes <= buffer.bytes &&
      buffer.memory == Memory::UB) {
    return core.memory.set_view(buffer, copy.global.address, static_cast<std::uint32_t>(bytes));
  }
  if (copy.local.offset + bytes > buffer.writable) [[unlikely]] {
    return gm_copy::copy_in_general(core, copy);
  }
  std::memcpy(buffer.storage + copy.local.offset, copy.global.address, bytes);
}

// Runs the deferred instruction into GM. Its buffer then reads back from there.
void run_into_gm(Core& core, const GmRange& range, std::uint8_t* gm) {
  const Deferred& work = core.memory.deferred;
  const simd::LaneLoop& loop = *std::exchange(core.memory.deferred.loop, nullptr);
  core.memory.fill_views_of(gm, work.bytes);
  const std::uint8_t* src0 = work.src0.buffer->read_base + work.src0.offset;
  const std::uint8_t* src1 = work.src1.buffer->read_base + work.src1.offset;
  core.memory.set_view(*work.dst, gm, work.bytes);

  constexpr std::uint64_t kLineBytes = 64;
  const std::uint64_t head_bytes = -reinterpret_cast<std::uintptr_t>(gm) % kLineBytes;
  const std::uint64_t head = head_bytes * 8 / loop.dst_bits;
  const bool stream =
      range.streams && head * loop.dst_bits == head_bytes * 8 && head * loop.src_bits % 8 == 0;
  if (!stream) return loop.run(gm, src0, src1, work.count, work.scalar, false);
  core.has_streamed = true;
  if (head != 0) loop.run(gm, src0, src1, head, work.scalar, false);
  const std::uint64_t skipped = head * loop.src_bits / 8;
  loop.run(gm + head_bytes, src0 + skipped, src1 + skipped, work.count - head, work.scalar, true);
}

void copy_out(Core& core, const Instruction& instruction) {
  const auto& copy = static_cast<const GmCopy&>(instruction);
  const std::uint64_t bytes = plain_bytes(core, copy, &GmRange::write_end);
  if (bytes < kLeastBytes || core.registers.atomic != Atomic::None) [[unlikely]] {
    return gm_copy::copy_out_general(core, copy);
  }
  core.note_progress();
  const Buffer& buffer = *copy.local.buffer;
  const GmRange& range = *copy.global.range;
  if (const Deferred& work = core.memory.deferred; work.loop != nullptr) {
    if (work.dst != &buffer || copy.local.offset != 0 || work.bytes != bytes) {
      return gm_copy::copy_out_general(core, copy);
    }
    return run_into_gm(core, range, copy.global.address);
  }
  if (copy.local.offset + bytes > buffer.readable) [[unlikely]] {
    return gm_copy::copy_out_general(core, copy);
  }
  core.memory.fill_views_of(copy.global.address, bytes);
  const std::uint8_t* source = buffer.read_base + copy.local.offset;
  if (range.streams) return store_to_gm(core, range, copy.global.address, source, bytes);
  std::memcpy(copy.global.address, source, bytes);
}

}  // namespace

const Unit detail::copy_in_unit{copy_in, gm_copy::summarize, gm_copy::trace_in, true};
const Unit detail::copy_out_unit{copy_out, gm_copy::summarize, gm_copy::trace_out, true};

}  // namespace hostcore
