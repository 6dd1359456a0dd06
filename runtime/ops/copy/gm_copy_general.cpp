#include "ops/copy/gm_copy_general.h"

#include <cstring>
#include <utility>

#include "base/raise.h"
#include "hostcore/blocks.h"
#include "hostcore/detail/shaped_copy.h"
#include "machine/guess.h"
#include "ops/copy/gm_access.h"

namespace hostcore::gm_copy {
namespace {

using detail::CopyForm;
using detail::GmCopy;

constexpr std::uint32_t kMostPaddedBytes = 2097151;

const Op kDataCopy({.name = "DataCopy", .pipe = Pipe::MTE2});
const Op kDataCopyPad({.name = "DataCopyPad",
                       .pipe = Pipe::MTE2,
                       .types = Types().without(arch_set(Arch::Ascend310P, Arch::Ascend910A))});
const Op kCompact({.name = "DataCopyPad in Compact mode",
                   .pipe = Pipe::MTE2,
                   .types = on_950_only()});

// A copy in bytes. A burst's row in local memory is: left padding, data, the rest of its last
// block. In Compact mode the rows are only data, with no gaps, and a tail fills the last block of
// all.
struct Transfer {
  explicit Transfer(const GmCopy& copy)
      : inward(is_inward(copy)),
        is_compact(copy.unit == &detail::compact_in_unit || copy.unit == &detail::compact_out_unit),
        gm{copy.global.address, round_down(copy.bytes, kBlockBytes)} {
    row = local_pitch = gm.pitch = gm.bytes;
    if (copy.form == CopyForm::Counted) return;
    const detail::Bursts& bursts = *copy.bursts;
    const std::uint64_t gm_unit = copy.form == CopyForm::Padded ? 1 : kBlockBytes;
    gm.count = bursts.length == 0 ? 0 : bursts.count;
    gm.bytes = bursts.length * gm_unit;
    gm.pitch = gm.bytes + (inward ? bursts.src_gap : bursts.dst_gap) * gm_unit;
    if (is_compact) {
      row = local_pitch = gm.bytes;
      if (inward) tail = round_up(gm.count * row, kBlockBytes) - gm.count * row;
      return;
    }
    if (copy.padding != nullptr) {
      left = copy.padding->left * element_bytes(copy);
      right = copy.padding->right * element_bytes(copy);
    }
    row = round_up(left + gm.bytes + right, kBlockBytes);
    local_pitch = row + std::uint64_t{inward ? bursts.dst_gap : bursts.src_gap} * kBlockBytes;
  }

  static std::uint64_t element_bytes(const GmCopy& copy) { return bytes_of(copy.type); }
  std::uint64_t local_reach() const {
    return gm.count == 0 ? 0 : (gm.count - 1) * local_pitch + row + tail;
  }
  bool is_padded() const { return left + right != 0; }

