#include "machine/pass_runner.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <limits>

#include "simd/move_loops.h"
#include "simd/reduce_loops.h"

namespace hostcore {
namespace {

using simd::Ending;
using simd::Term;

constexpr std::size_t kOtherLanes = simd::kMostVectorLanes;

bool is_extreme(Ending ending) { return ending == Ending::Max || ending == Ending::Min; }

const simd::ReduceLoops& float_folds(Isa isa) {
  return HOSTCORE_FOR_ISA(isa, reduce_loops)(DType::Float32);
}

float extreme_of(Isa isa, Ending ending, const void* values, std::size_t count) {
  const auto fold = ending == Ending::Max ? simd::Fold::Max : simd::Fold::Min;
  return std::bit_cast<float>(float_folds(isa).extreme(
      fold, static_cast<const std::uint8_t*>(values), count, simd::Prefetching::idle(values)));
}

// For the Lookahead.
std::uint64_t work_of(const Pass& pass) {
  return std::uint64_t{pass.lanes} * pass.rows * sizeof(float) * pass.outline.count;
}

std::uint8_t* bytes_at(std::uintptr_t address) { return reinterpret_cast<std::uint8_t*>(address); }
std::uintptr_t address_of(const void* bytes) { return reinterpret_cast<std::uintptr_t>(bytes); }

}  // namespace

inline std::uint32_t PassRunner::run_as_one_loop(const Pass& pass, std::uint8_t* outlet) {
  const int block_bits = std::countr_zero(fused_.block_lanes());
  const std::uint32_t blocks = pass.is_column() ? pass.rows : pass.lanes >> block_bits;
  if (pass.unfused != 0 || blocks == 0) return 0;
  Ending ending = pass.outline.ending;
  if (ending == Ending::Stream &&
      (address_of(outlet) | pass.outline.outlet_pitch) % kCacheLineBytes != 0) {
    if (!pass.is_column()) return 0;
    ending = Ending::FarCopy;
  }
  const simd::Prefetches prefetches =
      pass.prefetches ? fused_.plan_prefetches(blocks, work_of(pass)) : simd::Prefetches();
  const std::atomic_ref last(pass.routines[prefetches.count != 0 ? 1 : 0]);
  const simd::Routine* routine = last.load(std::memory_order_acquire);
  if (routine == nullptr || routine->outline.ending != ending ||
      routine->outline.prefetches != prefetches) {
    simd::Outline outline = pass.outline;
    outline.ending = ending;
    outline.prefetches = prefetches;
    routine = &fused_.find({outline, pass.terms.data()});
    last.store(routine, std::memory_order_release);
  }
  if (routine->code == nullptr) return 0;
  fused_.frame.outlet = address_of(is_extreme(ending) ? static_cast<void*>(&extremes_) : outlet);
  routine->code(&fused_.frame, blocks, data_.data());
  return pass.is_column() ? pass.lanes : blocks << block_bits;
}

void PassRunner::run(const Pass& pass, const std::uint64_t* words, std::uint8_t* outlet) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  for (const auto [offset, word, addend] : pass.arguments) {
    const std::uint64_t value = words[word] + addend;
    std::memcpy(reinterpret_cast<char*>(data_.data()) + offset, &value, sizeof(value));
  }
  const Ending ending = pass.outline.ending;
  if (is_extreme(ending)) extremes_.fill(ending == Ending::Max ? -kInfinity : kInfinity);
  outlet += pass.outlet_offset;
  if (const std::uint32_t done = run_as_one_loop(pass, outlet); done != pass.lanes) {
    pass_ = &pass;
    outlet_ = outlet;
    ending_ = ending;
    run_in_strips(done);
  }
  if (!is_extreme(ending)) return;
  const float extreme = extreme_of(fused_.isa(), ending, extremes_.data(), kOtherLanes + 1);
  std::memcpy(outlet, &extreme, sizeof(extreme));
}

