#include <cstring>

#include "base/raise.h"
#include "hostcore/blocks.h"
#include "hostcore/detail/copy.h"
#include "machine/core.h"

// DataCopy from one local tensor to another, without a change of layout.
namespace hostcore {
namespace {

using detail::LocalCopy;

struct Rows {
  explicit Rows(const LocalCopy& copy)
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

void execute(Core& core, const Instruction& instruction) {
  const auto& copy = static_cast<const LocalCopy&>(instruction);
  const Rows rows(copy);
  LocalMemory::check(copy.dst, rows.reach(rows.dst_pitch), rows.to, {"DataCopy", "dst", copy.site});
  LocalMemory::check(copy.src, rows.reach(rows.src_pitch), rows.from,
                     {"DataCopy", "src", copy.site});
  if (pipe_between(rows.from, rows.to) == Pipe::All) {
    raise(FaultId::Unsupported, copy.site,
          message("this form of DataCopy cannot go from {} to {}", name_of(rows.from),
                  name_of(rows.to)));
  }
  std::uint8_t* dst = core.memory.modify(copy.dst, rows.reach(rows.dst_pitch));
  const std::uint8_t* src = core.memory.read(copy.src, rows.reach(rows.src_pitch));
  for (std::uint64_t row = 0; row < rows.count; ++row) {
    std::memmove(dst + row * rows.dst_pitch, src + row * rows.src_pitch, rows.bytes);
  }
}

Summary summarize(const Core& /*core*/, const Instruction& instruction) {
  const Rows rows(static_cast<const LocalCopy&>(instruction));
  return {.name = "DataCopy",
          .pipe = pipe_between(rows.from, rows.to),
          .from = rows.from,
          .to = rows.to,
          .bytes = rows.count * rows.bytes,
          .bursts = rows.count};
}

void trace(Core& /*core*/, const Instruction& instruction, Tracer& tracer) {
  const auto& copy = static_cast<const LocalCopy&>(instruction);
  const Rows rows(copy);
  for (std::uint64_t row = 0; row < rows.count && rows.bytes != 0; ++row) {
    tracer.write(Flow::Copy, Extent::of(copy.dst, row * rows.dst_pitch, rows.bytes),
                 {Extent::of(copy.src, row * rows.src_pitch, rows.bytes)});
  }
}

}  // namespace

const Unit detail::local_copy_unit{execute, summarize, trace, true};

}  // namespace hostcore
