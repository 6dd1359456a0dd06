#include "machine/chain.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "hostcore/blocks.h"

namespace hostcore {
namespace {

// A running total would otherwise keep every tile that went into it.
constexpr std::uint32_t kMostDepth = 16;
// Up to this many quick steps take no longer to run twice than their result takes to store.
constexpr std::uint32_t kMostCheapDepth = 3;
// After this many, the kernel has gone on to short or scalar work, which an empty chain speeds up.
constexpr unsigned kMostAccesses = 48;
// The oldest steps give up their places this many at a time.
constexpr unsigned kBatchSteps = 16;

template <class Visit>
void for_each(StepSet set, Visit visit) {
  for (; set != 0; set &= set - 1) visit(static_cast<unsigned>(std::countr_zero(set)));
}

template <class Visit>
void oldest_first(StepSet set, unsigned oldest, Visit visit) {
  for_each(std::rotr(set, static_cast<int>(oldest)),
           [&](unsigned age) { visit((oldest + age) % kMostLaneSteps); });
}

template <class Test>
StepSet those_of(StepSet set, Test test) {
  StepSet chosen = 0;
  for_each(set, [&](unsigned step) { chosen |= test(step) ? step_bit(step) : 0; });
  return chosen;
}

std::uint64_t bytes_read(const LaneStep& step, std::size_t operand) {
  const std::uint64_t bits = operand == 2 ? step.loop->dst_bits : step.loop->src_bits;
  return divide_up(step.lanes * bits, 8);
}

}  // namespace

void Chain::reset(bool is_same_launch) {
  owed_ = 0;
  region_count_ = 0;
  if (!is_same_launch) worth_storing_.reset();
}

inline StepSet Chain::needs_of(StepSet set) const {
  StepSet needs = 0;
  for_each(set, [&](unsigned step) { needs |= notes_[step].needs; });
  return needs;
}

// The owed results that come from any of the steps.
inline StepSet Chain::resting_on(StepSet steps) const {
  if (steps == 0) return 0;
  return those_of(owed_, [&](unsigned step) { return (notes_[step].needs & steps) != 0; });
}

inline void Chain::note_makers(unsigned step) {
  StepSet needs = step_bit(step);
  std::uint32_t depth = 0;
#pragma GCC unroll 3
  for (const unsigned maker : steps_[step].makers) {
    if (maker == kNoStep) continue;
    needs |= notes_[maker].needs;
    depth = std::max(depth, notes_[maker].depth);
  }
  notes_[step].needs = needs;
  notes_[step].depth = depth + 1;
}

// A step that takes its maker's bits for another type needs them in memory.
inline bool Chain::fuses(const LaneStep& step) const {
  const simd::LaneLoop& loop = *step.loop;
  if (loop.fusion == simd::Fusion::None) return false;
  const auto agrees = [&](std::size_t operand, DType type) {
    return step.makers[operand] == kNoStep || steps_[step.makers[operand]].loop->key.dst() == type;
  };
  return agrees(0, loop.key.src()) && agrees(1, loop.key.src()) && agrees(2, loop.key.dst()) &&
         (loop.fusion != simd::Fusion::OnBits ||
          (step.makers[0] != kNoStep && (unfused_ & step_bit(step.makers[0])) == 0));
}

inline Chain::Region& Chain::region_of(Bytes bytes, std::uint32_t lanes, Access access) {
  for (Region& region : regions()) {
    if (region.bytes.begin == bytes.begin && region.bytes.end == bytes.end && region.lanes == lanes)
      return region;
  }
  return add_region(bytes, lanes, access);
}

Chain::Region& Chain::add_region(Bytes bytes, std::uint32_t lanes, Access access) {
  resolve_conflicts(access, bytes);
  for (Region& region : regions()) {
    if (region.bytes.meets(bytes)) region = {.owner = kNoStep};
  }
  const auto free = std::ranges::find_if(
      regions(), [](const Region& region) { return region.bytes.begin == nullptr; });
  return (free != regions().end() ? *free : regions_[region_count_++]) = {bytes, 0, lanes, kNoStep};
}

// For one more step, and the regions of its operands.
void Chain::make_room() {
  if (next_ % kBatchSteps == 0) {
    const StepSet oldest = (step_bit(kBatchSteps) - 1) << next_;
    store(resting_on(oldest));
    for (Region& region : regions()) region.readers &= ~oldest;
    unstored_ &= ~oldest;
    rerun_ &= ~oldest;
    slow_ &= ~oldest;
    unfused_ &= ~oldest;
    partial_ &= ~oldest;
  }
  if (region_count_ + 3 <= regions_.size()) return;
  const StepSet needed = needs_of(owed_);
  const auto is_idle = [&](const Region& region) {
    return region.owner == kNoStep && (region.readers & needed) == 0;
  };
  region_count_ -= std::ranges::remove_if(regions(), is_idle).size();
  for (Region& region : regions()) {
    if (region.owner != kNoStep) notes_[region.owner].region = &region;
  }
  if (region_count_ <= regions_.size() * 2 / 3) return;
  store_all();
  region_count_ = 0;
}

void Chain::add(const LaneStep& step) {
  if (next_ % kBatchSteps == 0 || region_count_ + 3 > regions_.size()) make_room();
  std::array<Region*, 3> sources{};
  Region* target = nullptr;
#pragma GCC unroll 3
  for (std::size_t k = 0; k < sources.size(); ++k) {
    const std::uint8_t* start = step.reads[k];
    if (start == nullptr || (step.in_gm >> k & 1) != 0) continue;
    Region& region = region_of({start, start + bytes_read(step, k)}, step.lanes, Access::Write);
    if (region.owner != kNoStep && notes_[region.owner].depth >= kMostDepth)
      store(step_bit(region.owner));
    sources[k] = &region;
    if (start == step.dst) target = &region;
  }
  if (target == nullptr)
    target = &region_of({step.dst, step.dst + bytes_read(step, 2)}, step.lanes, Access::Overwrite);

  // Nothing is stored from here on, so the owners stay.
  const unsigned index = next_;
  LaneStep& added = steps_[index] = step;
#pragma GCC unroll 3
  for (std::size_t k = 0; k < sources.size(); ++k) {
    if (sources[k] == nullptr) continue;
    added.makers[k] = sources[k]->owner;
    if (sources[k]->owner == kNoStep) sources[k]->readers |= step_bit(index);
  }
  note_makers(index);
  notes_[index].region = target;
  if (target->owner != kNoStep) owed_ &= ~step_bit(target->owner);
  target->owner = static_cast<std::uint8_t>(index);
  owed_ |= step_bit(index);
  if (step.loop->fusion >= simd::Fusion::Slow) slow_ |= step_bit(index);
  if (!fuses(added)) unfused_ |= step_bit(index);
  next_ = (index + 1) % kMostLaneSteps;
  accesses_since_step_ = 0;
}

void Chain::prepare(Access access, Bytes bytes) {
  if (bytes.begin == bytes.end) return;
  ++accesses_since_step_ > kMostAccesses ? store_all() : resolve_conflicts(access, bytes);
}

// Stores what the access would otherwise miss or spoil.
void Chain::resolve_conflicts(Access access, Bytes bytes) {
  // Steps that stay then read what was stored, and so may come to be in the way too.
  while (true) {
    StepSet owners = 0;
    StepSet readers = 0;
    for (Region& region : regions()) {
      if (!region.bytes.meets(bytes)) continue;
      if (access != Access::Read) readers |= region.readers;
      if (region.owner == kNoStep) continue;
      if (access != Access::Overwrite || region.bytes.begin < bytes.begin) {
        owners |= step_bit(region.owner);
      } else if (region.bytes.end <= bytes.end) {
        owed_ &= ~step_bit(std::exchange(region.owner, kNoStep));
      } else {
        steps_[region.owner].overwritten_bytes +=
            static_cast<std::uint32_t>(bytes.end - region.bytes.begin);
        partial_ |= step_bit(region.owner);
        region.bytes.begin = bytes.end;
        region.lanes = 0;
      }
    }
    const StepSet blocking = owners | resting_on(readers);
    if (blocking == 0) return;
    store(blocking);
  }
}

void Chain::before_gm_write(const std::uint8_t* start, std::uint64_t bytes) {
  const Bytes written{start, start + bytes};
  store(resting_on(those_of(needs_of(owed_), [&](unsigned index) {
    const LaneStep& step = steps_[index];
    const auto is_met = [&](const std::uint8_t* read) {
      return read != nullptr && written.meets({read, read + bytes_read(step, 0)});
    };
    return is_met(step.reads[0]) || is_met(step.reads[1]);
  })));
}

void Chain::store(StepSet set) {
  while ((set &= owed_) != 0) {
    const std::uint32_t lanes = steps_[std::countr_zero(set)].lanes;
    const StepSet alike = those_of(set, [&](unsigned step) { return steps_[step].lanes == lanes; });
    const StepSet stored = choose_stores(needs_of(alike), alike);
    run(needs_of(stored), stored, lanes, {});
  }
}

bool Chain::send(const std::uint8_t* start, std::uint64_t bytes, Outlet outlet) {
  const auto region = std::ranges::find_if(
      regions(), [&](const Region& known) { return known.bytes.begin == start; });
  if (region == regions().end() || region->owner == kNoStep || region->lanes == 0) return false;
  const std::uint32_t lane_bytes = steps_[region->owner].loop->dst_bits / 8;
  const auto lanes = static_cast<std::uint32_t>(bytes >> std::countr_zero(lane_bytes));
  if (lanes > region->lanes || std::uint64_t{lanes} * lane_bytes != bytes ||
      (folds(outlet.ending) && lane_bytes != sizeof(float))) {
    return false;
  }
  const StepSet needed = notes_[region->owner].needs;
  const StepSet stored = choose_stores(needed, 0);
  // An outlet takes its pass's last step, and a store takes every lane.
  if ((stored & ~needed) != 0 || (stored != 0 && lanes != region->lanes)) return false;
  run(needed, stored, lanes, outlet);
  return true;
}

Chain::Narrow Chain::widened_from(const std::uint8_t* start, std::uint64_t bytes) const {
  for (StepSet left = owed_ & ~unfused_; left != 0; left &= left - 1) {
    const int index = std::countr_zero(left);
    const Bytes owed = notes_[index].region->bytes;
    if (start < owed.begin || start + bytes > owed.end) continue;
    const LaneStep& step = steps_[index];
    const detail::LaneKey key = step.loop->key;
    if (key.op() > detail::LaneOp::CastRint || key.dst() != DType::Float32 ||
        step.makers[0] != kNoStep) {
      break;
    }
    return {step.reads[0] + (start - step.dst) / 2, key.src()};
  }
  return {};
}

inline std::size_t Chain::hash_of(unsigned step) const {
  const std::uint64_t mixed =
      (reinterpret_cast<std::uintptr_t>(steps_[step].dst) + steps_[step].loop->key.index) *
      0x9E3779B97F4A7C15;
  return (mixed >> 40) % worth_storing_.size();
}

inline StepSet Chain::choose_stores(StepSet needed, StepSet required) {
  // Of the costly steps that are about to run again, storing the last spares those before it.
  const StepSet repeated = those_of(needed & unstored_, [&](unsigned step) {
    return (notes_[step].needs & slow_) != 0 || notes_[step].depth > kMostCheapDepth ||
           (rerun_ & step_bit(step)) != 0;
  });
  StepSet earlier = 0;
  for_each(repeated, [&](unsigned step) { earlier |= notes_[step].needs & ~step_bit(step); });
  const auto learn = [&](unsigned step) { worth_storing_[hash_of(step)] = true; };
  for_each(repeated & ~earlier, learn);

  StepSet stored = required | those_of(needed & owed_, [&](unsigned step) {
                     return worth_storing_[hash_of(step)];
                   });
  for (StepSet unchecked = stored; unchecked != 0; stored |= unchecked) {
    StepSet readers = 0;
    for_each(unchecked, [&](unsigned step) { readers |= notes_[step].region->readers; });
    unchecked = resting_on(readers) & ~stored;
  }
  for_each(stored & unstored_, learn);
  return stored;
}

inline void Chain::run(StepSet needed, StepSet stored, std::uint32_t lanes, Outlet outlet) {
  std::array<std::uint8_t, kMostLaneSteps> order;
  std::size_t count = 0;
  oldest_first(needed, next_,
               [&](unsigned step) { order[count++] = static_cast<std::uint8_t>(step); });
  pass_.run({{order.data(), count}, stored, needed & unfused_, stored & partial_, lanes, outlet});
  owed_ &= ~stored;
  rerun_ |= needed & owed_ & unstored_;
  unstored_ = (unstored_ | (needed & owed_)) & ~stored;
  if (stored != 0) read_from_memory(stored);
}

// Lets the steps that stay find these results where they now are.
void Chain::read_from_memory(StepSet stored) {
  for_each(stored, [&](unsigned step) {
    notes_[step].region->owner = kNoStep;
    notes_[step].region->readers = 0;
  });
  oldest_first(needs_of(resting_on(stored)), next_, [&](unsigned step) {
    for (std::uint8_t& maker : steps_[step].makers) {
      if (maker == kNoStep || (stored & step_bit(maker)) == 0 ||
          steps_[maker].overwritten_bytes != 0)
        continue;
      notes_[maker].region->readers |= step_bit(step);
      maker = kNoStep;
    }
    note_makers(step);
  });
}

}  // namespace hostcore