void PassRunner::run_in_strips(std::size_t first) {
  const Pass& pass = *pass_;
  // Not value-initialised, so that only the pages in use are ever touched.
  if (buffers_ == nullptr) buffers_.reset(new Buffer[simd::kMostTerms + 2]);
  if (pass.is_column() || pass.lanes - first < fused_.block_lanes()) {
    for (std::size_t row = 0; row < pass.rows; ++row) run_own_loops({row, first, pass.lanes});
    return;
  }
  std::size_t head = ending_ == Ending::Stream ? lanes_before_a_cache_line() : 0;
  if (head == SIZE_MAX) {
    head = 0;
    ending_ = Ending::FarCopy;
  }
  // With so little to do, the lanes before and after the whole lines would cost more than a copy.
  if (head != 0 && pass.lanes <= kStripLanes && pass.terms.size() <= 2) {
    lookahead_.prefetch(work_of(pass));
    return run_own_loops({0, 0, pass.lanes});
  }
  plan_segments();
  // A lone step that does not prefetch needs no buffer either.
  const bool is_straight =
      !pass.prefetches && !pass.terms[0].is_stored && !pass.loops[0]->reads_dst;
  const bool is_one_call = is_straight || (has_routine_ && segments_.size() == 1);
  const std::size_t length = is_one_call ? pass.lanes : kStripLanes;
  const std::size_t tail = head + ((pass.lanes - head) & ~std::size_t{fused_.block_lanes() - 1});
  if (head != 0) run_own_loops({0, 0, head});
  for (first = head; first < tail; first += length) {
    const Strip strip{0, first, std::min(first + length, tail)};
    if (!has_routine_ && pass.prefetches)
      lookahead_.prefetch(strip.lanes() * sizeof(float) * pass.terms.size());
    run_blocks(strip);
  }
  if (tail != pass.lanes) run_own_loops({0, tail, pass.lanes});
}

// Streaming stores have to fill whole cache lines. SIZE_MAX if no lane of a block begins one.
std::size_t PassRunner::lanes_before_a_cache_line() const {
  const std::size_t bytes = -address_of(outlet_) % kCacheLineBytes;
  const std::size_t size = pass_->loops.back()->dst_bits / 8;
  return bytes % size != 0 || bytes / size >= fused_.block_lanes() ? SIZE_MAX : bytes / size;
}

void PassRunner::plan_segments() {
  segments_.clear();
  has_routine_ = false;
  const std::uint32_t count = pass_->outline.count;
  for (std::uint32_t first = 0, end = 0; first < count; first = end) {
    end = std::min<std::uint32_t>(first + std::countr_zero(pass_->unfused >> first), count);
    end == first ? segments_.push_back({first, ++end}) : add_fused_segment(first, end);
  }
}

// Results pass to and from the other segments through memory.
void PassRunner::add_fused_segment(std::uint32_t first, std::uint32_t end) {
  const Pass& pass = *pass_;
  std::array<Term, simd::kMostTerms> terms;
  for (std::uint32_t i = first; i < pass.outline.count; ++i) {
    Term& term = terms[i - first] = pass.terms[i];
    for (std::uint8_t& maker : term.makers) {
      if (maker >= end) continue;
      if (i >= end && maker >= first) terms[maker - first].is_stored = true;
      maker = maker < first ? Term::kInMemory : maker - first;
    }
  }
  simd::Outline outline{.count = static_cast<std::uint8_t>(end - first),
                        .isa = pass.outline.isa,
                        .ending = end == pass.outline.count ? ending_ : Ending::None};
  // The first routine prefetches for them all.
  if (!has_routine_ && pass.prefetches)
    outline.prefetches = fused_.plan_prefetches(pass.lanes / fused_.block_lanes(), work_of(pass));
  const simd::Routine& routine = fused_.find({outline, terms.data()});
  if (routine.code != nullptr) {
    has_routine_ = true;
    return segments_.push_back({first, end, &routine});
  }
  for (std::uint32_t i = first; i < end; ++i) segments_.push_back({i, i + 1});
}

std::uint8_t* PassRunner::result_at(std::size_t index, Strip strip) const {
  const Term& term = pass_->terms[index];
  if (!term.is_stored) return buffers_[index].bytes;
  return bytes_at(data_[index].dst + strip.row * term.pitches[2] +
                  strip.first * pass_->loops[index]->dst_bits / 8);
}

const std::uint8_t* PassRunner::operand_at(std::size_t index, std::size_t operand, Strip strip) {
  const Term& term = pass_->terms[index];
  const simd::LaneLoop& loop = *pass_->loops[index];
  const std::uint8_t maker = term.makers[operand];
  if (maker < simd::kMostTerms) return result_at(maker, strip);
  const std::size_t size = (operand == 2 ? loop.dst_bits : loop.src_bits) / 8;
  const std::uintptr_t row = data_[index].reads[operand] + strip.row * term.pitches[operand];
  if (maker != Term::kOneBlock) return bytes_at(row + strip.first * size);
  std::uint8_t* copies = buffers_[simd::kMostTerms + operand].bytes;
  for (std::size_t at = 0; at < strip.lanes() * size; at += kBlockBytes)
    std::memcpy(copies + at, bytes_at(row), kBlockBytes);
  return copies;
}

