#include "ops/op_table.h"

#include <utility>

namespace hostcore {
namespace {

constinit const Op* last_op = nullptr;

}  // namespace

Op::Op(const OpInfo& info) noexcept : OpInfo(info), previous_(std::exchange(last_op, this)) {}

std::vector<const OpInfo*> all_operations() {
  std::vector<const OpInfo*> rows;
  for (const Op* op = last_op; op != nullptr; op = op->previous_) rows.push_back(op);
  for (int op = 0; op < static_cast<int>(detail::LaneOp::Count); ++op)
    rows.push_back(&info_of(static_cast<detail::LaneOp>(op)));
  return rows;
}

}  // namespace hostcore
