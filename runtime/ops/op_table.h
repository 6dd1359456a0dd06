#pragma once

#include <vector>

#include "hostcore/detail/lane_op.h"
#include "machine/op_info.h"

// The table of operations. Element-wise ones have their rows in vector/lane_rows.cpp, and their
// types with their loops in simd/. Every other row stands in the file that does its work.
namespace hostcore {

// A row that enters itself in the table. Define it at namespace scope.
class Op : public OpInfo {
 public:
  explicit Op(const OpInfo& info) noexcept;

 private:
  friend std::vector<const OpInfo*> all_operations();

  const Op* previous_;
};

const OpInfo& info_of(detail::LaneOp op);

std::vector<const OpInfo*> all_operations();

}  // namespace hostcore