std::uint8_t* PassRunner::outlet_at(Strip strip) const {
  if (ending_ == Ending::Sum) return outlet_ + strip.first / 8 * sizeof(float);
  return bytes_at(address_of(outlet_) + strip.row * pass_->outline.outlet_pitch +
                  strip.first * pass_->loops.back()->dst_bits / 8);
}

void PassRunner::run_blocks(Strip strip) {
  for (const Segment& segment : segments_) {
    if (segment.routine != nullptr) {
      run_routine(segment, strip);
    } else if (segment.end != pass_->terms.size()) {
      run_own_loop(segment.first, strip, result_at(segment.first, strip));
    } else {
      run_last_term(strip);
    }
  }
}

void PassRunner::run_own_loops(Strip strip) {
  for (std::size_t i = 0; i < pass_->terms.size(); ++i) run_own_loop(i, strip, result_at(i, strip));
  feed_outlet(strip);
}

void PassRunner::run_routine(const Segment& segment, Strip strip) {
  std::array<simd::TermData, simd::kMostTerms> data;
  for (std::uint32_t i = segment.first; i < segment.end; ++i) {
    const auto operand = [&](std::size_t which) { return address_of(operand_at(i, which, strip)); };
    data[i - segment.first] = {
        address_of(result_at(i, strip)), {operand(0), operand(1), operand(2)}, data_[i].scalar};
  }
  fused_.frame.outlet = is_extreme(ending_) ? address_of(&extremes_) : address_of(outlet_at(strip));
  segment.routine->code(&fused_.frame, strip.lanes() / fused_.block_lanes(), data.data());
}

void PassRunner::run_own_loop(std::size_t term, Strip strip, std::uint8_t* dst, bool stream) {
  const simd::LaneLoop& loop = *pass_->loops[term];
  if (const std::uint8_t* old = loop.reads_dst ? operand_at(term, 2, strip) : dst; old != dst)
    std::memcpy(dst, old, strip.lanes() * loop.dst_bits / 8);
  const std::uint8_t* src0 = loop.sources > 0 ? operand_at(term, 0, strip) : dst;
  const std::uint8_t* src1 = loop.sources > 1 ? operand_at(term, 1, strip) : src0;
  loop.run(dst, src0, src1, strip.lanes(), data_[term].scalar, stream);
}

// By its own loop, on whole blocks.
void PassRunner::run_last_term(Strip strip) {
  const std::size_t last = pass_->terms.size() - 1;
  const simd::LaneLoop& loop = *pass_->loops[last];
  if (ending_ == Ending::FarCopy && strip.lanes() <= kStripLanes) {
    const std::uintptr_t ahead = address_of(outlet_at(strip)) + simd::kStoreLead;
    prefetch_lines(ahead, ahead + strip.lanes() * loop.dst_bits / 8);
  }
  if (copies(ending_) && !pass_->terms[last].is_stored && !loop.reads_dst)
    return run_own_loop(last, strip, outlet_at(strip), ending_ == Ending::Stream);
  run_own_loop(last, strip, result_at(last, strip));
  feed_outlet(strip);
}

// With the last term's result, which its own loop has left in its place.
void PassRunner::feed_outlet(Strip strip) {
  const Isa isa = fused_.isa();
  const std::uint8_t* from = result_at(pass_->terms.size() - 1, strip);
  const std::size_t bytes = strip.lanes() * pass_->loops.back()->dst_bits / 8;
  if (ending_ == Ending::Sum) {
    float_folds(isa).sum_eights(outlet_at(strip), from, strip.lanes(),
                                simd::Prefetching::idle(from));
  } else if (is_extreme(ending_)) {
    extremes_[kOtherLanes + 1] = extreme_of(isa, ending_, from, strip.lanes());
    extremes_[kOtherLanes] = extreme_of(isa, ending_, &extremes_[kOtherLanes], 2);
  } else if (ending_ == Ending::Stream) {
    lookahead_.copy(HOSTCORE_FOR_ISA(isa, stream_copy), outlet_at(strip), from, bytes);
  } else if (ending_ != Ending::None) {
    std::memcpy(outlet_at(strip), from, bytes);
  }
}

}  // namespace hostcore
