#pragma once

#include <c10/core/DeviceGuard.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <optional>

#include "acl/acl.h"

// torch_npu's devices and streams. All of it goes through PyTorch's own device interface, which the
// backend fills in when Python imports torch_npu. A stream's id is its ACL handle.
namespace hostcore_npu {

inline constexpr c10::DeviceType kNpu = c10::DeviceType::PrivateUse1;

inline const c10::impl::DeviceGuardImplInterface& device_interface() {
  TORCH_CHECK(c10::impl::hasDeviceGuardImpl(kNpu), "there is no npu device; import torch_npu");
  return *c10::impl::getDeviceGuardImpl(kNpu);
}

inline void check_status(int status, const char* call) {
  if (status == ACL_SUCCESS) return;
  const char* reason = aclGetRecentErrMsg();
  TORCH_CHECK(false, call, " failed with error ", status, reason != nullptr ? ": " : "",
              reason != nullptr ? reason : "");
}

}  // namespace hostcore_npu

#define NPU_CHECK_ERROR(call, ...) ::hostcore_npu::check_status((call), #call)
#define NPU_CHECK_ERROR_WITHOUT_UCE NPU_CHECK_ERROR

namespace c10_npu {

class NPUStream {
 public:
  enum Unchecked { UNCHECKED };

  explicit NPUStream(c10::Stream stream) : stream_(stream) {
    TORCH_CHECK(stream.device_type() == hostcore_npu::kNpu, stream, " is not an npu stream");
  }
  NPUStream(Unchecked /*tag*/, c10::Stream stream) : stream_(stream) {}

  // The argument asks to flush a queue of host tasks, which this stand-in does not have.
  aclrtStream stream(bool /*flush*/ = true) const { return reinterpret_cast<aclrtStream>(id()); }
  operator aclrtStream() const { return stream(); }
  operator c10::Stream() const { return stream_; }
  c10::Stream unwrap() const { return stream_; }

  c10::StreamId id() const { return stream_.id(); }
  c10::Device device() const { return stream_.device(); }
  c10::DeviceType device_type() const { return stream_.device_type(); }
  c10::DeviceIndex device_index() const { return stream_.device_index(); }
  bool query() const { return stream_.query(); }
  void synchronize() const { stream_.synchronize(); }

  bool operator==(const NPUStream& other) const { return stream_ == other.stream_; }
  bool operator!=(const NPUStream& other) const { return stream_ != other.stream_; }

 private:
  c10::Stream stream_;
};

inline NPUStream getCurrentNPUStream(c10::DeviceIndex device = -1) {
  return NPUStream(hostcore_npu::device_interface().getStream({hostcore_npu::kNpu, device}));
}
inline NPUStream getDefaultNPUStream(c10::DeviceIndex device = -1) {
  return NPUStream(hostcore_npu::device_interface().getDefaultStream({hostcore_npu::kNpu, device}));
}
inline NPUStream getNPUStreamFromPool(c10::DeviceIndex device = -1) {
  return NPUStream(hostcore_npu::device_interface().getNewStream({hostcore_npu::kNpu, device}));
}
inline NPUStream getStreamFromPool(bool /*is_high_priority*/, c10::DeviceIndex device = -1) {
  return getNPUStreamFromPool(device);
}
inline aclrtStream getCurrentNPUStreamNoWait(c10::DeviceIndex device = -1) {
  return getCurrentNPUStream(device);
}
inline void setCurrentNPUStream(NPUStream stream) {
  hostcore_npu::device_interface().exchangeStream(stream);
}

inline c10::DeviceIndex device_count() noexcept { return 1; }
inline c10::DeviceIndex current_device() { return 0; }
inline void set_device(c10::DeviceIndex device) {
  hostcore_npu::device_interface().setDevice({hostcore_npu::kNpu, device});
}
inline aclError GetDevice(int32_t* device) { return aclrtGetDevice(device); }
inline aclError SetDevice(c10::DeviceIndex device) { return aclrtSetDevice(device); }
inline bool npuSynchronizeDevice(bool /*check_error*/ = true) {
  hostcore_npu::device_interface().synchronizeDevice(0);
  return true;
}
inline void device_synchronize() { npuSynchronizeDevice(); }

// With one device there is nothing to restore, so a guard only refuses the others.
class OptionalNPUGuard {
 public:
  OptionalNPUGuard() = default;
  explicit OptionalNPUGuard(std::optional<c10::Device> device) {
    if (device) set_device(*device);
  }
  explicit OptionalNPUGuard(std::optional<c10::DeviceIndex> index) {
    if (index) set_index(*index);
  }

  void set_device(c10::Device device) { hostcore_npu::device_interface().setDevice(device); }
  void reset_device(c10::Device device) { set_device(device); }
  void set_index(c10::DeviceIndex index) { c10_npu::set_device(index); }
  void reset() {}
};
using NPUGuard = OptionalNPUGuard;
using NPUStreamGuard = c10::StreamGuard;

}  // namespace c10_npu
