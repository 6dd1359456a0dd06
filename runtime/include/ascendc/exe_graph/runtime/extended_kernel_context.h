#pragma once

#include <string>
#include <vector>

#include "exe_graph/runtime/runtime_attrs.h"
#include "exe_graph/runtime/tensor.h"

namespace gert {

// The tensors that stand for one declared input or output: none for an absent optional one, and any
// number for a dynamic one.
struct AnchorInstanceInfo {
  std::size_t start = 0;
  std::size_t count = 0;

  std::size_t GetInstanceStart() const { return start; }
  std::size_t GetInstanceNum() const { return count; }
};

}  // namespace gert

namespace hostcore {
namespace project {

// The inputs or the outputs of one call. Both lookups give null for a tensor that is not there.
struct Side {
  std::vector<gert::Tensor> tensors;
  std::vector<gert::AnchorInstanceInfo> declared;

  gert::Tensor* at(std::size_t index) { return index < tensors.size() ? &tensors[index] : nullptr; }
  gert::Tensor* at(std::size_t declaration, std::size_t instance) {
    const gert::AnchorInstanceInfo* info = instances(declaration);
    return info != nullptr && instance < info->count ? at(info->start + instance) : nullptr;
  }
  const gert::AnchorInstanceInfo* instances(std::size_t declaration) const {
    return declaration < declared.size() ? &declared[declaration] : nullptr;
  }
};

// One call of an operator, which every kind of context is a view of.
struct Node {
  AbiString type;
  Side inputs;
  Side outputs;
  gert::RuntimeAttrs attributes;
};

}  // namespace project
}  // namespace hostcore

namespace gert {

// An `index` counts the tensors that are present; a `declaration` counts the OpDef's entries.
class ExtendedKernelContext {
 public:
  using Desc = CompileTimeTensorDesc;

  explicit ExtendedKernelContext(hostcore::project::Node& node) : node_(&node) {}

  const char* GetNodeType() const { return node_->type.c_str(); }
  const char* GetNodeName() const { return GetNodeType(); }
  const RuntimeAttrs* GetAttrs() const { return &node_->attributes; }

  const Desc* GetInputDesc(std::size_t index) const { return inputs().at(index); }
  const Desc* GetOutputDesc(std::size_t index) const { return outputs().at(index); }
  const Desc* GetRequiredInputDesc(std::size_t declaration) const {
    return inputs().at(declaration, 0);
  }
  const Desc* GetOptionalInputDesc(std::size_t declaration) const {
    return inputs().at(declaration, 0);
  }
  const Desc* GetDynamicInputDesc(std::size_t declaration, std::size_t instance) const {
    return inputs().at(declaration, instance);
  }

  const Tensor* GetInputTensor(std::size_t index) const { return inputs().at(index); }
  const Tensor* GetRequiredInputTensor(std::size_t declaration) const {
    return inputs().at(declaration, 0);
  }
  const Tensor* GetOptionalInputTensor(std::size_t declaration) const {
    return inputs().at(declaration, 0);
  }
  const Tensor* GetDynamicInputTensor(std::size_t declaration, std::size_t instance) const {
    return inputs().at(declaration, instance);
  }

  std::size_t GetComputeNodeInputNum() const { return inputs().tensors.size(); }
  std::size_t GetComputeNodeOutputNum() const { return outputs().tensors.size(); }
  const AnchorInstanceInfo* GetIrInputInstanceInfo(std::size_t declaration) const {
    return inputs().instances(declaration);
  }
  const AnchorInstanceInfo* GetIrOutputInstanceInfo(std::size_t declaration) const {
    return outputs().instances(declaration);
  }

  // The context doubles as its own ComputeNodeInfo, whose calls follow.
  const ExtendedKernelContext* GetComputeNodeInfo() const { return this; }
  std::size_t GetInputsNum() const { return GetComputeNodeInputNum(); }
  std::size_t GetOutputsNum() const { return GetComputeNodeOutputNum(); }
  std::size_t GetIrInputsNum() const { return inputs().declared.size(); }
  std::size_t GetIrOutputsNum() const { return outputs().declared.size(); }
  const Desc* GetInputTdInfo(std::size_t index) const { return GetInputDesc(index); }
  const Desc* GetOutputTdInfo(std::size_t index) const { return GetOutputDesc(index); }
  const AnchorInstanceInfo* GetInputInstanceInfo(std::size_t declaration) const {
    return GetIrInputInstanceInfo(declaration);
  }
  const AnchorInstanceInfo* GetOutputInstanceInfo(std::size_t declaration) const {
    return GetIrOutputInstanceInfo(declaration);
  }

 protected:
  hostcore::project::Side& inputs() const { return node_->inputs; }
  hostcore::project::Side& outputs() const { return node_->outputs; }

 private:
  hostcore::project::Node* node_;
};

using ComputeNodeInfo = ExtendedKernelContext;

}  // namespace gert
