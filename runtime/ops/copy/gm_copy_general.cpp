#include "ops/copy/gm_copy_general.h"

#include <cstring>
#include <utility>

#include "base/raise.h"
#include "hostcore/blocks.h"
#include "ops/copy/gm_access.h"

namespace hostcore::gm_copy {
namespace {

using detail::CopyForm;
using detail::GmCopy;

constexpr std::uint32_t kMostBursts = 4095;

// A copy in bytes. A burst's row in local memory is: left padding, data, the rest.
struct Transfer {
  explicit Transfer(const GmCopy& copy)
      : inward(copy.unit == &detail::copy_in_unit),
        api(copy.form == CopyForm::Padded ? "DataCopyPad" : "DataCopy"),
        gm{copy.global.address, round_down(copy.bytes, kBlockBytes)} {
    row = local_pitch = gm.pitch = gm.bytes;
    if (copy.form == CopyForm::Counted) return;
    const detail::Bursts& bursts = *copy.bursts;
    const std::uint64_t gm_unit = copy.form == CopyForm::Padded ? 1 : kBlockBytes;
    gm.count = bursts.length == 0 ? 0 : bursts.count;
    gm.bytes = bursts.length * gm_unit;
    gm.pitch = gm.bytes + (inward ? bursts.src_gap : bursts.dst_gap) * gm_unit;
    if (copy.padding != nullptr) {
      left = copy.padding->left * element_bytes(copy);
      right = copy.padding->right * element_bytes(copy);
    }
    row = round_up(left + gm.bytes + right, kBlockBytes);
    local_pitch = row + std::uint64_t{inward ? bursts.dst_gap : bursts.src_gap} * kBlockBytes;
  }

  static std::uint64_t element_bytes(const GmCopy& copy) { return bytes_of(copy.type); }
  std::uint64_t local_reach() const {
    return gm.count == 0 ? 0 : (gm.count - 1) * local_pitch + row;
  }
  bool is_padded() const { return left + right != 0; }

