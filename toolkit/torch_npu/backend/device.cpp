// The device, its streams and its events, as PyTorch asks for them.

#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <torch/library.h>

#include <mutex>
#include <utility>

#include "backend.h"

namespace hostcore_npu {
namespace {

// Streams are never destroyed, so new ones come from a pool, in turn.
constexpr size_t kPooledStreams = 32;

thread_local aclrtStream chosen_stream = nullptr;

std::mutex fault_mutex;
std::string kept_fault;

aclrtStream create_stream() {
  aclrtStream stream = nullptr;
  NPU_CHECK_ERROR(aclrtCreateStream(&stream));
  return stream;
}

aclrtStream default_stream() {
  static const aclrtStream stream = create_stream();
  return stream;
}

c10::Stream as_torch_stream(aclrtStream stream) {
  return c10::Stream(c10::Stream::UNSAFE, kDevice, reinterpret_cast<c10::StreamId>(stream));
}

aclrtStream handle_of(const c10::Stream& stream) {
  return stream.id() == 0 ? default_stream() : reinterpret_cast<aclrtStream>(stream.id());
}

void keep_fault(aclError status) {
  if (status == ACL_SUCCESS) return;
  const char* reason = aclGetRecentErrMsg();
  const std::lock_guard lock(fault_mutex);
  if (kept_fault.empty()) kept_fault = c10::str("npu error ", status, ": ", reason ? reason : "");
}

void raise_kept_fault() {
  const std::lock_guard lock(fault_mutex);
  if (!kept_fault.empty()) TORCH_CHECK(false, std::exchange(kept_fault, {}));
}

void refuse_wait_in_capture() {
  TORCH_CHECK(!is_capturing(), "the host cannot wait for the npu while a graph is being captured");
}

// A capture puts the work of all streams in one sequence, so events have nothing to order there.
// Members that older versions of PyTorch lack are not marked as overrides.
struct DeviceInterface : c10::impl::DeviceGuardImplInterface {
  c10::DeviceType type() const override { return kNpu; }
  c10::DeviceIndex deviceCount() const noexcept override { return 1; }
  c10::Device getDevice() const override { return kDevice; }
  void setDevice(c10::Device device) const override { check_device(device); }
  void uncheckedSetDevice(c10::Device /*device*/) const noexcept override {}
  c10::Device exchangeDevice(c10::Device device) const override {
    check_device(device);
    return kDevice;
  }
  void synchronizeDevice(c10::DeviceIndex /*index*/) const override { synchronise(); }

  c10::Stream getStream(c10::Device /*device*/) const noexcept override {
    return as_torch_stream(current_stream());
  }
  c10::Stream getDefaultStream(c10::Device /*device*/) const override {
    return as_torch_stream(default_stream());
  }
  c10::Stream getNewStream(c10::Device device, int /*priority*/) const override {
    check_device(device);
    static std::mutex mutex;
    static aclrtStream pool[kPooledStreams];
    static size_t next = 0;
    const std::lock_guard lock(mutex);
    aclrtStream& stream = pool[next++ % kPooledStreams];
    if (stream == nullptr) stream = create_stream();
    return as_torch_stream(stream);
  }
  c10::Stream getStreamFromGlobalPool(c10::Device device, bool /*is_urgent*/) const override {
    return getNewStream(device, 0);
  }
  c10::Stream exchangeStream(c10::Stream stream) const noexcept override {
    const aclrtStream previous = std::exchange(chosen_stream, handle_of(stream));
    return as_torch_stream(previous != nullptr ? previous : default_stream());
  }
  bool queryStream(const c10::Stream& stream) const override {
    aclrtStreamStatus status{};
    NPU_CHECK_ERROR(aclrtStreamQuery(handle_of(stream), &status));
    return status == ACL_STREAM_STATUS_COMPLETE;
  }
  void synchronizeStream(const c10::Stream& stream) const override {
    refuse_wait_in_capture();
    keep_fault(aclrtSynchronizeStream(handle_of(stream)));
    raise_kept_fault();
  }
  // NOLINTBEGIN(modernize-use-override): older PyTorch lacks them.
  void* getStreamNativeHandle(c10::Stream stream) const { return handle_of(stream); }
  bool isStreamCapturing(const c10::Stream& /*stream*/) const { return is_capturing(); }
  // NOLINTEND(modernize-use-override)

