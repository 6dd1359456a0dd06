#pragma once

// What every header under torch_npu/csrc gives. Bindings count on the vendor's headers to bring in
// ATen, a good deal of the standard library and a few of its names, so this does too.

#include <ATen/ATen.h>
#include <ATen/EmptyTensor.h>
#include <c10/util/strides.h>
#include <dlfcn.h>
#include <torch/library.h>
#include <unistd.h>

#include <climits>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

#include "hostcore_npu/formats.h"
#include "hostcore_npu/op_command.h"
#include "hostcore_npu/streams.h"

using std::string;
using std::tuple;
using std::vector;

#define C10_NPU_API __attribute__((visibility("default")))
#define TORCH_NPU_API C10_NPU_API
#define TORCH_NPU_WARN TORCH_WARN
#define TORCH_NPU_WARN_ONCE TORCH_WARN_ONCE
// The vendor's add an error number to a message.
#define PTA_ERROR(code) ""
#define OPS_ERROR(code) ""

// These go to a log file on the device, and nowhere here. Helpers log each library that they try.
#define ASCEND_LOGD(...) ::hostcore_npu::discard(__VA_ARGS__)
#define ASCEND_LOGI ASCEND_LOGD
#define ASCEND_LOGW ASCEND_LOGD
#define ASCEND_LOGE ASCEND_LOGD

namespace hostcore_npu {

template <class... Arguments>
void discard(const Arguments&... /*arguments*/) {}

inline aclDataType acl_type_of(at::ScalarType type) {
  constexpr std::pair<at::ScalarType, aclDataType> kTypes[] = {
      {at::kFloat, ACL_FLOAT},
      {at::kHalf, ACL_FLOAT16},
      {at::kBFloat16, ACL_BF16},
      {at::kFloat8_e4m3fn, ACL_FLOAT8_E4M3FN},
      {at::kFloat8_e5m2, ACL_FLOAT8_E5M2},
      {at::kDouble, ACL_DOUBLE},
      {at::kChar, ACL_INT8},
      {at::kShort, ACL_INT16},
      {at::kInt, ACL_INT32},
      {at::kLong, ACL_INT64},
      {at::kByte, ACL_UINT8},
      {at::kUInt16, ACL_UINT16},
      {at::kUInt32, ACL_UINT32},
      {at::kUInt64, ACL_UINT64},
      {at::kBool, ACL_BOOL},
      {at::kComplexFloat, ACL_COMPLEX64},
      {at::kComplexDouble, ACL_COMPLEX128}};
  for (const auto& pair : kTypes) {
    if (pair.first == type) return pair.second;
  }
  TORCH_CHECK(false, "ACL has no type for ", type);
}

}  // namespace hostcore_npu

namespace torch_npu::utils {

inline c10::DeviceType get_npu_device_type() { return hostcore_npu::kNpu; }
inline bool is_npu(const at::Device& device) { return device.type() == hostcore_npu::kNpu; }
inline bool is_npu(const at::TensorOptions& options) { return is_npu(options.device()); }
inline bool is_npu(const at::Tensor& tensor) { return tensor.defined() && is_npu(tensor.device()); }
template <class Placed>
void torch_check_npu(const Placed& placed) {
  TORCH_CHECK(is_npu(placed), "expected the npu device");
}

}  // namespace torch_npu::utils

namespace at_npu::key {

inline constexpr c10::DeviceType NativeDeviceType = hostcore_npu::kNpu;
inline constexpr c10::DispatchKey NativeDispatchKey = c10::DispatchKey::PrivateUse1;
inline constexpr c10::DispatchKey NativeAutogradDispatchKey = c10::DispatchKey::AutogradPrivateUse1;
inline bool isDeviceTensor(const at::Tensor& tensor) { return torch_npu::utils::is_npu(tensor); }

}  // namespace at_npu::key

