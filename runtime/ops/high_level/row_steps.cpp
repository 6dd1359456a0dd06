#include "ops/high_level/row_steps.h"

#include <bit>

namespace hostcore {
namespace {

using simd::Ending;
using simd::Term;

constexpr DType kFloat = DType::Float32;
constexpr std::uint32_t kPieceLanes = 512;

std::uintptr_t address_of(const void* bytes) { return reinterpret_cast<std::uintptr_t>(bytes); }

}  // namespace

bool RowSteps::run_blocks(const BatchData& result, const BatchData& eights,
                          std::uint32_t lanes) const {
  FusedLoop& fused = call_.core().memory.fused;
  // With the casts on either side.
  std::array<Term, kMostSteps + 2> terms;
  std::array<simd::TermData, kMostSteps + 2> data;
  simd::Outline outline{.isa = fused.isa(),
                        .ending = eights.bytes != nullptr ? Ending::Sum : Ending::None};
  std::uint8_t& count = outline.count;
  const auto previous = [&] {
    return count == 0 ? Term::kInMemory : static_cast<std::uint8_t>(count - 1);
  };
  const auto add_term = [&](LaneKey key, std::uint8_t second = Term::kInMemory) {
    terms[count] = {key.index, {previous(), second, Term::kInMemory}};
    ++count;
  };
  if (source_.type != kFloat) add_term({LaneOp::CastNone, kFloat, source_.type});
  simd::TermData* const steps = &data[count];
  for (const Operation& step : operations()) {
    data[count] = {.reads = {0, address_of(step.values)},
                   .scalar = detail::scalar_bits(step.scalar)};
    add_term({step.op, kFloat, kFloat}, step.second == Second::Itself ? previous()
                                        : step.second == Second::Row  ? Term::kInMemory
                                                                      : Term::kScalar);
  }
  if (result.type != kFloat) add_term({LaneOp::CastRint, result.type, kFloat});
  terms[count - 1].is_stored = result.bytes != nullptr;

  const std::uint32_t blocks = lanes / fused.block_lanes();
  outline.prefetches = fused.plan_prefetches(
      source_.rows * blocks, std::uint64_t{source_.rows} * lanes * sizeof(float) * count_);
  const auto code = fused.find({outline, terms.data()}).code;
  if (code == nullptr) return false;
  const bool squares_source = operations_[0].second == Second::Itself;
  data[0].reads[0] = address_of(source_.bytes);
  std::uint64_t& dst = data[count - 1].dst = address_of(result.bytes);
  fused.frame.outlet = address_of(eights.bytes);
  for (std::uint32_t row = 0, rows = source_.rows; row < rows; ++row) {
    if (squares_source) data[0].reads[1] = data[0].reads[0];
    for (unsigned left = by_row_; left != 0; left &= left - 1) {
      const int i = std::countr_zero(left);
      steps[i].scalar = std::bit_cast<std::uint32_t>(operations_[i].values[row]);
    }
    code(&fused.frame, blocks, data.data());
    data[0].reads[0] += source_.pitch;
    dst += result.pitch;
    fused.frame.outlet += eights.pitch;
  }
  return true;
}

void RowSteps::run_piece(float* values, std::uint32_t row, std::uint32_t first,
                         std::uint32_t lanes) const {
  Core& core = call_.core();
  widen(core, values, source_.at(row, first), source_.type, lanes);
  for (const Operation& step : operations()) {
    const float scalar = step.second == Second::Scalars ? step.values[row] : step.scalar;
    const float* second = step.second == Second::Row ? step.values + first : values;
    float divisors[kPieceLanes];
    if (step.op == LaneOp::Div && step.second != Second::Row) {
      std::fill_n(divisors, lanes, scalar);
      second = divisors;
    }
    run_lanes(core, {step.op, kFloat, kFloat}, values, values, second, lanes,
              detail::scalar_bits(scalar));
  }
}

void RowSteps::run(const BatchData& result, const BatchData& eights) const {
  Core& core = call_.core();
  const std::uint32_t columns = call_.columns();
  std::uint32_t tail = core.saturates() ? 0 : columns & ~(core.memory.fused.block_lanes() - 1);
  if (tail != 0 && !run_blocks(result, eights, tail)) tail = 0;
  for (std::uint32_t first = tail; first < columns; first += kPieceLanes) {
    const std::uint32_t lanes = std::min(kPieceLanes, columns - first);
    for (std::uint32_t row = 0; row < source_.rows; ++row) {
      alignas(kCacheLineBytes) float values[kPieceLanes];
      run_piece(values, row, first, lanes);
      if (result.bytes != nullptr) narrow(core, result.at(row, first), values, result.type, lanes);
      if (eights.bytes == nullptr) continue;
      HOSTCORE_FOR_ISA(core.isa(), reduce_loops)
      (kFloat).sum_eights(eights.at(row, first / kBlocksPerRepeat),
                          reinterpret_cast<std::uint8_t*>(values), lanes,
                          simd::Prefetching::idle(values));
    }
  }
}

PerRow RowSteps::store_and_sum(const BatchData& result) const {
  Core& core = call_.core();
  const std::uint32_t columns = call_.columns();
  const std::uint32_t rows = source_.rows;
  PerRow sums{};
  if (core.saturates()) {
    // Each node of the tree saturates, which a fold's do not.
    float* terms = working_memory<RowSteps, float>(std::size_t{rows} * columns);
    store(BatchData::of_floats(terms, rows, columns));
    for (std::uint32_t row = 0; row < rows; ++row, terms += columns) {
      if (result.bytes != nullptr) narrow(core, result.at(row), terms, result.type, columns);
      sums[row] = call_.total(Fold::Sum, terms);
    }
    return sums;
  }
  const std::uint64_t pitch = Reducer::eights_bytes(columns);
  const BatchData eights{core.memory.room_for_folds(rows * pitch), pitch, rows};
  run(result, eights);
  Reducer(core, kFloat, Fold::Sum)
      .totals_of_eights(eights.bytes, pitch, rows, columns, sums.data());
  return sums;
}

}  // namespace hostcore
