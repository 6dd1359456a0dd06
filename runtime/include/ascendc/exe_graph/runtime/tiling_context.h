#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "exe_graph/runtime/extended_kernel_context.h"
#include "hostcore/detail/tiling_layout.h"
#include "hostcore/input_error.h"
#include "platform/platform_infos_def.h"

namespace gert {

// The bytes that the kernel will receive. It borrows its buffer.
class TilingData {
 public:
  TilingData(void* data, std::size_t capacity) : data_(data), capacity_(capacity) {}

  void* GetData() { return data_; }
  const void* GetData() const { return data_; }
  std::size_t GetCapacity() const { return capacity_; }
  std::size_t GetDataSize() const { return size_; }
  void SetDataSize(std::size_t size) { size_ = size; }

  template <class T>
  ge::graphStatus Append(const T* values, std::size_t count) {
    if (size_ > capacity_ || count > (capacity_ - size_) / sizeof(T)) return ge::GRAPH_FAILED;
    std::memcpy(static_cast<char*>(data_) + size_, values, count * sizeof(T));
    size_ += count * sizeof(T);
    return ge::GRAPH_SUCCESS;
  }
  template <class T>
  ge::graphStatus Append(const T& value) {
    return Append(&value, 1);
  }

 private:
  void* data_;
  std::size_t capacity_;
  std::size_t size_ = 0;
};

}  // namespace gert

namespace hostcore {
namespace project {

// What a tiling function is given besides its node, and what it decides.
struct TilingState {
  static constexpr std::size_t kMostWorkspaces = 16;

  fe::PlatFormInfos platform;
  gert::TilingData raw;
  void* compile_info = nullptr;
  const detail::TilingLayout* plain_layout = nullptr;
  std::uint32_t block_dim = 0;
  std::uint32_t aicpu_block_dim = 0;
  std::uint64_t tiling_key = 0;
  std::uint32_t schedule_mode = 0;
  std::uint32_t local_memory_size = 0;
  std::int32_t condition = 0;
  bool needs_atomic = false;
  std::size_t workspace_count = 0;
  std::size_t workspaces[kMostWorkspaces] = {};
};

}  // namespace project
}  // namespace hostcore

namespace gert {

class TilingContext : public ExtendedKernelContext {
 public:
  TilingContext(hostcore::project::Node& node, hostcore::project::TilingState& state)
      : ExtendedKernelContext(node), state_(&state) {}

  const StorageShape* GetInputShape(std::size_t index) const {
    return shape_of(GetInputTensor(index));
  }
  const StorageShape* GetRequiredInputShape(std::size_t declaration) const {
    return GetDynamicInputShape(declaration, 0);
  }
  const StorageShape* GetOptionalInputShape(std::size_t declaration) const {
    return GetDynamicInputShape(declaration, 0);
  }
  const StorageShape* GetDynamicInputShape(std::size_t declaration, std::size_t instance) const {
    return shape_of(GetDynamicInputTensor(declaration, instance));
  }
  const StorageShape* GetOutputShape(std::size_t index) const {
    return shape_of(outputs().at(index));
  }

  // Only a strided tensor under IgnoreContiguous is a view. The others' strides are null.
  bool InputIsView(std::size_t index) const { return GetInputStride(index) != nullptr; }
  bool OutputIsView(std::size_t index) const { return GetOutputStride(index) != nullptr; }
  const Stride* GetInputStride(std::size_t index) const { return stride_of(GetInputTensor(index)); }
  const Stride* GetRequiredInputStride(std::size_t declaration) const {
    return GetDynamicInputStride(declaration, 0);
  }
  const Stride* GetOptionalInputStride(std::size_t declaration) const {
    return GetDynamicInputStride(declaration, 0);
  }
  const Stride* GetDynamicInputStride(std::size_t declaration, std::size_t instance) const {
    return stride_of(GetDynamicInputTensor(declaration, instance));
  }
  const Stride* GetOutputStride(std::size_t index) const { return stride_of(outputs().at(index)); }

