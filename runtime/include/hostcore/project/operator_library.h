#pragma once

// The whole host API. A project's build gives this for any toolkit header that hostcore has no file
// of that name for, so that only a missing function fails, and by its own name.

#include <string>

#include "hostcore/project/library_math.h"
#include "log/log.h"
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "securec.h"
#include "tiling/platform/platform_ascendc.h"
#if __has_include("tiling/tiling_api.h")
#include "tiling/tiling_api.h"
#endif

// The helpers of the vendor's operator libraries.
namespace Ops {
namespace Base {

template <class Context>
constexpr std::uint32_t GetUbBlockSize(Context* /*context*/) {
  return 32;
}

inline std::string ToString(ge::DataType type) {
  return ge::TypeUtils::DataTypeToSerialString(type);
}
inline std::string ToString(ge::Format format) { return ge::GetFormatName(format); }
inline std::string ToString(const gert::Shape& shape) {
  std::string text;
  for (std::size_t i = 0; i < shape.GetDimNum(); ++i)
    text += (i == 0 ? "" : ", ") + std::to_string(shape[i]);
  return "[" + text + "]";
}

inline bool IsUnknownRank(const gert::Shape& shape) {
  return shape.GetDimNum() == 1 && shape[0] == ge::UNKNOWN_DIM_NUM;
}
inline bool IsUnknownShape(const gert::Shape& shape) {
  for (std::size_t i = 0; i < shape.GetDimNum(); ++i) {
    if (shape[i] == ge::UNKNOWN_DIM) return true;
  }
  return false;
}
inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }

inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
  for (std::size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i)
    *context->GetOutputShape(i) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

}  // namespace Base
}  // namespace Ops

// Each library opens a namespace of its own for these.
namespace Ops {
namespace Math {
namespace OpTiling {}
}  // namespace Math
namespace NN {
namespace OpTiling {}
}  // namespace NN
namespace Cv {
namespace OpTiling {}
}  // namespace Cv
namespace Transformer {
namespace OpTiling {}
}  // namespace Transformer
}  // namespace Ops
