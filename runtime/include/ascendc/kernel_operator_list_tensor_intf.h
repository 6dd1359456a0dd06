#pragma once

#include "kernel_operator.h"

// A dynamic input or output reaches the kernel as one pointer to 64-bit words:
//
//   the byte offset of the addresses
//   for each tensor: its rank, with its index in the high half; then its lengths
//   for each tensor: its address
namespace hostcore::detail {

// Where tensor `index` is described; a fault if the list has no such tensor.
HOSTCORE_API const uint64_t* find_in_tensor_list(const uint64_t* list, uint32_t index, Site site);
HOSTCORE_API uint32_t tensor_list_size(const uint64_t* list);

}  // namespace hostcore::detail

namespace AscendC {

template <class T>
class TensorDesc {
 public:
  // GetDesc copies the lengths there.
  void SetShapeAddr(uint64_t* shape) { shape_copy_ = shape; }

  uint64_t GetDim() const { return static_cast<uint32_t>(words_[0]); }
  uint64_t GetIndex() const { return words_[0] >> 32; }
  uint64_t GetShape(uint32_t axis) const { return axis < GetDim() ? words_[1 + axis] : 0; }
  T* GetDataPtr() const { return data_; }
  GlobalTensor<T> GetDataObj() const {
    uint64_t elements = 1;
    for (uint32_t axis = 0; axis < GetDim(); ++axis) elements *= GetShape(axis);
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_, elements);
    return tensor;
  }

 private:
  friend class ListTensorDesc;
  static constexpr uint64_t kScalar = 0;

  const uint64_t* words_ = &kScalar;
  uint64_t* shape_copy_ = nullptr;
  T* data_ = nullptr;
};

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  // The list describes itself, so the two sizes are not needed.
  ListTensorDesc(const void* data, uint32_t /*length*/ = 0, uint32_t /*shapeSize*/ = 0) {
    Init(data);
  }
  void Init(const void* data, uint32_t /*length*/ = 0, uint32_t /*shapeSize*/ = 0) {
    list_ = static_cast<const uint64_t*>(data);
  }

  uint32_t GetSize() const { return hc::tensor_list_size(list_); }

  template <class T>
  T* GetDataPtr(uint32_t index, HOSTCORE_SITE) const {
    hc::find_in_tensor_list(list_, index, site);
    return reinterpret_cast<T*>(list_[list_[0] / sizeof(uint64_t) + index]);
  }

  template <class T>
  void GetDesc(TensorDesc<T>& desc, uint32_t index, HOSTCORE_SITE) const {
    desc.words_ = hc::find_in_tensor_list(list_, index, site);
    desc.data_ = GetDataPtr<T>(index, site);
    for (uint32_t axis = 0; desc.shape_copy_ != nullptr && axis < desc.GetDim(); ++axis)
      desc.shape_copy_[axis] = desc.GetShape(axis);
  }

 private:
  const uint64_t* list_ = nullptr;
};

}  // namespace AscendC