  fe::PlatFormInfos* GetPlatformInfo() const { return &state_->platform; }
  // Null unless the operator has a TilingParse function.
  template <class T = void>
  const T* GetCompileInfo() const {
    return static_cast<const T*>(state_->compile_info);
  }
  std::int32_t GetDeterministic() const { return 0; }

  TilingData* GetRawTilingData() const { return &state_->raw; }
  // Zeroed at first. It also sets the data's size.
  template <class T>
  T* GetTilingData() const {
    state_->plain_layout = &hostcore::detail::layout_of<T>();
    if (sizeof(T) > state_->raw.GetCapacity()) {
      throw hostcore::InputError(std::string(state_->plain_layout->name.c_str()) + " has " +
                                 std::to_string(sizeof(T)) + " bytes, but the tiling buffer has " +
                                 std::to_string(state_->raw.GetCapacity()));
    }
    state_->raw.SetDataSize(sizeof(T));
    return static_cast<T*>(state_->raw.GetData());
  }

  std::size_t* GetWorkspaceSizes(std::size_t count) const {
    if (count > hostcore::project::TilingState::kMostWorkspaces) return nullptr;
    state_->workspace_count = count;
    return state_->workspaces;
  }
  std::size_t GetWorkspaceNum() const { return state_->workspace_count; }

  ge::graphStatus SetBlockDim(std::uint32_t count) { return set(state_->block_dim, count); }
  std::uint32_t GetBlockDim() const { return state_->block_dim; }
  ge::graphStatus SetSimdNumBlocks(std::uint32_t count) { return SetBlockDim(count); }
  std::uint32_t GetSimdNumBlocks() const { return GetBlockDim(); }
  ge::graphStatus SetTilingKey(std::uint64_t key) { return set(state_->tiling_key, key); }
  std::uint64_t GetTilingKey() const { return state_->tiling_key; }
  // Zeroes the outputs before the kernel runs.
  ge::graphStatus SetNeedAtomic(bool needed) { return set(state_->needs_atomic, needed); }
  bool NeedAtomic() const { return state_->needs_atomic; }

  // These steer the NPU's scheduler. Here every core of a launch is live at once anyway.
  ge::graphStatus SetScheduleMode(std::uint32_t mode) { return set(state_->schedule_mode, mode); }
  std::uint32_t GetScheduleMode() const { return state_->schedule_mode; }
  ge::graphStatus SetAicpuBlockDim(std::uint32_t count) {
    return set(state_->aicpu_block_dim, count);
  }
  std::uint32_t GetAicpuBlockDim() const { return state_->aicpu_block_dim; }
  ge::graphStatus SetLocalMemorySize(std::uint32_t bytes) {
    return set(state_->local_memory_size, bytes);
  }
  std::uint32_t GetLocalMemorySize() const { return state_->local_memory_size; }
  ge::graphStatus SetTilingCond(std::int32_t condition) {
    return set(state_->condition, condition);
  }
  std::int32_t GetTilingCond() const { return state_->condition; }

 private:
  template <class T>
  static ge::graphStatus set(T& field, T value) {
    field = value;
    return ge::GRAPH_SUCCESS;
  }
  static const StorageShape* shape_of(const Tensor* tensor) {
    return tensor != nullptr ? &tensor->GetShape() : nullptr;
  }
  static const Stride* stride_of(const Tensor* tensor) {
    return tensor != nullptr && tensor->stride.GetDimNum() != 0 ? &tensor->stride : nullptr;
  }

  hostcore::project::TilingState* state_;
};

class TilingParseContext : public ExtendedKernelContext {
 public:
  TilingParseContext(hostcore::project::Node& node, hostcore::project::TilingState& state)
      : ExtendedKernelContext(node), state_(&state) {}

  template <class T>
  T* GetCompiledInfo() const {
    return static_cast<T*>(state_->compile_info);
  }
  const char* GetCompiledJson() const { return "{}"; }
  fe::PlatFormInfos* GetPlatformInfo() const { return &state_->platform; }

 private:
  hostcore::project::TilingState* state_;
};

using KernelContext = TilingParseContext;

}  // namespace gert
