#include <cstring>

#include "ops/copy/between_cores.h"
#include "ops/copy/gm_copy_general.h"

// DataCopy from one local tensor to another, without a change of layout.
namespace hostcore {
namespace {

using detail::LocalCopy;

const Op kLocalCopy({.name = "DataCopy between local tensors"});

struct CopiedRows {
  explicit CopiedRows(const LocalCopy& copy)
      : from(copy.src.buffer->memory),
        to(copy.dst.buffer->memory),
        bytes(round_down(copy.bytes, kBlockBytes)) {
    if (copy.bursts == nullptr) return;
    // The tables that Mmad and Fixpipe read are filled in larger units.
    const std::uint64_t unit = to == Memory::BiasTable ? 64
                               : to == Memory::Fixpipe ? 128
                                                       : kBlockBytes;
    count = copy.bursts->length == 0 ? 0 : copy.bursts->count;
    bytes = copy.bursts->length * unit;
    src_pitch = bytes + std::uint64_t{copy.bursts->src_gap} * kBlockBytes;
    dst_pitch = bytes + copy.bursts->dst_gap * unit;
  }
  std::uint64_t reach(std::uint64_t pitch) const {
    return count == 0 ? 0 : (count - 1) * pitch + bytes;
  }

  Memory from;
  Memory to;
  std::uint64_t bytes;
  std::uint64_t count = 1;
  std::uint64_t src_pitch = 0;
  std::uint64_t dst_pitch = 0;
};

// Pipe::All stands for a path that does not exist.
Pipe pipe_between(Memory from, Memory to) {
  if (from == Memory::UB)
    return to == Memory::UB ? Pipe::V : to == Memory::L1 ? Pipe::MTE3 : Pipe::All;
  if (from != Memory::L1 || to == Memory::L1) return Pipe::All;
  return to == Memory::Fixpipe ? Pipe::Fix : Pipe::MTE1;
}

void copy_locally(const LocalCopy& copy) {
  const CopiedRows rows(copy);
  Call call(kLocalCopy, DType::Opaque, copy, "DataCopy");
  const Pipe pipe = pipe_between(rows.from, rows.to);
  call.moves({pipe, rows.from, rows.to, rows.count * rows.bytes, rows.count});
  // Each side of a block skips the other's copy.
  if (rows.from == Memory::L1 && rows.to == Memory::UB &&
      writes_to_neighbour(call.core(), Memory::L1))
    return;
  const bool leaves_core = rows.from != rows.to && writes_to_neighbour(call.core(), rows.to);
  if (call.is_ignored() && !leaves_core) return;
  if (call.is_checked() && copy.bursts == nullptr) gm_copy::check_whole_blocks(call, copy.bytes);
  const Operand& dst =
      call.writes(copy.dst, rows.reach(rows.dst_pitch), "dst", {.memory = rows.to});
  const Operand& src =
      call.reads(copy.src, rows.reach(rows.src_pitch), "src", {.memory = rows.from});
  if (pipe == Pipe::All) {
    raise(FaultId::Unsupported, copy.site,
          message("this form of DataCopy cannot go from {} to {}", name_of(rows.from),
                  name_of(rows.to)));
  }
  if (dst.bytes == 0) return;
  // Moving data down works in any order of blocks that starts at the first.
  if (call.is_checked() && rows.count == 1 && dst.meets(src) && dst.address > src.address) {
    call.complain(FaultId::Overlap, Severity::Warning, "forward",
                  {"DataCopy's dst starts inside its src",
                   "the NPU is likely to read blocks that it has already overwritten; go by way of "
                   "another tensor"});
  }
  const auto work = [&] {
    for (std::uint64_t row = 0; row < rows.count; ++row)
      std::memmove(dst.data + row * rows.dst_pitch, src.data + row * rows.src_pitch, rows.bytes);
  };
  const auto flow = [&](Tracer& tracer) {
    for (std::uint64_t row = 0; row < rows.count; ++row)
      tracer.write(Flow::Copy, dst.part(row * rows.dst_pitch, rows.bytes),
                   {src.part(row * rows.src_pitch, rows.bytes)});
  };
  call.run(0, work, flow);
  if (leaves_core) send_to_neighbour(call, dst, flow);
}

// A result that UB is still owed is computed straight into dst.
void copy_quickly(Core& core, const Instruction& instruction) {
  const auto& copy = static_cast<const LocalCopy&>(instruction);
  const std::uint64_t bytes = round_down(copy.bytes, kBlockBytes);
  LocalMemory& memory = core.memory;
  if (copy.bursts != nullptr || bytes < Chain::kLeastLanes || memory.chain.is_empty() ||
      (copy.dst.offset | copy.src.offset) % kBlockBytes != 0 ||
      copy.dst.offset + bytes > copy.dst.buffer->writable ||
      copy.src.offset + bytes > copy.src.buffer->writable ||
      share_bytes(copy.dst, bytes, copy.src, bytes)) {
    return copy_locally(copy);
  }
  const Outlet outlet{memory.overwrite(copy.dst, bytes), simd::Ending::Copy};
  if (!memory.chain.send(storage_at(copy.src), bytes, outlet).is_sent) copy_locally(copy);
}

}  // namespace

const Unit detail::local_copy_unit{entry<copy_locally>, copy_quickly};

}  // namespace hostcore
