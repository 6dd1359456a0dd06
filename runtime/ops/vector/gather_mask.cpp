#include <cstring>

#include "hostcore/detail/rearrange.h"
#include "ops/call.h"
#include "simd/move_loops.h"

namespace hostcore {
namespace {

using detail::Compaction;

const Op kGatherMask({.name = "GatherMask",
                      .types = types_of_bits(16, 32),
                      .cost = Cost::GatherMask});

struct KeptCount {
  std::uint64_t elements = 0;
};

// The lanes that a GatherMask keeps, as 64 bits at a time. A repeat may have any number of lanes.
class Keep {
 public:
  Keep(Call& call, const Compaction& in)
      : lanes(in.is_counted ? in.lanes : call.lanes()),
        words_(divide_up(lanes, 64)),
        pitch_(in.pattern != nullptr ? in.pattern_stride * kBlockBytes : 0) {
    if (in.pattern != nullptr) {
      pattern_bytes = (in.times - 1) * pitch_ + divide_up(lanes, 8);
      call.reads(*in.pattern, pattern_bytes, "src1Pattern");
      // A copy, since dst may overwrite it. The last word may be short.
      std::uint8_t* copy = working_memory<Keep>(pattern_bytes + 8);
      std::memcpy(copy, call.memory().read(*in.pattern, pattern_bytes), pattern_bytes);
      pattern_ = copy;
      return;
    }
    if (in.fixed_pattern < 1 || in.fixed_pattern > 7) {
      call.refuse(message("src1Pattern is {}, but the patterns are 1 to 7", in.fixed_pattern));
    }
    step_ = in.fixed_pattern == 7 ? 1 : in.fixed_pattern <= 2 ? 2 : 4;
    first_ = step_ == 1 ? 0 : static_cast<std::uint32_t>(in.fixed_pattern) - (step_ == 2 ? 1 : 3);
  }

  // A fixed pattern keeps every step()th lane from first(). Any other has a step() of 0.
  std::uint32_t step() const { return step_; }
  std::uint32_t first() const { return first_; }
  Extent bits_of(Local pattern, std::uint32_t repeat) const {
    return Extent::of(pattern, repeat * pitch_, divide_up(lanes, 8));
  }

  struct Tally {
    std::uint64_t kept = 0;
    std::uint32_t last = 0;
  };
  Tally tally(std::uint32_t repeat) const {
    Tally tally;
    if (step_ != 0) {
      tally.kept = lanes > first_ ? divide_up(lanes - first_, step_) : 0;
      tally.last = static_cast<std::uint32_t>(first_ + (tally.kept - 1) * step_);
      return tally;
    }
    for (std::uint32_t i = 0; i < words_; ++i) {
      const std::uint64_t bits = word(repeat, i);
      tally.kept += __builtin_popcountll(bits);
      if (bits != 0) tally.last = i * 64 + 63 - __builtin_clzll(bits);
    }
    return tally;
  }

  template <class Visit>
  void for_each_lane(std::uint32_t repeat, Visit visit) const {
    for (std::uint32_t i = 0; i < words_; ++i) {
      for (std::uint64_t bits = word(repeat, i); bits != 0; bits &= bits - 1) {
        visit(i * 64 + __builtin_ctzll(bits));
      }
    }
  }

  std::uint32_t lanes;
  std::uint64_t pattern_bytes = 0;

 private:
  std::uint64_t word(std::uint32_t repeat, std::uint32_t index) const {
    std::uint64_t bits = 0;
    if (step_ != 0) {
      bits = UINT64_MAX / ((1U << step_) - 1) << first_;
    } else {
      std::memcpy(&bits, pattern_ + repeat * pitch_ + index * sizeof(bits), sizeof(bits));
    }
    return bits & static_cast<std::uint64_t>(first_lanes(lanes - index * 64));
  }

  std::uint64_t words_;
  std::uint64_t pitch_;
  const std::uint8_t* pattern_ = nullptr;
  std::uint32_t step_ = 0;
  std::uint32_t first_ = 0;
};

std::uint64_t compact(Call& call, const Compaction& in) {
  const std::uint32_t size = call.element_bytes();
  call.count(in.is_counted ? in.lanes : 0, "mask", kMaxLocalMemoryBytes);
  const Keep keep(call, in);
  const Walk walk{in.src_strides, size * 8};
  std::uint64_t kept = 0;
  std::uint64_t reach = 0;
  // With a fixed pattern the last repeat, which reaches furthest, stands for them all.
  const std::uint32_t alike = keep.step() != 0 ? in.times : 1;
  for (std::uint32_t repeat = alike - 1; repeat < in.times; ++repeat) {
    const Keep::Tally tally = keep.tally(repeat);
    kept += tally.kept * alike;
    if (tally.kept == 0) continue;
    reach = std::max(reach, walk.strides.block == 0 ? walk.block_offset(repeat, 0) + kBlockBytes
                                                    : walk.lane_offset(repeat, tally.last) + size);
  }
  const Operand& dst = call.writes(in.dst, kept * size, "dst");
  const Operand& src = call.reads(in.src, reach, "src0", {walk.strides});

  const auto work = [&] {
    std::uint8_t* to = dst.data;
    const std::uint8_t* from = dst.address > src.address ? apart_from(dst, src) : src.data;
    if (keep.step() == 0 || walk.strides.block != 1) {
      for (std::uint32_t repeat = 0; repeat < in.times; ++repeat) {
        keep.for_each_lane(repeat, [&](std::uint32_t lane) {
          const std::uint8_t* element = from + walk.lane_offset(repeat, lane);
          size == 4 ? std::memmove(to, element, 4) : std::memmove(to, element, 2);
          to += size;
        });
      }
      return;
    }
    const bool runs_on = walk.block_offset(1, 0) == std::uint64_t{keep.lanes} * size;
    const std::uint32_t pieces = runs_on ? 1 : in.times;
    const std::uint64_t count = kept / pieces;
    const simd::MoveLoops& loops = HOSTCORE_FOR_ISA(call.core().isa(), move_loops)(size);
    for (std::uint32_t piece = 0; piece < pieces && count != 0; ++piece, to += count * size) {
      const std::uint8_t* first = from + walk.lane_offset(piece, keep.first());
      keep.step() == 1 ? static_cast<void>(std::memmove(to, first, count * size))
                       : loops.pick(to, first, count, keep.step());
    }
  };
  const auto trace = [&](Tracer& tracer) {
    std::uint64_t at = 0;
    for (std::uint32_t repeat = 0; repeat < in.times; ++repeat) {
      if (in.pattern != nullptr) tracer.use(keep.bits_of(*in.pattern, repeat));
      keep.for_each_lane(repeat, [&](std::uint32_t lane) {
        tracer.write(Flow::Copy, dst.part(at++ * size, size),
                     {src.part(walk.lane_offset(repeat, lane), size)});
      });
    }
  };
  call.run(in.times * divide_up(keep.lanes, call.lanes()), work, trace);
  return kept;
}

}  // namespace

std::uint64_t detail::gather_mask(const Compaction& compaction, Site site) {
  Call call(kGatherMask, compaction.type, site);
  if (call.is_ignored()) return 0;
  leave_mask(call.core().registers, nullptr, 0);
  const bool is_empty = compaction.times == 0 || (compaction.is_counted && compaction.lanes == 0);
  const std::uint64_t kept = is_empty ? 0 : compact(call, compaction);
  return call.core().attachments.get<KeptCount>().elements = kept;
}

std::uint64_t detail::last_gather_mask_count(Site site) {
  return Core::current(site).attachments.get<KeptCount>().elements;
}

}  // namespace hostcore