  void record(void** event, const c10::Stream& stream, c10::DeviceIndex /*index*/,
              c10::EventFlag /*flag*/) const override {
    if (*event == nullptr) NPU_CHECK_ERROR(aclrtCreateEvent(event));
    if (!is_capturing()) NPU_CHECK_ERROR(aclrtRecordEvent(*event, handle_of(stream)));
  }
  void block(void* event, const c10::Stream& stream) const override {
    if (event != nullptr && !is_capturing())
      NPU_CHECK_ERROR(aclrtStreamWaitEvent(handle_of(stream), event));
  }
  bool queryEvent(void* event) const override {
    aclrtEventRecordedStatus status = ACL_EVENT_RECORDED_STATUS_COMPLETE;
    if (event != nullptr) NPU_CHECK_ERROR(aclrtQueryEventStatus(event, &status));
    return status == ACL_EVENT_RECORDED_STATUS_COMPLETE;
  }
  void synchronizeEvent(void* event) const override {
    refuse_wait_in_capture();
    if (event != nullptr) keep_fault(aclrtSynchronizeEvent(event));
    raise_kept_fault();
  }
  double elapsedTime(void* start, void* end, c10::DeviceIndex /*index*/) const override {
    synchronizeEvent(start);
    synchronizeEvent(end);
    float milliseconds = 0;
    NPU_CHECK_ERROR(aclrtEventElapsedTime(&milliseconds, start, end));
    return milliseconds;
  }
  void destroyEvent(void* event, c10::DeviceIndex /*index*/) const noexcept override {
    if (event != nullptr) aclrtDestroyEvent(event);
  }
};

struct Hooks : at::PrivateUse1HooksInterface {
  // NOLINTBEGIN(modernize-use-override): older PyTorch lacks them.
  bool isBuilt() const { return true; }
  bool isAvailable() const { return true; }
  at::Generator getNewGenerator(c10::DeviceIndex /*index*/) const { return new_generator(); }
  // NOLINTEND(modernize-use-override)
  bool hasPrimaryContext(c10::DeviceIndex /*index*/) const override { return true; }
  c10::DeviceIndex deviceCount() const override { return 1; }
  c10::DeviceIndex getCurrentDevice() const override { return 0; }
  at::Device getDeviceFromPtr(void* /*data*/) const override { return kDevice; }

  const at::Generator& getDefaultGenerator(c10::DeviceIndex /*index*/) const override {
    return default_generator();
  }

  c10::Allocator* getPinnedMemoryAllocator() const override { return pinned_allocator(); }
  bool isPinnedPtr(const void* data) const override { return is_pinned(data); }
  void resizePrivateUse1Bytes(const c10::Storage& storage, size_t bytes) const override {
    resize_storage(storage, bytes);
  }
};

// Test scripts never call aclInit, but another library in the process may have.
void start() {
  if (const aclError status = aclInit(nullptr); status != ACL_ERROR_REPEAT_INITIALIZE)
    check_status(status, "aclInit");
  NPU_CHECK_ERROR(aclrtSetDevice(0));
  default_stream();
  c10::SetAllocator(kNpu, device_allocator());
  const c10::impl::DeviceGuardImplRegistrar registrar(kNpu, new DeviceInterface);
  at::RegisterPrivateUse1HooksInterface(new Hooks);
}

}  // namespace

void check_device(c10::Device device) {
  TORCH_CHECK(device.type() == kNpu && device.index() <= 0, "there is no device ", device,
              "; hostcore has only npu:0");
}

aclrtStream current_stream() {
  if (is_capturing()) return capturing_stream();
  return chosen_stream != nullptr ? chosen_stream : default_stream();
}

void finish_queued_work() {
  // Each call reports one stream's fault.
  for (size_t streams = 0; streams <= kPooledStreams; ++streams) {
    const aclError status = aclrtSynchronizeDevice();
    if (status == ACL_SUCCESS) return;
    keep_fault(status);
  }
}

void synchronise() {
  refuse_wait_in_capture();
  finish_queued_work();
  raise_kept_fault();
}

TORCH_LIBRARY_FRAGMENT(hostcore_npu, library) {
  library.def("start", start);
  library.def("synchronise", synchronise);
  library.def("stream", [](bool is_default) {
    return as_torch_stream(is_default ? default_stream() : current_stream());
  });
}

}  // namespace hostcore_npu
