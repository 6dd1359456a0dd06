// The operators that make, view and resize npu tensors.

#include <ATen/EmptyTensor.h>
#include <ATen/ops/_reshape_alias_native.h>
#include <ATen/ops/as_strided_native.h>
#include <ATen/ops/is_set_to_native.h>
#include <ATen/ops/set_native.h>
#include <ATen/ops/unfold_native.h>
#include <ATen/ops/view_as_complex_native.h>
#include <ATen/ops/view_as_real_native.h>
#include <ATen/ops/view_native.h>
#include <c10/util/strides.h>
#include <torch/library.h>

#include <cstring>

#include "backend.h"

namespace hostcore_npu {
namespace {

const c10::DispatchKeySet kKeys(c10::DispatchKey::PrivateUse1);

c10::intrusive_ptr<c10::StorageImpl> make_storage(c10::StorageImpl::use_byte_size_t tag,
                                                  c10::SymInt bytes, c10::DataPtr data,
                                                  c10::Allocator* allocator, bool is_resizable) {
  if (!data) data = allocator->allocate(bytes.expect_int());
  return c10::make_intrusive<torch_npu::NPUStorageImpl>(tag, std::move(bytes), std::move(data),
                                                        allocator, is_resizable);
}

// New memory on the device holds what an earlier tensor left there. Zeros would hide a kernel that
// skips part of its output or adds to it, so it is filled with ones, which make NaN and -1. Large
// byte tensors are workspaces, which are made for every call and hardly touched. A capture runs
// PyTorch's operators on unwritten tensors to learn their shapes, and zeros are safer for that.
void spoil(const at::Tensor& tensor) {
  const size_t bytes = tensor.storage().nbytes();
  const bool is_workspace = tensor.scalar_type() == at::kByte && bytes > (1U << 20);
  if (bytes == 0 || is_workspace || is_capturing()) return;
  std::memset(tensor.storage().mutable_data(), tensor.scalar_type() == at::kBool ? 1 : 0xFF, bytes);
}

// PyTorch's own functions make a plain storage, which lacks the record of the layout.
at::Tensor adopt(const at::TensorBase& made) {
  c10::StorageImpl& plain = *made.storage().unsafeGetStorageImpl();
  made.unsafeGetTensorImpl()->set_storage_keep_dtype(make_storage(
      {}, plain.sym_nbytes(), std::move(plain.mutable_data_ptr()), device_allocator(), true));
  at::Tensor tensor(made);
  describe_storage(tensor);
  spoil(tensor);
  if (is_capturing()) keep_for_graph(tensor.storage());
  return tensor;
}

void check_options(std::optional<at::Layout> layout, std::optional<at::Device> device,
                   std::optional<bool> pins) {
  check_device(device.value_or(kDevice));
  TORCH_CHECK(layout.value_or(at::kStrided) == at::kStrided, "npu tensors are strided");
  TORCH_CHECK(!pins.value_or(false), "only CPU tensors can be pinned");
}

at::Tensor empty(c10::IntArrayRef sizes, std::optional<at::ScalarType> type,
                 std::optional<at::Layout> layout, std::optional<at::Device> device,
                 std::optional<bool> pins, std::optional<c10::MemoryFormat> order) {
  check_options(layout, device, pins);
  return adopt(at::detail::empty_generic(sizes, device_allocator(), kKeys,
                                         c10::dtype_or_default(type), order));
}

at::Tensor empty_strided(c10::IntArrayRef sizes, c10::IntArrayRef strides,
                         std::optional<at::ScalarType> type, std::optional<at::Layout> layout,
                         std::optional<at::Device> device, std::optional<bool> pins) {
  check_options(layout, device, pins);
  return adopt(at::detail::empty_strided_generic(sizes, strides, device_allocator(), kKeys,
                                                 c10::dtype_or_default(type)));
}

void grow_to_fit(const at::Tensor& tensor) {
  const size_t bytes = at::detail::computeStorageNbytes(tensor.sizes(), tensor.strides(),
                                                        tensor.itemsize(), tensor.storage_offset());
  if (bytes <= tensor.storage().nbytes()) return;
  TORCH_CHECK(at_npu::native::get_npu_format(tensor) != ACL_FORMAT_FRACTAL_NZ,
              "a FRACTAL_NZ tensor cannot grow");
  const bool was_empty = tensor.storage().nbytes() == 0;
  resize_storage(tensor.storage(), bytes);
  describe_storage(tensor);
  if (was_empty) spoil(tensor);
}

const at::Tensor& resize(const at::Tensor& tensor, c10::IntArrayRef sizes,
                         std::optional<c10::MemoryFormat> order) {
  at::detail::check_size_nonnegative(sizes);
  if (tensor.sizes() != sizes) tensor.unsafeGetTensorImpl()->set_sizes_contiguous(sizes);
  if (order) tensor.unsafeGetTensorImpl()->empty_tensor_restride(*order);
  grow_to_fit(tensor);
  return tensor;
}

at::Tensor& set_storage(at::Tensor& tensor, at::Storage storage, int64_t offset,
                        c10::IntArrayRef sizes, c10::IntArrayRef strides) {
  check_device(storage.device());
  TORCH_CHECK(offset >= 0, "a storage offset cannot be ", offset);
  const auto dense = c10::contiguous_strides(sizes);
  tensor.unsafeGetTensorImpl()->set_storage_keep_dtype(std::move(storage));
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(sizes, strides.empty() ? dense : strides,
                                                      offset);
  grow_to_fit(tensor);
  return tensor;
}

// No memory is reused while any stream has work, so there is nothing to record.
void record_stream(at::Tensor& /*tensor*/, at::Stream /*stream*/) {}

int64_t format_of(const at::Tensor& tensor) { return at_npu::native::get_npu_format(tensor); }

at::Tensor empty_in_format(c10::IntArrayRef sizes, at::ScalarType type, int64_t format) {
  return at_npu::native::empty_with_format(sizes, at::device(kDevice).dtype(type), format);
}

}  // namespace

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  c10::SetStorageImplCreate(kNpu, make_storage);
  library.impl("empty.memory_format", empty);
  library.impl("empty_strided", empty_strided);
  library.impl("resize_", resize);
  library.impl("set_.source_Storage_storage_offset", set_storage);
  library.impl("record_stream", record_stream);
  // PyTorch's own versions of these touch no data.
  library.impl("set_.source_Storage", at::native::set_);
  library.impl("set_.source_Tensor", at::native::set_tensor_);
  library.impl("is_set_to", at::native::is_set_to);
  library.impl("as_strided", at::native::as_strided_tensorimpl);
  library.impl("view", at::native::view);
  library.impl("_reshape_alias", at::native::_reshape_alias);
  library.impl("unfold", at::native::unfold);
  library.impl("view_as_real", at::native::view_as_real);
  library.impl("view_as_complex", at::native::view_as_complex);
}

TORCH_LIBRARY_FRAGMENT(hostcore_npu, library) {
  library.def("format_of", format_of);
  library.def("empty_in_format", empty_in_format);
}

}  // namespace hostcore_npu
