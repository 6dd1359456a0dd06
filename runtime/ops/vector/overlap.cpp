#include "ops/vector/overlap.h"

#include <algorithm>

namespace hostcore {
namespace {

// Calls visit(block in the repeat, block in UB) for each block with an active lane.
template <class Visit>
void for_each_block(const Operand& operand, const Schedule& schedule, std::uint64_t repeat,
                    Visit visit) {
  const Walk walk = walk_of(operand);
  const std::uint32_t lanes = walk.lanes_per_block();
  LaneMask mask = schedule.mask_of(repeat);
  for (std::uint32_t block = 0; mask != 0; ++block, mask >>= lanes) {
    if ((mask & first_lanes(lanes)) != 0)
      visit(block, (operand.address + walk.block_offset(repeat, block)) / kBlockBytes);
  }
}

bool can_clash(const Operand& a, const Operand& b) {
  return a.meets(b) && (a.buffer == b.buffer ||
                        (is_in_buffer(a.place(), a.bytes) && is_in_buffer(b.place(), b.bytes)));
}

[[noreturn]] void refuse(const Call& call, const Operand& a, const Operand& b,
                         const std::string& how, const std::string& advice) {
  raise(FaultId::Overlap, call.site(),
        message("{}'s {} overlaps its {}{}", call.api(), a.role, b.role, how),
        {message("{} covers UB bytes [{}, {}) and {} covers [{}, {})", a.role, a.address,
                 a.address + a.bytes, b.role, b.address, b.address + b.bytes),
         advice});
}

// For each block of dst: 0 while unwritten, else 1 + its number among all that were written.
class Writers {
 public:
  explicit Writers(const Operand& dst)
      : first_(dst.address / kBlockBytes),
        count_(divide_up(dst.bytes, kBlockBytes)),
        writers_(working_memory<Writers, std::uint64_t>(count_)) {
    std::fill_n(writers_, count_, 0);
  }

  std::uint64_t of(std::uint64_t block) const {
    return block - first_ < count_ ? writers_[block - first_] : 0;
  }
  void set(std::uint64_t block, std::uint64_t writer) { writers_[block - first_] = writer; }

 private:
  std::uint64_t first_;
  std::uint64_t count_;
  std::uint64_t* writers_;
};

// Operands that coincide run in order here, even when their repeats come back to a block.
void check_revisits(Call& call, const Operand& dst, const Schedule& schedule) {
  const bool accumulates = dst.repeat_stride == 0 && call.plan().info.may_accumulate;
  if (dst.block_stride == 0 || accumulates ||
      dst.repeat_stride >= dst.block_stride * kBlocksPerRepeat)
    return;
  Writers writers(dst);
  bool revisits = false;
  for (std::uint64_t repeat = 0; repeat < schedule.repeats && !revisits; ++repeat) {
    for_each_block(dst, schedule, repeat, [&](std::uint32_t, std::uint64_t at) {
      revisits = revisits || writers.of(at) != 0;
      writers.set(at, 1);
    });
  }
  if (!revisits) return;
  call.complain(
      FaultId::Overlap, Severity::Error, "revisit",
      {message("{} works in place, and a repeat reads what an earlier one wrote", call.api()),
       message("dst has block stride {} and repeat stride {}", dst.block_stride, dst.repeat_stride),
       "only Add, Sub, Mul, Max, Min, AddRelu and SubRelu may accumulate, with repeat stride 0"});
}

}  // namespace

void check_overlap(Call& call, const Operand& dst, const Operand& src, const Schedule& schedule) {
  if (!can_clash(dst, src)) return;
  const bool same_width = dst.lane_bits == src.lane_bits;
  if (same_width && dst.address == src.address && dst.block_stride == src.block_stride &&
      dst.repeat_stride == src.repeat_stride) {
    if (call.is_checked()) check_revisits(call, dst, schedule);
    return;
  }
  constexpr const char* kAdvice =
      "a source and the destination must coincide exactly or not at all";
  Writers writers(dst);
  const bool accumulates = dst.repeat_stride == 0 && dst.address == src.address;
  for (std::uint64_t repeat = 0; repeat < schedule.repeats; ++repeat) {
    const std::uint64_t first_writer = 1 + repeat * kBlocksPerRepeat;
    for_each_block(src, schedule, repeat, [&](std::uint32_t, std::uint64_t at) {
      if (writers.of(at) == 0 || accumulates) return;
      refuse(call, dst, src,
             message(": repeat {} reads what repeat {} wrote", repeat,
                     (writers.of(at) - 1) / kBlocksPerRepeat),
             kAdvice);
    });
    for_each_block(dst, schedule, repeat, [&](std::uint32_t block, std::uint64_t at) {
      writers.set(at, first_writer + block);
    });
    // Operands of different widths can never coincide, and real kernels do cast in place.
    if (!same_width) continue;
    for_each_block(src, schedule, repeat, [&](std::uint32_t block, std::uint64_t at) {
      if (writers.of(at) >= first_writer && writers.of(at) != first_writer + block)
        refuse(call, dst, src, message(": they share part of repeat {}", repeat), kAdvice);
    });
  }
}

void check_overlap_of_bits(const Call& call, const Operand& bits, const Operand& src,
                           const Schedule& schedule) {
  if (bits.address <= src.address || !can_clash(bits, src)) return;
  for (std::uint64_t repeat = 0; repeat < schedule.repeats; ++repeat) {
    const std::uint64_t written = std::min(bits.bytes, (repeat + 1) * schedule.lanes / 8);
    for_each_block(src, schedule, repeat, [&](std::uint32_t, std::uint64_t at) {
      if (at * kBlockBytes - bits.address < written)
        refuse(call, bits, src, message(": bits land on lanes of repeat {}", repeat),
               "give the bits a buffer of their own");
    });
  }
}

void check_disjoint(const Call& call, const Operand& a, const Operand& b) {
  if (can_clash(a, b)) refuse(call, a, b, "", message("{} needs these two apart", call.api()));
}

}  // namespace hostcore