  bool inward;
  bool is_compact;
  GmSpan gm;
  std::uint64_t row = 0;
  std::uint64_t local_pitch = 0;
  std::uint64_t left = 0;
  std::uint64_t right = 0;
  std::uint64_t tail = 0;
};

void check_lengths(const Call& call, const GmCopy& copy) {
  if (copy.form == CopyForm::Counted) return check_whole_blocks(call, copy.bytes);
  const std::uint32_t length = copy.bursts->length;
  const std::uint32_t most = copy.form == CopyForm::Padded ? kMostPaddedBytes : UINT16_MAX;
  if (length > most) {
    call.complain(
        FaultId::ParameterRange, Severity::Error, "length",
        {message("{}'s blockLen is {}, but can be at most {}", call.api(), length, most)});
  }
  const std::uint64_t element = bytes_of(copy.type);
  if (copy.form != CopyForm::Padded || length % element == 0) return;
  call.complain(
      FaultId::CopyLength, Severity::Error, "length",
      {message("DataCopyPad's blockLen is {}, which is not whole elements of {}", length,
               name_of(copy.type)),
       message("blockLen counts bytes; for {} elements pass {}", length, length * element)});
}

void note_guesses_of_compact(const GmCopy& copy, const Transfer& transfer) {
  if (transfer.gm.count > 1 && (transfer.inward ? copy.bursts->dst_gap : copy.bursts->src_gap) != 0)
    rests_on_guess(copy.site, "a Compact copy leaves no gap in UB, whatever its stride there");
  if (copy.padding->left != 0 || copy.padding->right != 0)
    rests_on_guess(copy.site, "a Compact copy pads no burst, and only fills up its last block");
}

const Op& row_of(const GmCopy& copy, const Transfer& transfer) {
  if (transfer.is_compact) return kCompact;
  return copy.form == CopyForm::Padded ? kDataCopyPad : kDataCopy;
}

// A copy in either direction. `gm` is null if there is nothing to do.
struct CopyCall : Call {
  CopyCall(const GmCopy& copy, const Transfer& transfer)
      : Call(row_of(copy, transfer), copy.type, copy) {
    const bool inward = transfer.inward;
    const bool padded = copy.form == CopyForm::Padded;
    const bool is_in_l1 = copy.local.buffer->memory == Memory::L1 && !transfer.is_compact;
    const Memory place = is_in_l1 ? Memory::L1 : Memory::UB;
    if (is_in_l1 && !inward)
      core().require(kEveryArch & ~arch_set(Arch::Ascend950), "DataCopy from L1 to GM", site());
    const GmSpan& span = transfer.gm;
    moves({.pipe = inward ? Pipe::MTE2 : Pipe::MTE3,
           .from = inward ? Memory::GM : place,
           .to = inward ? place : Memory::GM,
           .bytes = span.count * span.bytes,
           .bursts = span.count,
           .gm_pitch = span.pitch,
           .whole_blocks = !padded,
           .fills_blocks = inward && !transfer.is_compact && span.bytes % kBlockBytes != 0});
    if (is_ignored()) return;
    count(static_cast<std::int64_t>(span.count), "blockCount", kMostBursts);
    if (transfer.left > kBlockBytes || transfer.right > kBlockBytes) {
      refuse(message("paddings are {} and {} bytes, but each can be at most 32", transfer.left,
                     transfer.right));
    }
    if (transfer.is_compact) note_guesses_of_compact(copy, transfer);
    if (is_checked()) check_lengths(*this, copy);
    const std::uint64_t reach = transfer.local_reach();
    const Use use = !inward                              ? Use::Read
                    : reach == span.count * transfer.row ? Use::Overwrite
                                                         : Use::Write;
    local = &operand(use, copy.local, reach, inward ? "dst" : "src", {.memory = place});
    if (span.reach() == 0) return;
    const GmAccess access = inward ? (padded ? GmAccess::Read : GmAccess::ReadBlocks)
                                   : (padded ? GmAccess::Write : GmAccess::WriteBlocks);
    gm = &operand(access, copy.global, span.reach(), inward ? "src" : "dst");
    plan().is_dense = reach == plan().bytes && gm->bytes == reach && !plan().atomic;
  }

