#include <cstring>

#include "hostcore/detail/rearrange.h"
#include "ops/call.h"
#include "simd/move_loops.h"

// Gather, Scatter and Gatherb: moves whose addresses come from a tensor of offsets.
namespace hostcore {
namespace {

constexpr Types kIndexable =
    Types(types_of_bits(16, 32)).on(arch_set(Arch::Ascend950), types_of_bits(8, 64));
const Op kGather({.name = "Gather", .types = kIndexable, .cost = Cost::Gather});
const Op kScatter({.name = "Scatter",
                   .types = kIndexable.without(arch_set(Arch::A2, Arch::Ascend910A)),
                   .cost = Cost::Gather});
const Op kGatherb({.name = "Gatherb", .cost = Cost::Two});

// One instruction's moves. Each is of `size` bytes, between the lanes and the table.
class IndexedMoves {
 public:
  IndexedMoves(Call& call, const detail::Indexing& in, std::uint32_t size, Schedule schedule,
               Strides strides)
      : call_(call), in_(in), size_(size), schedule_(schedule), walk_{strides, size * 8} {}

  void issue() {
    if (schedule_.repeats == 0) return;
    lanes_reach_ = walk_.reach(schedule_);
    count_ = (schedule_.repeats - 1) * schedule_.lanes + lane_span(schedule_.last_mask);
    const Use use = in_.scatters ? Use::Read : Use::Write;
    lanes_ =
        &call_.operand(use, in_.lanes, lanes_reach_, in_.scatters ? "src" : "dst", {walk_.strides});
    offsets_ = &call_.reads(in_.offsets, count_ * sizeof(std::uint32_t), "offsets");
    LocalMemory::check(in_.table, 0, Memory::UB, {call_.api(), table_role(), call_.site()});
    call_.run(
        schedule_.repeats,
        [&] {
          if (call_.core().observed() || !gather_densely()) move_one_by_one();
        },
        [&](Tracer& tracer) { trace(tracer); });
  }

 private:
  struct Move {
    std::uint32_t index;  // of its offset
    std::uint32_t lane;   // bytes from the lanes' start
    std::uint32_t table;  // bytes from the start of the table's buffer; wraps
  };

  const char* table_role() const { return in_.scatters ? "dst" : "src"; }
  bool is_in_buffer(std::uint32_t offset) const {
    return std::uint64_t{offset} + size_ <= in_.table.buffer->bytes;
  }

  // False, with nothing changed, unless all is plain: the offsets stay in the table's own buffer,
  // and dst is consecutive and overlaps no input.
  bool gather_densely() const {
    if (in_.scatters || size_ == kBlockBytes || lanes_reach_ != count_ * size_ ||
        !is_prefix(schedule_.last_mask) ||
        (schedule_.repeats > 1 && schedule_.mask != first_lanes(schedule_.lanes))) {
      return false;
    }
    LocalMemory& memory = call_.memory();
    const Isa isa = call_.core().isa();
    const std::uint8_t* offsets = offsets_->data;
    const simd::OffsetSurvey survey = HOSTCORE_FOR_ISA(isa, survey_offsets)(offsets, count_);
    const Local table = in_.table + in_.base;
    const std::uint64_t reach = std::uint64_t{survey.largest} + size_;
    if ((survey.bits | table.offset) % size_ != 0 || table.offset + reach > table.buffer->bytes ||
        share_bytes(in_.lanes, lanes_reach_, table, reach) || lanes_->meets(*offsets_)) {
      return false;
    }
    const std::uint8_t* from = memory.read(table, reach);
    const simd::MoveLoops& loops = HOSTCORE_FOR_ISA(isa, move_loops)(size_);
    loops.gather(lanes_->data, from, offsets, count_);
    return true;
  }

  void check(std::uint32_t index, std::uint32_t offset, std::uint32_t in_buffer) const {
    const std::uint32_t address = in_.table.buffer->address + in_buffer;
    const std::uint32_t ub_bytes = call_.core().chip().ub_bytes;
    const bool is_outside = std::uint64_t{address} + size_ > ub_bytes;
    if (!is_outside && address % size_ == 0) [[likely]] {
      return;
    }
    const std::string which = message("{}'s offset {} is {}", call_.api(), index, offset);
    const std::string where =
        message("with a base of {} and {} at address {}, it names UB address {}", in_.base,
                table_role(), address_of(in_.table), address);
    if (is_outside) {
      raise(FaultId::LocalBounds, call_.site(), which + ", which is outside UB",
            {where, message("UB holds {} bytes", ub_bytes)});
    }
    raise(FaultId::Alignment, call_.site(),
          message("{}, which is not on a {}-byte boundary", which, size_),
          {where, "offsets count bytes, not elements"});
  }

