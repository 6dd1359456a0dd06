#include "ops/vector/overlap.h"

#include <vector>

#include "base/raise.h"

namespace hostcore {
namespace {

// Calls visit(block in the repeat, block in UB) for each block with an active lane.
template <class Visit>
void for_each_block(const Placed& operand, const Schedule& schedule, std::uint64_t repeat,
                    Visit visit) {
  const std::uint32_t lanes = operand.walk.lanes_per_block();
  LaneMask mask = schedule.mask_of(repeat);
  for (std::uint32_t block = 0; mask != 0; ++block, mask >>= lanes) {
    if ((mask & first_lanes(lanes)) != 0) {
      visit(block, (operand.address() + operand.walk.block_offset(repeat, block)) / kBlockBytes);
    }
  }
}

bool meet_by_overrun(Local a, std::uint64_t a_bytes, Local b, std::uint64_t b_bytes) {
  return a.buffer != b.buffer && !(is_in_buffer(a, a_bytes) && is_in_buffer(b, b_bytes));
}

std::string list_ranges(const char* a_role, std::uint64_t a, std::uint64_t a_bytes,
                        const char* b_role, std::uint64_t b, std::uint64_t b_bytes) {
  return message("{} covers UB bytes [{}, {}) and {} covers [{}, {})", a_role, a, a + a_bytes,
                 b_role, b, b + b_bytes);
}

}  // namespace

void check_overlap(const Placed& dst, const Placed& src, const Schedule& schedule,
                   const OperandName& source) {
  if (!reaches_overlap(dst, src) || meet_by_overrun(dst.place, dst.reach, src.place, src.reach))
    return;
  const bool same_width = dst.walk.lane_bits == src.walk.lane_bits;
  if (same_width && dst.address() == src.address() &&
      dst.walk.strides.block == src.walk.strides.block &&
      dst.walk.strides.repeat == src.walk.strides.repeat) {
    return;
  }
  const auto refuse = [&](const std::string& how) {
    raise(FaultId::Overlap, source.site,
          message("{}'s dst overlaps its {}: {}", source.api, source.role, how),
          {list_ranges("dst", dst.address(), dst.reach, source.role, src.address(), src.reach),
           "a source and the destination must coincide exactly or not at all"});
  };

  // For each block of dst: 0 while unwritten, else 1 + its number among all that were written.
  thread_local std::vector<std::uint64_t> writers;
  const std::uint64_t first_block = dst.address() / kBlockBytes;
  writers.assign(divide_up(dst.reach, kBlockBytes), 0);
  const bool accumulates = dst.walk.strides.repeat == 0 && dst.address() == src.address();
  for (std::uint64_t repeat = 0; repeat < schedule.repeats; ++repeat) {
    const std::uint64_t first_writer = 1 + repeat * kBlocksPerRepeat;
    const auto writer_of = [&](std::uint64_t at) {
      return at - first_block < writers.size() ? writers[at - first_block] : 0;
    };
    for_each_block(src, schedule, repeat, [&](std::uint32_t, std::uint64_t at) {
      if (writer_of(at) != 0 && !accumulates) {
        refuse(message("repeat {} reads what repeat {} wrote", repeat,
                       (writer_of(at) - 1) / kBlocksPerRepeat));
      }
    });
    for_each_block(dst, schedule, repeat, [&](std::uint32_t block, std::uint64_t at) {
      writers[at - first_block] = first_writer + block;
    });
    // Operands of different widths can never coincide, and real kernels do cast in place.
    if (!same_width) continue;
    for_each_block(src, schedule, repeat, [&](std::uint32_t block, std::uint64_t at) {
      if (writer_of(at) >= first_writer && writer_of(at) != first_writer + block) {
        refuse(message("they share part of repeat {}", repeat));
      }
    });
  }
}

void check_overlap_of_bits(const Placed& bits, const Placed& src, const Schedule& schedule,
                           const OperandName& source) {
  if (bits.address() <= src.address() || !reaches_overlap(bits, src) ||
      meet_by_overrun(bits.place, bits.reach, src.place, src.reach)) {
    return;
  }
  for (std::uint64_t repeat = 0; repeat < schedule.repeats; ++repeat) {
    const std::uint64_t written = std::min(bits.reach, (repeat + 1) * schedule.lanes / 8);
    for_each_block(src, schedule, repeat, [&](std::uint32_t, std::uint64_t at) {
      if (at * kBlockBytes - bits.address() >= written) return;
      raise(FaultId::Overlap, source.site,
            message("{}'s dst overlaps its {}: bits land on lanes of repeat {}", source.api,
                    source.role, repeat),
            {list_ranges("dst", bits.address(), bits.reach, source.role, src.address(), src.reach),
             "give the bits a buffer of their own"});
    });
  }
}

void check_disjoint(Local a, std::uint64_t a_bytes, const OperandName& a_name, Local b,
                    std::uint64_t b_bytes, const char* b_role) {
  const std::uint64_t a_start = a.buffer->address + a.offset;
  const std::uint64_t b_start = b.buffer->address + b.offset;
  if (a_bytes == 0 || b_bytes == 0 || a_start >= b_start + b_bytes || b_start >= a_start + a_bytes)
    return;
  if (meet_by_overrun(a, a_bytes, b, b_bytes)) return;
  raise(FaultId::Overlap, a_name.site,
        message("{}'s {} overlaps its {}", a_name.api, a_name.role, b_role),
        {list_ranges(a_name.role, a_start, a_bytes, b_role, b_start, b_bytes),
         message("{} allows no overlap, not even in place", a_name.api)});
}

}  // namespace hostcore
