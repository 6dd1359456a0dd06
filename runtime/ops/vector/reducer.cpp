#include "ops/vector/reducer.h"

#include <bit>
#include <cfloat>
#include <cmath>

#include "ops/call.h"

namespace hostcore {
namespace {

constexpr float kLargestHalf = 65504;
constexpr std::uint64_t kFloatLanes = kRepeatBytes / sizeof(float);

simd::Ending ending_for(Fold fold) {
  using enum simd::Ending;
  return fold == Fold::Sum ? Sum : fold == Fold::Max ? Max : Min;
}

}  // namespace

std::uint32_t Reducer::bits_of(float value) const {
  if (is_half_) return Half(value).bits();
  return std::isnan(value) ? 0x7FC00000 : __builtin_bit_cast(std::uint32_t, value);
}

std::uint32_t Reducer::identity() const {
  if (fold_ == Fold::Sum) return 0;
  if (fold_ == Fold::Max) return is_half_ ? 0xFC00 : 0xFF800000;
  return is_half_ ? 0x7C00 : 0x7F800000;
}

// A half sum that overflows stops at the largest half in every mode.
float Reducer::add_with_care(float a, float b) const {
  float sum = a + b;
  if (saturates_ && std::isnan(sum)) return 0;
  if (saturates_ || (is_half_ && std::isfinite(sum))) {
    const float largest = is_half_ ? kLargestHalf : FLT_MAX;
    sum = std::clamp(sum, -largest, largest);
  }
  return is_half_ ? static_cast<float>(Half(sum)) : sum;
}

Reducer::Batch Reducer::batch_at(std::uint64_t first, const std::uint8_t* src, const Walk& walk,
                                 const Schedule& schedule, std::uint8_t* staged) const {
  const LaneMask mask = schedule.mask_of(first);
  const std::uint64_t alike = schedule.repeats - first - (mask == schedule.last_mask ? 0 : 1);
  const auto repeats = static_cast<std::uint32_t>(std::min<std::uint64_t>(alike, kBatchRepeats));
  src += walk.block_offset(first, 0);
  const std::size_t pitch = walk.block_offset(1, 0);
  if (mask == first_lanes(lanes()) && walk.strides.block == 1) return {first, repeats, src, pitch};

  const std::uint32_t size = element_bytes();
  const std::uint32_t word = is_half_ ? identity() * 0x10001 : identity();
  const std::uint32_t block[8] = {word, word, word, word, word, word, word, word};
  for (std::uint32_t at = 0; at < repeats * kRepeatBytes; at += kBlockBytes) {
    std::memcpy(staged + at, block, kBlockBytes);
  }
  const std::uint32_t piece = walk.strides.block == 1 ? lanes() : walk.lanes_per_block();
  for_each_run(mask, piece, [&](std::uint32_t lane, std::uint32_t count) {
    const std::uint8_t* from = src + walk.lane_offset(0, lane);
    std::uint8_t* to = staged + lane * size;
    for (std::uint32_t i = 0; i < repeats; ++i, from += pitch, to += kRepeatBytes) {
      count == 1 ? store(to, load(from)) : static_cast<void>(std::memmove(to, from, count * size));
    }
  });
  return {first, repeats, staged, kRepeatBytes};
}

void Reducer::fold(FoldGroup group, const Batch& batch, std::uint8_t* out) const {
  if (loops_.fold(fold_, group, out, batch.lanes, batch.pitch, batch.repeats)) [[likely]] {
    return;
  }
  const std::uint32_t size = element_bytes();
  const std::uint32_t results = group == FoldGroup::Pair    ? lanes() / 2
                                : group == FoldGroup::Block ? kBlocksPerRepeat
                                                            : 1;
  for (std::uint32_t repeat = 0; repeat < batch.repeats; ++repeat) {
    const std::uint8_t* from = batch.lanes + repeat * batch.pitch;
    float nodes[128];
    for (std::uint32_t i = 0; i < lanes(); ++i) nodes[i] = value_of(load(from + i * size));
    for (std::uint32_t count = lanes() / 2; count >= results; count /= 2) {
      for (std::uint32_t i = 0; i < count; ++i) {
        nodes[i] = add_with_care(nodes[2 * i], nodes[2 * i + 1]);
      }
    }
    for (std::uint32_t i = 0; i < results; ++i, out += size) store(out, bits_of(nodes[i]));
  }
}

std::uint32_t Reducer::add_in_sequence(const std::uint8_t* sums, std::uint64_t count) const {
  float sum = loops_.running_sum(sums, count);
  if (!std::isfinite(sum)) [[unlikely]] {
    sum = value_of(load(sums));
    for (std::uint64_t i = 1; i < count; ++i) {
      sum = add_with_care(sum, value_of(load(sums + i * element_bytes())));
    }
  }
  return bits_of(sum);
}

std::uint32_t Reducer::total(const std::uint8_t* src, const Walk& walk, const Schedule& schedule,
                             bool in_sequence) const {
  const std::uint32_t size = element_bytes();
  // Each level's results follow those of the level before.
  std::uint8_t* results = working_memory<Reducer>((2 * schedule.repeats + 64) * size);
  Walk level_walk = walk;
  Schedule level = schedule;
  while (true) {
    for_each_batch(src, level_walk, level, [&](const Batch& batch) {
      fold(FoldGroup::Repeat, batch, results + batch.first * size);
    });
    if (level.repeats == 1) return load(results);
    if (fold_ != Fold::Sum)
      return loops_.extreme(fold_, results, level.repeats, simd::Prefetching::idle(results));
    if (in_sequence) return add_in_sequence(results, level.repeats);
    src = results;
    results += level.repeats * size;
    level_walk = {{}, size * 8};
    level = Schedule::of_count(level.repeats, lanes());
  }
}

inline const simd::ReduceLoops& Reducer::loops_for(DType type) const {
  return HOSTCORE_FOR_ISA(memory_.fused.isa(), reduce_loops)(type);
}

// For a sum's loop.
inline simd::Prefetching Reducer::prefetching(const std::uint8_t* src, std::uint64_t count) const {
  const auto blocks =
      static_cast<std::uint32_t>(count >> std::countr_zero(memory_.fused.block_lanes()));
  return memory_.lookahead.spread(count * sizeof(float), blocks, src);
}

inline std::uint32_t Reducer::extreme(const simd::ReduceLoops& loops, const std::uint8_t* src,
                                      std::uint64_t count, std::uint64_t bytes) const {
  const auto rounds = static_cast<std::uint32_t>(bytes / kRepeatBytes);
  return loops.extreme(fold_, src, count, memory_.lookahead.spread(bytes, rounds, src));
}

std::uint32_t Reducer::total_as_floats(DType type, const std::uint8_t* src, std::uint64_t count,
                                       bool in_sequence) const {
  const simd::ReduceLoops& loops = loops_for(type);
  if (fold_ != Fold::Sum) {
    const std::uint32_t bits = extreme(loops, src, count, bytes_of(type, count));
    if (type != DType::Float16) return type == DType::Float32 ? bits : bits << 16;
    return bits_of(Half::from_bits(static_cast<std::uint16_t>(bits)));
  }
  const simd::Prefetching ahead = prefetching(src, count);
  if (in_sequence) return bits_of(loops.sum_in_sequence(src, count, ahead));
  std::uint8_t* eights = memory_.room_for_folds(eights_bytes(count));
  loops.sum_eights(eights, src, count, ahead);
  return total_of_eights(eights, count, false);
}

std::uint32_t Reducer::total(const std::uint8_t* src, std::uint64_t count, bool in_sequence) const {
  if (fold_ != Fold::Sum) return extreme(loops_, src, count, count * element_bytes());
  if (folds_in_registers()) return total_as_floats(DType::Float32, src, count, in_sequence);
  return total(src, {{}, element_bytes() * 8}, Schedule::of_count(count, lanes()), in_sequence);
}

std::uint32_t Reducer::total(Local src, std::uint64_t count, bool in_sequence) const {
  const std::uint64_t bytes = count * element_bytes();
  Chain& chain = memory_.chain;
  if (folds_in_registers() && !chain.is_empty()) {
    std::uint8_t* folded = memory_.room_for_folds(eights_bytes(count));
    const auto [is_sent, narrow] = chain.send(storage_at(src), bytes, {folded, ending_for(fold_)});
    if (narrow.start != nullptr)
      return total_as_floats(narrow.type, narrow.start, count, in_sequence);
    if (is_sent) {
      if (fold_ == Fold::Sum) return total_of_eights(folded, count, in_sequence);
      // A zero may have the wrong sign.
      if (value_of(load(folded)) != 0) return load(folded);
    }
  }
  return total(memory_.read(src, bytes), count, in_sequence);
}

const std::uint8_t* Reducer::sums_of_groups(FoldGroup group, Local src, std::uint64_t count) const {
  const std::uint64_t bytes = count * sizeof(float);
  std::uint8_t* sums = memory_.room_for_folds(eights_bytes(count));
  const auto [is_sent, narrow] =
      memory_.chain.send(storage_at(src), bytes, {sums, simd::Ending::Sum});
  if (!is_sent) {
    const bool is_narrow = narrow.start != nullptr;
    const std::uint8_t* start = is_narrow ? narrow.start : memory_.read(src, bytes);
    loops_for(is_narrow ? narrow.type : DType::Float32)
        .sum_eights(sums, start, count, prefetching(start, count));
  }
  loops_.finish_groups(sums, count / kBlocksPerRepeat, group == FoldGroup::Repeat);
  return sums;
}

std::uint32_t Reducer::total_of_eights(std::uint8_t* eights, std::uint64_t count,
                                       bool in_sequence) const {
  // A block may be two repeats, and one that has no lane does not count.
  const std::uint64_t filled = ((count - 1) | (memory_.fused.block_lanes() - 1)) + 1;
  const std::uint64_t lanes = std::min(filled, round_up(count, kFloatLanes));
  return bits_of(loops_.finish_sum(eights, lanes / kBlocksPerRepeat, in_sequence));
}

void Reducer::totals_of_eights(std::uint8_t* eights, std::uint64_t pitch, std::uint32_t rows,
                               std::uint64_t count, float* totals) const {
  const std::uint64_t repeats = count / kFloatLanes;
  if (rows > 2 && count % kFloatLanes == 0 && repeats <= simd::kMostRowRepeats)
    return loops_.finish_rows(totals, eights, pitch, rows, repeats);
  for (std::uint32_t row = 0; row < rows; ++row)
    totals[row] = value_of(total_of_eights(eights + row * pitch, count, false));
}

std::uint64_t Reducer::find(std::uint32_t extreme, const std::uint8_t* src,
                            std::uint64_t count) const {
  const std::uint32_t magnitude = is_half_ ? 0x7FFF : 0x7FFFFFFF;
  const std::uint32_t first_nan = is_half_ ? 0x7C01 : 0x7F800001;
  simd::BitRange range{~0U, extreme, 0};
  if ((extreme & magnitude) == 0) range = {magnitude, 0, 0};
  if ((extreme & magnitude) >= first_nan) range = {magnitude, first_nan, magnitude - first_nan};
  return loops_.find_first(range, src, count);
}

std::uint32_t Reducer::find_lane(std::uint32_t extreme, const std::uint8_t* repeat,
                                 LaneMask mask) const {
  // Inactive lanes hold the identity, and it is the extreme only if all active lanes hold it too.
  if (extreme == identity()) return lowest_lane(mask);
  return static_cast<std::uint32_t>(find(extreme, repeat, lanes()));
}

}  // namespace hostcore
