// Copies to, from and within the device. Its memory is the host's, so they are CPU copies.

#include <torch/library.h>

#include <vector>

#include "backend.h"

namespace hostcore_npu {
namespace {

// A CPU tensor that borrows the storage's memory.
at::Tensor borrow(const c10::Storage& storage, caffe2::TypeMeta type, c10::IntArrayRef sizes) {
  c10::Storage borrowed({}, storage.nbytes(), {storage.mutable_data(), c10::kCPU});
  at::Tensor tensor = at::detail::make_tensor<c10::TensorImpl>(
      std::move(borrowed), c10::DispatchKeySet(c10::DispatchKey::CPU), type);
  tensor.unsafeGetTensorImpl()->set_sizes_contiguous(sizes);
  return tensor;
}

// A tensor's values as a CPU tensor. For FRACTAL_NZ that is a copy, which write_back stores.
class HostView {
 public:
  explicit HostView(const at::Tensor& tensor) : values(tensor) {
    if (tensor.device().type() != kNpu) return;
    const auto& layout = torch_npu::NPUBridge::GetNpuStorageImplDesc(tensor);
    if (layout.npu_format_ == ACL_FORMAT_FRACTAL_NZ) unpack(tensor.storage(), layout);
    values = borrow(dense_.defined() ? dense_.storage() : tensor.storage(), tensor.dtype(), {0});
    values.unsafeGetTensorImpl()->set_sizes_and_strides(tensor.sizes(), tensor.strides(),
                                                        tensor.storage_offset());
    values._set_conj(tensor.is_conj());
    values._set_neg(tensor.is_neg());
  }

  void write_back() {
    if (!dense_.defined()) return;
    unpadded_.copy_(dense_);
    blocks_.copy_(padded_);
  }

  at::Tensor values;

 private:
  void unpack(const c10::Storage& storage, const torch_npu::NPUStorageDesc& layout) {
    blocks_ = borrow(storage, layout.data_type_, layout.storage_sizes_).movedim(-4, -2);
    padded_ = blocks_.clone(at::MemoryFormat::Contiguous);
    const c10::IntArrayRef sizes = layout.base_sizes_;
    unpadded_ = padded_.flatten(-4, -3)
                    .flatten(-2, -1)
                    .narrow(-2, 0, sizes[sizes.size() - 2])
                    .narrow(-1, 0, sizes.back());
    dense_ = unpadded_.clone(at::MemoryFormat::Contiguous);
  }

  at::Tensor blocks_;    // the storage, seen as (..., M1, 16, N1, N0)
  at::Tensor padded_;    // a dense copy of that
  at::Tensor unpadded_;  // the part of padded_ that is (..., M, N)
  at::Tensor dense_;     // a dense copy of that
};

void copy_now(const at::Tensor& from, const at::Tensor& to) {
  const at::AutoDispatchBelowADInplaceOrView untracked;
  HostView target(to);
  target.values.copy_(HostView(from).values);
  target.write_back();
}

at::Tensor copy(const at::Tensor& from, const at::Tensor& to, bool is_non_blocking) {
  if (is_capturing() && is_in_fallback()) {
    // The operator is recorded as a whole. It reads its inputs now only to learn the shapes.
    if (to.is_cpu()) copy_now(from, to);
  } else if (is_capturing() && (!to.is_cpu() || is_non_blocking)) {
    record_step([from = snapshot(from), to = snapshot(to)] { copy(from, to, false); });
  } else {
    synchronise();
    copy_now(from, to);
  }
  return to;
}

at::Tensor copy_and_resize(const at::Tensor& from, const at::Tensor& to) {
  if (to.sizes() != from.sizes()) to.resize_(from.sizes());
  return copy(from, to, false);
}

at::Scalar item(const at::Tensor& tensor) {
  synchronise();
  return HostView(tensor).values.item();
}

}  // namespace

at::Tensor alias_on_host(const at::Tensor& tensor) { return HostView(tensor).values; }

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("_copy_from", copy);
  library.impl("_copy_from_and_resize", copy_and_resize);
  library.impl("_local_scalar_dense", item);
}

// Otherwise PyTorch would resolve these lazy flags first, by a copy.
TORCH_LIBRARY_IMPL(aten, Conjugate, library) {
  library.impl("_copy_from", torch::CppFunction::makeFallthrough());
}
TORCH_LIBRARY_IMPL(aten, Negative, library) {
  library.impl("_copy_from", torch::CppFunction::makeFallthrough());
}

}  // namespace hostcore_npu
