#pragma once

#include <vector>

#include "exe_graph/runtime/extended_kernel_context.h"

namespace gert {

class InferShapeContext : public ExtendedKernelContext {
 public:
  explicit InferShapeContext(hostcore::project::Node& node)
      : ExtendedKernelContext(node), output_was_asked_for(node.outputs.tensors.size()) {}

  const Shape* GetInputShape(std::size_t index) const { return shape_of(GetInputTensor(index)); }
  const Shape* GetRequiredInputShape(std::size_t declaration) const {
    return GetDynamicInputShape(declaration, 0);
  }
  const Shape* GetOptionalInputShape(std::size_t declaration) const {
    return GetDynamicInputShape(declaration, 0);
  }
  const Shape* GetDynamicInputShape(std::size_t declaration, std::size_t instance) const {
    return shape_of(GetDynamicInputTensor(declaration, instance));
  }
  Shape* GetOutputShape(std::size_t index) {
    if (outputs().at(index) == nullptr) return nullptr;
    output_was_asked_for[index] = true;
    return &outputs().at(index)->MutableOriginShape();
  }

  std::vector<bool> output_was_asked_for;  // ours: tells a scalar from an output left alone

 private:
  static const Shape* shape_of(const Tensor* tensor) {
    return tensor != nullptr ? &tensor->GetOriginShape() : nullptr;
  }
};

class InferDataTypeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  ge::DataType GetInputDataType(std::size_t index) const { return type_of(GetInputDesc(index)); }
  ge::DataType GetRequiredInputDataType(std::size_t declaration) const {
    return GetDynamicInputDataType(declaration, 0);
  }
  ge::DataType GetOptionalInputDataType(std::size_t declaration) const {
    return GetDynamicInputDataType(declaration, 0);
  }
  ge::DataType GetDynamicInputDataType(std::size_t declaration, std::size_t instance) const {
    return type_of(GetDynamicInputDesc(declaration, instance));
  }
  ge::DataType GetOutputDataType(std::size_t index) const { return type_of(GetOutputDesc(index)); }
  ge::graphStatus SetOutputDataType(std::size_t index, ge::DataType type) {
    if (outputs().at(index) == nullptr) return ge::GRAPH_FAILED;
    outputs().at(index)->SetDataType(type);
    return ge::GRAPH_SUCCESS;
  }

 private:
  static ge::DataType type_of(const Desc* desc) {
    return desc != nullptr ? desc->GetDataType() : ge::DT_UNDEFINED;
  }
};

template <class T>
class Range {
 public:
  Range(T* least = nullptr, T* most = nullptr) : least_(least), most_(most) {}

  T* GetMin() const { return least_; }
  T* GetMax() const { return most_; }
  void SetMin(T* least) { least_ = least; }
  void SetMax(T* most) { most_ = most; }

 private:
  T* least_;
  T* most_;
};

// Ranges serve graphs whose shapes are unknown. Shapes are always known here, so a function that
// takes this context compiles and is never called.
class InferShapeRangeContext : public ExtendedKernelContext {
 public:
  InferShapeRangeContext() = delete;
  const Range<Shape>* GetInputShapeRange(std::size_t) const { return nullptr; }
  const Range<Shape>* GetOptionalInputShapeRange(std::size_t) const { return nullptr; }
  const Range<Shape>* GetDynamicInputShapeRange(std::size_t, std::size_t) const { return nullptr; }
  Range<Shape>* GetOutputShapeRange(std::size_t) { return nullptr; }
};

}  // namespace gert
