#pragma once

#include <string>

#include "graph/tensor.h"
#include "hostcore/input_error.h"

namespace ge {

// A node of a graph. hostcore has no graph mode, and never calls the plugins and callbacks that
// take one. They compile against this, and any use of it throws hostcore::InputError.
class Operator {
 public:
#define HOSTCORE_GRAPH_CALL(Result, Name)                                                    \
  template <class... Arguments>                                                              \
  Result Name(Arguments&&...) const {                                                        \
    throw hostcore::InputError("ge::Operator::" #Name " needs graph mode, which is absent"); \
  }
  HOSTCORE_GRAPH_CALL(graphStatus, GetAttr)
  HOSTCORE_GRAPH_CALL(Operator&, SetAttr)
  HOSTCORE_GRAPH_CALL(graphStatus, GetName)
  HOSTCORE_GRAPH_CALL(graphStatus, GetOpType)
  HOSTCORE_GRAPH_CALL(std::size_t, GetInputsSize)
  HOSTCORE_GRAPH_CALL(std::size_t, GetOutputsSize)
  HOSTCORE_GRAPH_CALL(TensorDesc, GetInputDesc)
  HOSTCORE_GRAPH_CALL(TensorDesc, GetInputDescByName)
  HOSTCORE_GRAPH_CALL(TensorDesc, GetOutputDesc)
  HOSTCORE_GRAPH_CALL(TensorDesc, GetOutputDescByName)
  HOSTCORE_GRAPH_CALL(graphStatus, UpdateInputDesc)
  HOSTCORE_GRAPH_CALL(graphStatus, UpdateOutputDesc)
  HOSTCORE_GRAPH_CALL(void, DynamicInputRegister)
  HOSTCORE_GRAPH_CALL(void, DynamicOutputRegister)
#undef HOSTCORE_GRAPH_CALL
};

}  // namespace ge