  bool inward;
  const char* api;
  GmSpan gm;
  std::uint64_t row = 0;
  std::uint64_t local_pitch = 0;
  std::uint64_t left = 0;
  std::uint64_t right = 0;
};

const GmRange& check(const Core& core, const GmCopy& copy, const Transfer& transfer) {
  const bool padded = copy.form == CopyForm::Padded;
  if (padded && !core.chip().has_data_copy_pad()) core.require(0, transfer.api, copy.site);
  if (transfer.gm.count > kMostBursts) {
    raise(FaultId::ParameterRange, copy.site,
          message("{}'s blockCount is {}, but can be at most {}", transfer.api, transfer.gm.count,
                  kMostBursts));
  }
  if (transfer.left > kBlockBytes || transfer.right > kBlockBytes) {
    raise(FaultId::ParameterRange, copy.site,
          message("DataCopyPad's paddings are {} and {} bytes, but each can be at most 32",
                  transfer.left, transfer.right));
  }
  const Memory memory = copy.local.buffer->memory == Memory::L1 ? Memory::L1 : Memory::UB;
  LocalMemory::check(copy.local, transfer.local_reach(), memory,
                     {transfer.api, transfer.inward ? "dst" : "src", copy.site});
  const GmRange& range = core.range_of(copy.global);
  const GmAccess access = transfer.inward ? (padded ? GmAccess::Read : GmAccess::ReadBlocks)
                                          : (padded ? GmAccess::Write : GmAccess::WriteBlocks);
  check_gm(range, transfer.gm, access, copy.type, transfer.api, copy.site);
  return range;
}

// Fills row[from, to) as if the whole row were copies of one element.
void fill(std::uint8_t* row, std::uint64_t from, std::uint64_t to, std::uint64_t value,
          std::uint64_t size) {
  for (std::uint64_t i = from; i < to; ++i)
    row[i] = static_cast<std::uint8_t>(value >> 8 * (i & (size - 1)));
}

// Flags that are spread over cache lines make a long read, but of the same integers each time.
bool may_be_poll(const GmCopy& copy, const GmSpan& gm) {
  thread_local const std::uint8_t* last_long_read = nullptr;
  return gm.count * gm.bytes <= kMostPolledBytes ||
         (std::exchange(last_long_read, gm.address) == gm.address && !is_float(copy.type));
}

}  // namespace

void copy_in_general(Core& core, const GmCopy& copy) {
  const Transfer transfer(copy);
  const GmRange& range = check(core, copy, transfer);
  const GmSpan& gm = transfer.gm;
  if (gm.reach() == 0) return;
  if (may_be_poll(copy, gm)) {
    core.polls.note_small_read(core, gm.address, gm.reach(), copy.site);
  } else {
    core.polls.note_progress();
  }
  if (copy.padding != nullptr && copy.padding->use_value)
    core.registers.pad_value = copy.padding->value;

  const std::uint64_t reach = transfer.local_reach();
  std::uint8_t* row = reach == gm.count * transfer.row ? core.memory.overwrite(copy.local, reach)
                                                       : core.memory.modify(copy.local, reach);
  const std::uint64_t size = Transfer::element_bytes(copy);
  for (std::uint64_t burst = 0; burst < gm.count; ++burst, row += transfer.local_pitch) {
    load_from_gm(row + transfer.left, range, gm.address + burst * gm.pitch, gm.bytes);
    if (transfer.row == gm.bytes) continue;
    std::uint64_t value = core.registers.pad_value;
    // With no padding asked for, the device repeats the burst's first element.
    if (!transfer.is_padded()) std::memcpy(&value, row, std::min(size, gm.bytes));
    fill(row, 0, transfer.left, value, size);
    fill(row, transfer.left + gm.bytes, transfer.row, value, size);
  }
}

void copy_out_general(Core& core, const GmCopy& copy) {
  const Transfer transfer(copy);
  const GmRange& range = check(core, copy, transfer);
  const GmSpan& gm = transfer.gm;
  if (gm.reach() == 0) return;
  if (may_be_flag(copy, gm.count * gm.bytes)) core.publish();
  prepare_gm_write(core, gm);
  const std::uint8_t* row = core.memory.read(copy.local, transfer.local_reach());
  for (std::uint64_t burst = 0; burst < gm.count; ++burst, row += transfer.local_pitch) {
    store_to_gm(core, range, gm.address + burst * gm.pitch, row, gm.bytes);
  }
}

Summary summarize(const Core& core, const Instruction& instruction) {
  const auto& copy = static_cast<const GmCopy&>(instruction);
  const Transfer transfer(copy);
  const Memory local = copy.local.buffer->memory;
  return {.name = transfer.api,
          .pipe = transfer.inward ? Pipe::MTE2 : Pipe::MTE3,
          .type = copy.type,
          .source_type = copy.type,
          .from = transfer.inward ? Memory::GM : local,
          .to = transfer.inward ? local : Memory::GM,
          .bytes = transfer.gm.count * transfer.gm.bytes,
          .bursts = transfer.gm.count,
          .gm_address = reinterpret_cast<std::uintptr_t>(transfer.gm.address),
          .gm_pitch = transfer.gm.pitch,
          .atomic = !transfer.inward && core.registers.atomic != Atomic::None};
}

void trace_in(Core& core, const Instruction& instruction, Tracer& tracer) {
  const auto& copy = static_cast<const GmCopy&>(instruction);
  const Transfer transfer(copy);
  const GmSpan& gm = transfer.gm;
  if (gm.reach() == 0) return;
  const GmRange& range = core.range_of(copy.global);
  for (std::uint64_t burst = 0; burst < gm.count; ++burst) {
    const auto local = [&](std::uint64_t from, std::uint64_t to) {
      return Extent::of(copy.local, burst * transfer.local_pitch + from, to - from);
    };
    const std::uint8_t* source = gm.address + burst * gm.pitch;
    const std::uint64_t data_end = transfer.left + gm.bytes;
    tracer.write(Flow::Copy, local(transfer.left, data_end), {Extent::of(range, source, gm.bytes)});
    for (const Extent& pad : {local(0, transfer.left), local(data_end, transfer.row)}) {
      if (pad.bytes == 0) continue;
      if (!transfer.is_padded()) {
        const std::uint64_t first = std::min(Transfer::element_bytes(copy), gm.bytes);
        tracer.write(Flow::Mix, pad, {Extent::of(range, source, first)});
      } else {
        const bool specified = copy.padding->use_value || core.registers.pad_value_was_set;
        tracer.write(specified ? Flow::Lanes : Flow::Unspecified, pad, {});
      }
    }
  }
}

void trace_out(Core& core, const Instruction& instruction, Tracer& tracer) {
  const auto& copy = static_cast<const GmCopy&>(instruction);
  const Transfer transfer(copy);
  const GmSpan& gm = transfer.gm;
  if (gm.reach() == 0) return;
  const GmRange& range = core.range_of(copy.global);
  const bool atomic = core.registers.atomic != Atomic::None;
  const std::uint32_t bits = atomic ? bits_of(core.registers.atomic_type) : 8;
  for (std::uint64_t burst = 0; burst < gm.count; ++burst) {
    tracer.write(atomic ? Flow::Accumulate : Flow::Copy,
                 Extent::of(range, gm.address + burst * gm.pitch, gm.bytes, bits),
                 {Extent::of(copy.local, burst * transfer.local_pitch, gm.bytes, bits)});
  }
}

}  // namespace hostcore::gm_copy
