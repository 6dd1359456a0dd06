#include "ops/high_level/row_steps.h"

namespace hostcore {
namespace {

using simd::Stage;

constexpr DType kFloat = DType::Float32;
constexpr std::uint32_t kPieceLanes = simd::StageKit::kLongestBlock;

const simd::StageCode* stages_of(const Core& core, LaneKey key) {
  return loop_for(core, key).fusion->by_held;
}

}  // namespace

// One program serves all rows. Its lanes count on from row to row, so that its prefetches do, and
// each place then moves by what its own pitch has more than those lanes.
void RowSteps::run_blocks(const BatchData& result, const BatchData& folded,
                          std::uint32_t lanes) const {
  Core& core = call_.core();
  Pass& pass = core.memory.chain.pass();
  const simd::StageKit& kit = pass.kit();
  Stage program[kMostSteps + 3 + Pass::kClosingStages];
  Stage* next = program;
  const auto add_move = [&](simd::StageCode code, const BatchData& rows) {
    Stage& added = *next;
    next = simd::add_stage(next, code, simd::in_memory(rows.bytes));
    return &added.operands[0];
  };
  const DType from = source_.type;
  simd::Place* source = add_move(
      from == kFloat ? kit.load : *stages_of(core, {LaneOp::CastNone, kFloat, from}), source_);
  for (const Operation& step : operations()) {
    const bool divides_by_scalar = step.op == LaneOp::Div && step.second != Second::Row;
    const unsigned held = step.second == Second::Itself ? 3 : 1;
    next->operands[1] = simd::in_memory(step.values);
    next = simd::add_stage(
        next,
        divides_by_scalar ? kit.divide_by_scalar : stages_of(core, {step.op, kFloat, kFloat})[held],
        {}, detail::scalar_bits(step.scalar));
  }
  simd::Place unused{};
  simd::Place* stored = &unused;
  simd::Place* summed = &unused;
  if (const DType to = result.type; result.bytes != nullptr) {
    stored = add_move(
        to == kFloat ? kit.stores[0] : *stages_of(core, {LaneOp::CastRint, to, kFloat}), result);
  }
  if (folded.bytes != nullptr) summed = add_move(kit.folds[static_cast<int>(Fold::Sum)], folded);
  pass.close_program(next, source_.rows * lanes, count_);

  const std::uint64_t source_gap = source_.pitch - bytes_of(from, lanes);
  const std::uint64_t stored_gap = result.pitch - bytes_of(result.type, lanes);
  const std::uint64_t summed_gap = folded.pitch - lanes / kBlocksPerRepeat * sizeof(float);
  for (std::size_t row = 0; row < source_.rows; ++row) {
    for (std::uint32_t i = 0; i < count_; ++i) {
      const Operation& step = operations_[i];
      if (step.second == Second::Scalars)
        program[1 + i].scalar = detail::scalar_bits(step.values[row]);
      if (row != 0) program[1 + i].operands[1].base -= lanes * sizeof(float);
    }
    kit.run(program, row * lanes, (row + 1) * lanes);
    source->base += source_gap;
    stored->base += stored_gap;
    summed->base += summed_gap;
  }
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
      std::ranges::fill(divisors, scalar);
      second = divisors;
    }
    run_lanes(core, {step.op, kFloat, kFloat}, values, values, second, lanes,
              detail::scalar_bits(scalar));
  }
}

void RowSteps::run(const BatchData& result, const BatchData& folded) const {
  Core& core = call_.core();
  Pass& pass = core.memory.chain.pass();
  const std::uint32_t columns = call_.columns();
  const std::uint32_t tail = core.saturates() ? 0 : columns & ~(pass.block_lanes() - 1);
  if (tail != 0) run_blocks(result, folded, tail);
  for (std::uint32_t first = tail; first < columns; first += kPieceLanes) {
    const std::uint32_t lanes = std::min(kPieceLanes, columns - first);
    for (std::uint32_t row = 0; row < source_.rows; ++row) {
      alignas(kCacheLineBytes) float values[kPieceLanes];
      run_piece(values, row, first, lanes);
      if (result.bytes != nullptr) narrow(core, result.at(row, first), values, result.type, lanes);
      if (folded.bytes == nullptr) continue;
      pass.fold(reinterpret_cast<std::uint8_t*>(values), lanes,
                {folded.at(row, first / kBlocksPerRepeat), Outlet::Kind::Sum});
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
  const std::uint64_t pitch = Reducer::folded_bytes(columns);
  const BatchData folded{working_memory<Pass>(rows * pitch), pitch, rows};
  run(result, folded);
  const Reducer reducer(core, kFloat, Fold::Sum);
  for (std::uint32_t row = 0; row < rows; ++row)
    sums[row] = reducer.value_of(reducer.total_of_folded(folded.at(row), columns, false));
  return sums;
}

}  // namespace hostcore
