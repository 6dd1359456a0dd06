#pragma once

#include <utility>

#include "graph/types.h"
#include "hostcore/tensor_shape.h"

namespace ge {

class TensorDesc {
 public:
  TensorDesc() = default;
  explicit TensorDesc(Shape shape, Format format = FORMAT_ND, DataType type = DT_FLOAT)
      : shape_(std::move(shape)), format_(format), type_(type) {}

  Shape GetShape() const { return shape_; }
  Format GetFormat() const { return format_; }
  DataType GetDataType() const { return type_; }
  Shape GetOriginShape() const { return origin_shape_; }
  Format GetOriginFormat() const { return origin_format_; }

  void SetShape(const Shape& shape) { shape_ = shape; }
  void SetFormat(Format format) { format_ = format; }
  void SetDataType(DataType type) { type_ = type; }
  void SetOriginShape(const Shape& shape) { origin_shape_ = shape; }
  void SetOriginFormat(Format format) { origin_format_ = format; }

 private:
  Shape shape_;
  Format format_ = FORMAT_ND;
  DataType type_ = DT_FLOAT;
  Shape origin_shape_;
  Format origin_format_ = FORMAT_ND;
};

}  // namespace ge
