#pragma once

#include <initializer_list>
#include <memory>

#include "hostcore/detail/tiling_choice.h"
#include "hostcore/project/host_exports.h"

namespace gert {

// Registers an operator's functions apart from its OpDef.
class OpImplRegisterV2 {
 public:
  HOSTCORE_LOCAL explicit OpImplRegisterV2(const char* op)
      : functions_(&hostcore::project::this_package().functions[op]) {}

  OpImplRegisterV2& Tiling(ge::graphStatus (*function)(TilingContext*),
                           std::size_t /*most_bytes*/ = 0) {
    functions_->tiling = function;
    return *this;
  }
  template <class CompileInfo>
  OpImplRegisterV2& TilingParse(ge::graphStatus (*function)(TilingParseContext*)) {
    functions_->parse = function;
    functions_->make_compile_info = [] {
      return std::shared_ptr<void>(std::make_shared<CompileInfo>());
    };
    return *this;
  }
  OpImplRegisterV2& InferShape(ge::graphStatus (*function)(InferShapeContext*)) {
    functions_->infer_shape = function;
    return *this;
  }
  OpImplRegisterV2& InferDataType(ge::graphStatus (*function)(InferDataTypeContext*)) {
    functions_->infer_type = function;
    return *this;
  }

  // Every input's values are on the host already, and shapes are always known.
  OpImplRegisterV2& InputsDataDependency(std::initializer_list<std::int32_t>) { return *this; }
  OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<std::int32_t>) {
    return *this;
  }
  OpImplRegisterV2& HostInputs(std::initializer_list<std::int32_t>) { return *this; }
  OpImplRegisterV2& InferShapeRange(ge::graphStatus (*)(InferShapeRangeContext*)) { return *this; }

 private:
  hostcore::project::Functions* functions_;
};

using OpImplRegister = OpImplRegisterV2;

}  // namespace gert

#define IMPL_OP(op)                                                             \
  __attribute__((unused)) static const ::gert::OpImplRegisterV2 HOSTCORE_PASTE( \
      hostcore_impl_of_, __COUNTER__) = ::gert::OpImplRegisterV2(#op)
#define IMPL_OP_OPTILING(op) IMPL_OP(op)
#define IMPL_OP_INFERSHAPE(op) IMPL_OP(op)
