#pragma once

#include "ops/high_level/rows.h"

namespace hostcore {

// Basic instructions on a batch of rows as floats, each on the result of the one before:
//
//   const PerRow sums = RowSteps(call, x).then(LaneOp::Adds, shifts).then(LaneOp::Exp).sums();
//
// Nothing runs until `store` or `sums`. Whole blocks then stay in the host's registers, and only a
// row's tail, or a row in saturation mode, goes through the instructions' own loops.
class RowSteps {
 public:
  RowSteps(const RowCall& call, const BatchData& source) : call_(call), source_(source) {}

  // The operation is one that fuses, and does not read its dst. Its second
  // operand is one scalar, a scalar for each row, or one row for all. The last two are borrowed.
  RowSteps& then(LaneOp op, float scalar = 0) { return add({op, Second::Scalar, scalar}); }
  RowSteps& then(LaneOp op, const PerRow& scalars) {
    by_row_ |= 1U << count_;
    return add({op, Second::Scalars, 0, scalars.data()});
  }
  RowSteps& then(LaneOp op, const float* row) { return add({op, Second::Row, 0, row}); }
  RowSteps& squared() { return add({LaneOp::Mul, Second::Itself}); }

  // The result may replace the source.
  void store(const BatchData& result) const { run(result, {}); }
  // By the tree of adjacent pairs.
  PerRow sums() const { return store_and_sum({}); }
  PerRow store_and_sum(const BatchData& result) const;

 private:
  static constexpr std::uint32_t kMostSteps = 4;

  enum class Second : std::uint8_t { Scalar, Scalars, Row, Itself };

  struct Operation {
    LaneOp op;
    Second second;
    float scalar;
    const float* values;
  };

  RowSteps& add(const Operation& operation) {
    operations_.at(count_++) = operation;
    return *this;
  }
  std::span<const Operation> operations() const { return {operations_.data(), count_}; }
  // Either may have no bytes. `eights` is as for an Outlet.
  void run(const BatchData& result, const BatchData& eights) const;
  // False if no loop could be compiled.
  bool run_blocks(const BatchData& result, const BatchData& eights, std::uint32_t lanes) const;
  void run_piece(float* values, std::uint32_t row, std::uint32_t first, std::uint32_t lanes) const;

  const RowCall& call_;
  BatchData source_;
  std::uint32_t count_ = 0;
  unsigned by_row_ = 0;  // a bit for each operation that has a scalar for each row
  std::array<Operation, kMostSteps> operations_;
};

}  // namespace hostcore
