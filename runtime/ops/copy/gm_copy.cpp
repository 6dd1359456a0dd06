#include <algorithm>
#include <cstring>

#include "hostcore/blocks.h"
#include "ops/copy/gm_access.h"
#include "ops/copy/gm_copy_general.h"

// One run between GM and UB, which is what most copies are, and where views and chains
// save their time. Anything else, faults included, goes the general way.
namespace hostcore {

namespace {

using detail::CopyForm;
using detail::GmCopy;

// Shorter stores may be flags for other cores.
constexpr std::uint64_t kLeastBytes = 96;
// Less is copied sooner than a view of it is kept true.
constexpr std::uint64_t kLeastViewedBytes = 1024;

// The length of a strided or padded copy that is really one run, or else 0.
std::uint64_t single_run(const Core& core, const GmCopy& copy) {
  const detail::Bursts& bursts = *copy.bursts;
  const bool is_padded = copy.form == CopyForm::Padded;
  const std::uint64_t bytes = std::uint64_t{bursts.length} * (is_padded ? 1 : kBlockBytes);
  if (bursts.count != 1 && (bursts.count > gm_copy::kMostBursts || bursts.src_gap != 0 ||
                            bursts.dst_gap != 0 || bytes % kBlockBytes != 0)) {
    return 0;
  }
  if (!is_padded) return bursts.count * bytes;
  if (!core.chip().has_data_copy_pad()) return 0;
  const detail::Padding& padding = *copy.padding;
  const bool pads =
      padding.left != 0 || padding.right != 0 || (padding.use_value && bytes % kBlockBytes != 0);
  return pads ? 0 : bursts.count * bytes;
}

template <bool kIsRagged = false>
[[gnu::always_inline]] inline bool is_plain(const GmCopy& copy, std::uint64_t bytes,
                                            std::uintptr_t detail::GmBounds::*limit,
                                            std::uint64_t least = kLeastBytes) {
  const GmRange* range = copy.global.range;
  const auto start = reinterpret_cast<std::uintptr_t>(copy.global.address);
  std::uintptr_t end = 0;
  return bytes >= least && ((kIsRagged ? 0 : bytes) | copy.local.offset) % kBlockBytes == 0 &&
         range != nullptr && start >= range->begin && !__builtin_add_overflow(start, bytes, &end) &&
         end <= range->*limit;
}

[[gnu::noinline]] void load_with_care(Core& core, const GmCopy& copy, std::uint64_t bytes) {
  LocalMemory& memory = core.memory;
  const GmRange& range = *copy.global.range;
  Buffer& buffer = *copy.local.buffer;
  if (buffer.memory != Memory::UB || !is_in_buffer(copy.local, bytes) ||
      buffer.address % kBlockBytes != 0) {
    return gm_copy::copy_in_general(copy);
  }
  if (range.is_large && bytes >= Lookahead::kLeastTileBytes)
    memory.lookahead.note_tile(range, copy.global.address, bytes);
  if (copy.local.offset == 0 && bytes >= kLeastViewedBytes && memory.may_view(range)) {
    return memory.set_view(buffer, copy.global.address, static_cast<std::uint32_t>(bytes));
  }
  std::memcpy(memory.overwrite(copy.local, bytes), copy.global.address, bytes);
}

[[gnu::always_inline]] inline void copy_run_in(Core& core, const GmCopy& copy,
                                               std::uint64_t bytes) {
  if (!is_plain(copy, bytes, &GmRange::read_end) || core.polls.may_be_polling()) [[unlikely]]
    return gm_copy::copy_in_general(copy);
  Buffer& buffer = *copy.local.buffer;
  if (bytes >= kLeastViewedBytes || copy.local.offset + bytes > buffer.writable ||
      !core.memory.chain.is_empty()) {
    return load_with_care(core, copy, bytes);
  }
  std::memcpy(buffer.storage + copy.local.offset, copy.global.address, bytes);
}

// A DataCopyPad that ends inside a block, whose rest the device fills with the first element.
void copy_ragged_run_in(Core& core, const GmCopy& copy, std::uint64_t bytes) {
  const Buffer& buffer = *copy.local.buffer;
  const std::uint64_t row_bytes = round_up(bytes, kBlockBytes);
  if (!is_plain<true>(copy, bytes, &GmRange::read_end) ||
      copy.local.offset + row_bytes > buffer.writable || core.polls.may_be_polling()) {
    return gm_copy::copy_in_general(copy);
  }
  std::uint8_t* row = core.memory.overwrite(copy.local, row_bytes);
  std::memcpy(row, copy.global.address, bytes);
  const std::uint64_t within_element = bytes_of(copy.type) - 1;
  for (std::uint64_t i = bytes; i < row_bytes; ++i) row[i] = row[i & within_element];
}

[[gnu::noinline]] void copy_bursts_in(Core& core, const GmCopy& copy) {
  const std::uint64_t bytes = single_run(core, copy);
  if (bytes % kBlockBytes != 0) return copy_ragged_run_in(core, copy, bytes);
  if (bytes != 0 && copy.padding != nullptr && copy.padding->use_value)
    core.registers.pad_value = copy.padding->value;
  copy_run_in(core, copy, bytes);
}

void copy_in(Core& core, const Instruction& instruction) {
  const auto& copy = static_cast<const GmCopy&>(instruction);
  gm_copy::heed_view_gate(core);
  if (copy.form != CopyForm::Counted) return copy_bursts_in(core, copy);
  copy_run_in(core, copy, copy.bytes);
}

[[gnu::noinline]] void store_with_care(Core& core, const GmCopy& copy, std::uint64_t bytes) {
  if (gm_copy::may_be_flag(copy, bytes)) return gm_copy::copy_out_general(copy);
  LocalMemory& memory = core.memory;
  const GmRange& range = *copy.global.range;
  if (bytes <= kMostFlagBytes) core.publish_flag(range);
  memory.fill_views_of(range, copy.global.address, bytes);
  const std::uint8_t* source = copy.local.buffer->read_base + copy.local.offset;
  const bool streams = is_streamed(range, bytes);
  if (streams) core.note_streaming();
  using enum simd::Ending;
  const Outlet outlet{copy.global.address, streams ? Stream : range.is_large ? FarCopy : Copy};
  if (memory.chain.send(source, bytes, outlet).is_sent) return;
  memory.chain.before_read(source, bytes);
  memory.lookahead.copy(copier_to(core, range, bytes), outlet.to, source, bytes);
}

template <bool kIsRagged = false>
[[gnu::always_inline]] inline void copy_run_out(Core& core, const GmCopy& copy,
                                                std::uint64_t bytes) {
  const Buffer& buffer = *copy.local.buffer;
  if (!is_plain<kIsRagged>(copy, bytes, &GmRange::write_end, 1) ||
      core.registers.atomic != Atomic::None || copy.local.offset + bytes > buffer.readable)
      [[unlikely]] {
    return gm_copy::copy_out_general(copy);
  }
  core.polls.note_store(copy.global.address, bytes);
  const GmRange& range = *copy.global.range;
  if (!core.memory.chain.is_empty() || range.streams || bytes < kLeastBytes ||
      bytes >= Lookahead::kLeastTileBytes || gm_copy::may_be_flag(copy, bytes) ||
      !core.memory.is_plainly_writable(range)) {
    return store_with_care(core, copy, bytes);
  }
  std::memcpy(copy.global.address, buffer.read_base + copy.local.offset, bytes);
}

[[gnu::noinline]] void copy_bursts_out(Core& core, const GmCopy& copy) {
  copy_run_out<true>(core, copy, single_run(core, copy));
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