  void move_one_by_one() {
    LocalMemory& memory = call_.memory();
    const std::uint8_t* offsets = offsets_->data;
    moves_ = working_memory<IndexedMoves, Move>(count_);
    bool leaves_buffer = false;
    std::int32_t lowest = INT32_MAX;
    std::int32_t highest = INT32_MIN;
    for (std::uint64_t repeat = 0; repeat < schedule_.repeats; ++repeat) {
      for_each_run(
          schedule_.mask_of(repeat), kMaskLanes, [&](std::uint32_t first, std::uint32_t count) {
            for (std::uint32_t lane = first; lane < first + count; ++lane) {
              const auto index = static_cast<std::uint32_t>(repeat * schedule_.lanes + lane);
              std::uint32_t offset = 0;
              std::memcpy(&offset, offsets + index * sizeof(offset), sizeof(offset));
              const std::uint32_t in_buffer = in_.table.offset + in_.base + offset;
              check(index, offset, in_buffer);
              leaves_buffer = leaves_buffer || !is_in_buffer(in_buffer);
              lowest = std::min(lowest, static_cast<std::int32_t>(in_buffer));
              highest = std::max(highest, static_cast<std::int32_t>(in_buffer));
              moves_[move_count_++] = {
                  index, static_cast<std::uint32_t>(walk_.lane_offset(repeat, lane)), in_buffer};
            }
          });
    }
    // Only the offsets tell how much of the table belongs in the plan.
    call_.unchecked(in_.scatters ? Use::Write : Use::Read,
                    {in_.table.buffer, static_cast<std::uint32_t>(lowest)},
                    highest - lowest + size_, table_role());
    if (leaves_buffer) memory.expose();
    std::uint8_t* lanes = memory.modify(in_.lanes, lanes_reach_);
    std::uint8_t* table = memory.modify({in_.table.buffer}, in_.table.buffer->bytes);
    if (size_ == 2) return copy<2>(lanes, table);
    if (size_ == 4) return copy<4>(lanes, table);
    size_ == kBlockBytes ? copy<kBlockBytes>(lanes, table) : copy<0>(lanes, table);
  }

  // A repeat reads all that it moves before it writes any. kSize is size_, or 0.
  template <std::uint32_t kSize>
  void copy(std::uint8_t* lanes, std::uint8_t* table) const {
    const std::uint32_t size = kSize != 0 ? kSize : size_;
    const auto place = [&](const Move& move, bool in_table) {
      return in_table ? table + static_cast<std::int32_t>(move.table) : lanes + move.lane;
    };
    std::uint8_t staged[kRepeatBytes];
    for (std::uint64_t first = 0, end = 0; first < move_count_; first = end) {
      const std::uint32_t next_repeat =
          (moves_[first].index / schedule_.lanes + 1) * schedule_.lanes;
      for (; end < move_count_ && moves_[end].index < next_repeat; ++end) {
        std::memcpy(staged + (end - first) * size, place(moves_[end], !in_.scatters), size);
      }
      for (std::uint64_t i = first; i < end; ++i) {
        std::memcpy(place(moves_[i], in_.scatters), staged + (i - first) * size, size);
      }
    }
  }

  void trace(Tracer& tracer) const {
    const Buffer* buffer = in_.table.buffer;
    for (std::uint64_t i = 0; i < move_count_; ++i) {
      const Move& move = moves_[i];
      const Extent offset = Extent::of(in_.offsets, move.index * sizeof(std::uint32_t), 4, 32);
      const Extent lane = Extent::of(in_.lanes, move.lane, size_);
      const Extent entry{Memory::UB, buffer->address + move.table, size_, 8,
                         is_in_buffer(move.table) ? buffer : nullptr};
      tracer.use(offset);
      tracer.write(Flow::Copy, in_.scatters ? entry : lane, {in_.scatters ? lane : entry});
    }
  }

  Call& call_;
  const detail::Indexing& in_;
  std::uint32_t size_;
  Schedule schedule_;
  Walk walk_;
  const Operand* lanes_ = nullptr;
  const Operand* offsets_ = nullptr;
  std::uint64_t lanes_reach_ = 0;
  std::uint64_t count_ = 0;  // offsets up to the last active lane
  // Kept for the trace, as the moves may overwrite their own offsets.
  Move* moves_ = nullptr;
  std::uint64_t move_count_ = 0;
};

}  // namespace

void detail::move_indexed(const Indexing& indexing, std::int64_t count, const Repeats* repeats,
                          Site site) {
  Call call(indexing.scatters ? kScatter : kGather, indexing.type, site);
  if (call.is_ignored()) return;
  if (repeats != nullptr && call.lanes() > kMaskLanes)
    call.refuse_type(
        message("{} for {} with a mask; give it a count", call.api(), name_of(indexing.type)));
  const Schedule schedule = call.schedule(count, repeats);
  const Strides strides = repeats != nullptr
                              ? repeats->dst
                              : Walk::dense(bits_of(indexing.type), schedule.lanes).strides;
  IndexedMoves(call, indexing, call.element_bytes(), schedule, strides).issue();
}

void detail::gather_blocks(DType type, Local dst, Local src, Local offsets, std::int64_t times,
                           Strides dst_strides, Site site) {
  Call call(kGatherb, type, site);
  if (call.is_ignored()) return;
  const Indexing indexing{type, false, dst, src, offsets, 0};
  const Schedule schedule =
      Schedule::of_count(call.unmasked_repeats(times) * kBlocksPerRepeat, kBlocksPerRepeat);
  IndexedMoves(call, indexing, kBlockBytes, schedule, dst_strides).issue();
}

}  // namespace hostcore