namespace at_npu::native {

// Inline capacities for c10::SmallVector.
inline constexpr int N = 32;
inline constexpr int SIZE = 8;

// Makes outputs. Each takes a tensor to be like, with other sizes or options if they are given.
class OpPreparation {
 public:
  static at::Tensor apply_tensor(c10::IntArrayRef sizes, const c10::TensorOptions& options,
                                 const at::Tensor& like) {
    return empty_with_format(sizes, options, get_npu_format(like));
  }
  static at::Tensor apply_tensor(const at::Tensor& like, c10::IntArrayRef sizes) {
    return apply_tensor(sizes, like.options(), like);
  }
  static at::Tensor apply_tensor(const at::Tensor& like, const c10::TensorOptions& options) {
    return apply_tensor(like.sizes(), options, like);
  }
  static at::Tensor apply_tensor(const at::Tensor& like) {
    return apply_tensor(like, like.sizes());
  }

  static at::Tensor apply_tensor_with_format(c10::IntArrayRef sizes,
                                             const c10::TensorOptions& options, int64_t format,
                                             bool keep_format = false) {
    return empty_with_format(sizes, options, format, keep_format);
  }
  static at::Tensor apply_tensor_with_format(const at::Tensor& like, int64_t format) {
    return empty_with_format(like.sizes(), like.options(), format);
  }

  static at::Tensor apply_tensor_without_format(c10::IntArrayRef sizes,
                                                const c10::TensorOptions& options) {
    return at::empty(sizes, options);
  }
  static at::Tensor apply_tensor_without_format(const at::Tensor& like, c10::IntArrayRef sizes) {
    return at::empty(sizes, like.options());
  }
  static at::Tensor apply_tensor_without_format(const at::Tensor& like) {
    return at::empty(like.sizes(), like.options());
  }
  static at::Tensor apply_tensor_with_sizes(c10::IntArrayRef sizes,
                                            const c10::TensorOptions& options) {
    return at::empty(sizes, options);
  }
  static at::Tensor unsafe_empty_workspace(uint64_t bytes) {
    return at::empty({static_cast<int64_t>(bytes)},
                     at::device(hostcore_npu::kNpu).dtype(at::kByte));
  }

  static int64_t get_tensor_npu_format(const at::Tensor& tensor) { return get_npu_format(tensor); }
  static aclDataType convert_to_acl_data_type(at::ScalarType type) {
    return hostcore_npu::acl_type_of(type);
  }
  static bool IsCPUScalar(const at::Tensor& tensor) { return tensor.dim() == 0 && tensor.is_cpu(); }
  static bool is_scalar_wrapped_to_tensor(const at::Tensor& tensor) {
    return tensor.is_cpu() && tensor.unsafeGetTensorImpl()->is_wrapped_number();
  }
  static at::Tensor copy_tensor_host_to_device(const at::Tensor& tensor) {
    return tensor.to(hostcore_npu::kNpu);
  }
  static at::Tensor copy_scalar_to_device(const c10::Scalar& value, at::ScalarType type) {
    return copy_tensor_host_to_device(at::scalar_tensor(value, type));
  }
};

class CalcuOpUtil {
 public:
  static constexpr auto ConvertToAclDataType = hostcore_npu::acl_type_of;
  static constexpr auto CopyScalarToDevice = OpPreparation::copy_scalar_to_device;
  static constexpr auto CopyTensorHostToDevice = OpPreparation::copy_tensor_host_to_device;
  static constexpr auto GetTensorNpuFormat = get_npu_format;
  static constexpr auto IsScalarWrappedToTensor = OpPreparation::is_scalar_wrapped_to_tensor;
};

struct NPUNativeFunctions {
  static constexpr auto get_npu_format = native::get_npu_format;
  static constexpr auto npu_format_cast = native::npu_format_cast;
};

// A tensor on device memory that the caller owns.
inline at::Tensor from_blob(void* data, c10::IntArrayRef sizes, c10::IntArrayRef strides,
                            const c10::TensorOptions& options = {}) {
  at::Tensor tensor = at::empty({0}, options.device(hostcore_npu::kNpu));
  tensor.storage().set_data_ptr_noswap({data, tensor.device()});
  tensor.storage().set_nbytes(at::detail::computeStorageNbytes(sizes, strides, tensor.itemsize()));
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(sizes, strides);
  hostcore_npu::describe_storage(tensor);
  return tensor;
}
inline at::Tensor from_blob(void* data, c10::IntArrayRef sizes,
                            const c10::TensorOptions& options = {}) {
  return native::from_blob(data, sizes, c10::contiguous_strides(sizes), options);
}

}  // namespace at_npu::native