  const Operand* local = nullptr;
  const Operand* gm = nullptr;
};

// Fills row[from, to) as if the whole row were copies of one element.
void fill(std::uint8_t* row, std::uint64_t from, std::uint64_t to, std::uint64_t value,
          std::uint64_t size) {
  for (std::uint64_t i = from; i < to; ++i)
    row[i] = static_cast<std::uint8_t>(value >> 8 * (i & (size - 1)));
}

// The host's own prefetcher follows no stride that is as long as a page.
[[gnu::always_inline]] inline void prefetch_burst(const GmSpan& gm, std::uint64_t burst) {
  constexpr std::uint64_t kBytesAhead = 4096;
  if (gm.bytes > kBytesAhead) return;
  burst += kBytesAhead / std::max(gm.bytes, kCacheLineBytes);
  if (burst >= gm.count) return;
  const auto start = reinterpret_cast<std::uintptr_t>(gm.address) + burst * gm.pitch;
  for (std::uintptr_t line = round_down(start, kCacheLineBytes); line < start + gm.bytes;
       line += kCacheLineBytes) {
    __builtin_prefetch(reinterpret_cast<const void*>(line));
  }
}

// Flags that are spread over cache lines make a long read, but of the same integers each time.
bool may_be_poll(const GmCopy& copy, const GmSpan& gm) {
  thread_local const std::uint8_t* last_long_read = nullptr;
  return gm.count * gm.bytes <= kMostPolledBytes ||
         (std::exchange(last_long_read, gm.address) == gm.address && !is_float(copy.type));
}

void trace_in(Tracer& tracer, const CopyCall& call, const GmCopy& copy, const Transfer& transfer) {
  const GmSpan& gm = transfer.gm;
  const bool has_pad_value = (copy.padding != nullptr && copy.padding->use_value) ||
                             call.core().registers.pad_value_was_set;
  const Flow padding = has_pad_value ? Flow::Lanes : Flow::Unspecified;
  if (transfer.tail != 0)
    tracer.write(padding, call.local->part(gm.count * transfer.row, transfer.tail), {});
  for (std::uint64_t burst = 0; burst < gm.count; ++burst) {
    const auto local = [&](std::uint64_t from, std::uint64_t to) {
      return call.local->part(burst * transfer.local_pitch + from, to - from);
    };
    const std::uint64_t data_end = transfer.left + gm.bytes;
    tracer.write(Flow::Copy, local(transfer.left, data_end),
                 {call.gm->part(burst * gm.pitch, gm.bytes)});
    for (const Extent& pad : {local(0, transfer.left), local(data_end, transfer.row)}) {
      if (pad.bytes == 0) continue;
      if (!transfer.is_padded()) {
        const std::uint64_t first = std::min(Transfer::element_bytes(copy), gm.bytes);
        tracer.write(Flow::Mix, pad, {call.gm->part(burst * gm.pitch, first)});
      } else {
        tracer.write(padding, pad, {});
      }
    }
  }
}

}  // namespace

bool is_inward(const GmCopy& copy) {
  return copy.unit == &detail::copy_in_unit || copy.unit == &detail::compact_in_unit;
}

void check_whole_blocks(const Call& call, std::uint64_t bytes) {
  if (bytes % kBlockBytes == 0) return;
  call.complain(FaultId::CopyLength, Severity::Error, "count",
                {message("DataCopy's count makes {} bytes, which is not a multiple of 32", bytes),
                 message("the NPU moves {} and drops the last {}", round_down(bytes, kBlockBytes),
                         bytes % kBlockBytes),
                 "use DataCopyPad, or round the count up if both sides have room"});
}

void copy_in_general(const GmCopy& copy) {
  const Transfer transfer(copy);
  CopyCall call(copy, transfer);
  if (call.gm == nullptr) return;
  heed_view_gate(call.core());
  const auto work = [&] {
    Core& core = call.core();
    const GmSpan& gm = transfer.gm;
    if (may_be_poll(copy, gm)) {
      core.polls.note_small_read(core, gm.address, gm.reach(), copy.site);
    } else {
      core.polls.note_progress();
    }
    if (copy.padding != nullptr && copy.padding->use_value)
      core.registers.pad_value = copy.padding->value;
    const std::uint64_t size = Transfer::element_bytes(copy);
    std::uint8_t* row = call.local->data;
    for (std::uint64_t burst = 0; burst < gm.count; ++burst, row += transfer.local_pitch) {
      if (call.gm->range->is_large) prefetch_burst(gm, burst);
      load_from_gm(row + transfer.left, *call.gm->range, gm.address + burst * gm.pitch, gm.bytes);
      if (transfer.row == gm.bytes) continue;
      std::uint64_t value = core.registers.pad_value;
      // With no padding asked for, the device repeats the burst's first element.
      if (!transfer.is_padded()) std::memcpy(&value, row, std::min(size, gm.bytes));
      fill(row, 0, transfer.left, value, size);
      fill(row, transfer.left + gm.bytes, transfer.row, value, size);
    }
    fill(call.local->data, call.local->bytes - transfer.tail, call.local->bytes,
         core.registers.pad_value, size);
  };
  call.run(0, work, [&](Tracer& tracer) { trace_in(tracer, call, copy, transfer); });
}

void copy_out_general(const GmCopy& copy) {
  const Transfer transfer(copy);
  CopyCall call(copy, transfer);
  if (call.gm == nullptr) return;
  Core& core = call.core();
  const GmSpan& gm = transfer.gm;
  if (may_be_flag(copy, gm.count * gm.bytes)) core.publish_flag(*call.gm->range);
  const auto work = [&] {
    const GmRange& range = *call.gm->range;
    const std::uint8_t* row = call.local->data;
    for (std::uint64_t burst = 0; burst < gm.count; ++burst, row += transfer.local_pitch) {
      if (range.is_large && !range.streams) prefetch_burst(gm, burst);
      store_to_gm(core, range, gm.address + burst * gm.pitch, row, gm.bytes);
    }
  };
  call.run(0, work, [&](Tracer& tracer) {
    const bool atomic = call.plan().atomic;
    const std::uint32_t bits = atomic ? bits_of(core.registers.atomic_type) : 8;
    for (std::uint64_t burst = 0; burst < gm.count; ++burst) {
      tracer.write(atomic ? Flow::Accumulate : Flow::Copy,
                   call.gm->part(burst * gm.pitch, gm.bytes, bits),
                   {call.local->part(burst * transfer.local_pitch, gm.bytes, bits)});
    }
  });
}

}  // namespace hostcore::gm_copy
