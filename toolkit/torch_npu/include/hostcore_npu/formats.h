#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>

#include <vector>

#include "hostcore_npu/streams.h"

namespace torch_npu {

// How a storage is laid out. Some bindings declare these two types themselves and cast a storage to
// them, so the members' order and types are fixed.
struct NPUStorageDesc {
  struct use_byte_size_t {};

  c10::SmallVector<int64_t, 5> base_sizes_;
  c10::SmallVector<int64_t, 5> base_strides_;
  c10::SmallVector<int64_t, 5> storage_sizes_;
  int64_t base_offset_ = 0;
  use_byte_size_t base_dtype_;
  aclFormat origin_format_ = ACL_FORMAT_ND;
  aclFormat npu_format_ = ACL_FORMAT_ND;
  caffe2::TypeMeta data_type_ = caffe2::TypeMeta::Make<uint8_t>();
};

struct NPUStorageImpl : c10::StorageImpl {
  using c10::StorageImpl::StorageImpl;
  NPUStorageDesc get_npu_desc() const { return npu_desc_; }

  NPUStorageDesc npu_desc_;
};

struct NPUBridge {
  static NPUStorageImpl* GetNpuStorageImpl(const at::Tensor& tensor) {
    TORCH_CHECK(tensor.device().type() == hostcore_npu::kNpu, "expected an npu tensor, not one on ",
                tensor.device());
    return static_cast<NPUStorageImpl*>(tensor.storage().unsafeGetStorageImpl());
  }
  static NPUStorageDesc& GetNpuStorageImplDesc(const at::Tensor& tensor) {
    return GetNpuStorageImpl(tensor)->npu_desc_;
  }
};

}  // namespace torch_npu

namespace hostcore_npu {

// Records that the storage holds just this tensor, in the plain format for its rank.
inline void describe_storage(const at::Tensor& tensor) {
  torch_npu::NPUStorageDesc& layout = torch_npu::NPUBridge::GetNpuStorageImplDesc(tensor);
  layout.base_sizes_.assign(tensor.sizes().begin(), tensor.sizes().end());
  layout.base_strides_.assign(tensor.strides().begin(), tensor.strides().end());
  layout.storage_sizes_ = layout.base_sizes_;
  layout.origin_format_ = layout.npu_format_ = tensor.dim() == 4   ? ACL_FORMAT_NCHW
                                               : tensor.dim() == 5 ? ACL_FORMAT_NCDHW
                                                                   : ACL_FORMAT_ND;
  layout.data_type_ = tensor.dtype();
}

// A matrix (..., M, N) is stored as (..., N1, M1, 16, N0): blocks of 16 rows and N0 columns, one
// column of blocks after the other, padded with zeros.
inline at::Tensor empty_fractal_nz(c10::IntArrayRef sizes, const c10::TensorOptions& options) {
  TORCH_CHECK(sizes.size() >= 2, "FRACTAL_NZ needs two dimensions or more, not ", sizes);
  const int64_t width = options.dtype().itemsize() == 1 ? 32 : 16;
  c10::SmallVector<int64_t, 5> stored(sizes.begin(), sizes.end() - 2);
  stored.append({(sizes.back() + width - 1) / width, (sizes.end()[-2] + 15) / 16, 16, width});
  at::Tensor tensor = at::zeros(stored, options.requires_grad(std::nullopt));
  tensor.unsafeGetTensorImpl()->set_sizes_contiguous(sizes);
  describe_storage(tensor);
  torch_npu::NPUStorageDesc& layout = torch_npu::NPUBridge::GetNpuStorageImplDesc(tensor);
  layout.storage_sizes_ = stored;
  layout.npu_format_ = ACL_FORMAT_FRACTAL_NZ;
  return tensor;
}

}  // namespace hostcore_npu

namespace at_npu::native {

inline int64_t get_npu_format(const at::Tensor& tensor) {
  return torch_npu::NPUBridge::GetNpuStorageImplDesc(tensor).npu_format_;
}

inline std::vector<int64_t> get_npu_storage_sizes(const at::Tensor& tensor) {
  const auto& sizes = torch_npu::NPUBridge::GetNpuStorageImplDesc(tensor).storage_sizes_;
  return {sizes.begin(), sizes.end()};
}

// Of the blocked formats only FRACTAL_NZ exists. Asking for another gives a plain tensor that says
// so, as on a device whose internal formats are switched off.
inline at::Tensor empty_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options,
                                    int64_t format, bool /*keep_format*/ = false) {
  if (format == ACL_FORMAT_FRACTAL_NZ) return hostcore_npu::empty_fractal_nz(sizes, options);
  at::Tensor tensor = at::empty(sizes, options);
  torch_npu::NPUStorageDesc& layout = torch_npu::NPUBridge::GetNpuStorageImplDesc(tensor);
  for (const aclFormat plain :
       {ACL_FORMAT_ND, ACL_FORMAT_NCHW, ACL_FORMAT_NHWC, ACL_FORMAT_NCDHW, ACL_FORMAT_NDHWC}) {
    if (format == plain) layout.origin_format_ = layout.npu_format_ = plain;
  }
  return tensor;
}

inline at::Tensor npu_format_cast(const at::Tensor& tensor, int64_t format) {
  if (get_npu_format(tensor) == format) return tensor;
  return empty_with_format(tensor.sizes(), tensor.options(), format).copy_(tensor);
}

}  // namespace at_npu::native
