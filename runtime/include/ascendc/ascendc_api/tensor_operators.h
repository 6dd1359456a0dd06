#pragma once

#include "ascendc_api/issue_lanes.h"
#include "hostcore/detail/compare.h"

namespace hostcore::detail {

// A tensor in an expression. It notes the line, as an operator can have no defaulted parameter.
struct TensorOperand {
  template <class T>
  TensorOperand(const AscendC::LocalTensor<T>& tensor, Site where = Site::here())
      : place(tensor.place()), type(dtype_of<T>), size(tensor.GetSize()), site(where) {}

  Local place;
  DType type;
  std::uint32_t size;
  Site site;
};

// Runs when it is assigned, over as many elements as all three tensors have.
template <class Operation>
struct [[nodiscard]] TensorExpression {
  template <class T>
  void assign_to(const AscendC::LocalTensor<T>& dst) const {
    if (a.type != b.type)
      fail(FaultId::Unsupported, a.site, "a tensor operator takes two tensors of one type");
    const std::uint32_t sources = a.size < b.size ? a.size : b.size;
    const auto up_to = [&](std::uint32_t room) { return room < sources ? room : sources; };
    if constexpr (std::is_same_v<Operation, LaneOp>) {
      issue_lanes({operation, dtype_of<T>, a.type}, dst.place(), a.place, b.place, 0,
                  up_to(dst.GetSize()), a.site);
    } else {
      issue(CompareLanes{{&compare_unit, a.site},
                         &dst.place(),
                         a.place,
                         &b.place,
                         0,
                         a.type,
                         operation,
                         up_to(dst.GetLength() * 8),
                         nullptr});
    }
  }

  Operation operation;
  TensorOperand a;
  TensorOperand b;
};

}  // namespace hostcore::detail

// `dst = a * b` writes dst's elements, and `dst = a < b` one bit for each.
namespace AscendC {

#define HOSTCORE_OPERATOR(symbol, Operation, name)                                  \
  inline hc::TensorExpression<hc::Operation> operator symbol(hc::TensorOperand a,   \
                                                             hc::TensorOperand b) { \
    return {hc::Operation::name, a, b};                                             \
  }

// clang-format off
HOSTCORE_OPERATOR(+, LaneOp, Add)
HOSTCORE_OPERATOR(-, LaneOp, Sub)
HOSTCORE_OPERATOR(*, LaneOp, Mul)
HOSTCORE_OPERATOR(/, LaneOp, Div)
HOSTCORE_OPERATOR(&, LaneOp, And)
HOSTCORE_OPERATOR(|, LaneOp, Or)
HOSTCORE_OPERATOR(<, Relation, Less)
HOSTCORE_OPERATOR(>, Relation, Greater)
HOSTCORE_OPERATOR(==, Relation, Equal)
HOSTCORE_OPERATOR(<=, Relation, LessOrEqual)
HOSTCORE_OPERATOR(>=, Relation, GreaterOrEqual)
HOSTCORE_OPERATOR(!=, Relation, NotEqual)
// clang-format on

#undef HOSTCORE_OPERATOR

}  // namespace AscendC
