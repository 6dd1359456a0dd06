#include <unistd.h>

#include <cstring>

#include "acl/device.h"
#include "acl/failed_results.h"
#include "acl/unawaited.h"
#include "base/process.h"
#include "hostcore/check.h"
#include "hostcore/gm.h"

using namespace hostcore::acl;

namespace {

using std::to_string;

enum class Where { Host, Device, Either };

struct Allocations {
  hostcore::ForkSafeMutex mutex;
  std::map<const void*, Where> live;
};

Allocations& allocations() {
  static Allocations& instance = *new Allocations;
  return instance;
}

[[noreturn]] void refuse(std::string text) {
  throw Error{ACL_ERROR_INVALID_PARAM, std::move(text)};
}

// Misuse of memory is also a finding.
[[noreturn]] void refuse_access(std::string text) {
  hostcore::report_host_fault({.id = hostcore::FaultId::HostMemory, .message = text});
  refuse(std::move(text));
}

void allocate(void** pointer, size_t size, Where side, size_t extra_padding) {
  void*& result = output(pointer);
  if (size == 0) refuse("the size is 0");
  if (side == Where::Device) Device::instance().current_context();
  void* data = hostcore::gm_allocate(size, extra_padding);
  if (data == nullptr)
    throw Error{ACL_ERROR_RT_MEMORY_ALLOCATION, "no memory for " + to_string(size) + " bytes"};
  const std::lock_guard lock(allocations().mutex);
  allocations().live[data] = side;
  result = data;
  hostcore::note_host_allocation(data, size,
                                 side == Where::Host ? "aclrtMallocHost" : "aclrtMalloc");
}

// `deed` is done to the bytes at once, whatever the streams hold.
void check_awaited(const void* pointer, size_t bytes, const char* deed,
                   hostcore::Severity severity) {
  const auto kernel = unawaited_user_of(pointer, bytes);
  if (!kernel) return;
  hostcore::report_host_fault(
      {.id = hostcore::FaultId::HostMemory,
       .severity = severity,
       .message = std::string(deed) + " memory that a queued launch of " + *kernel + " was given",
       .notes = {"the call does not wait for streams; call aclrtSynchronizeStream first"}});
}

void release(void* pointer, Where side) {
  {
    const std::lock_guard lock(allocations().mutex);
    const auto found = allocations().live.find(pointer);
    if (found == allocations().live.end())
      refuse_access("the pointer to free was already freed, or is not the start of an allocation");
    if (found->second != side)
      refuse_access(side == Where::Host ? "the pointer is from aclrtMalloc"
                                        : "the pointer is from aclrtMallocHost");
    allocations().live.erase(found);
  }
  hostcore::note_host_free(pointer);
  if (const auto allocation = hostcore::gm_find(pointer))
    check_awaited(pointer, allocation->bytes, "aclrtFree frees", hostcore::Severity::Error);
  // Freeing waits for no stream, but work that is already queued may still use the memory.
  const std::shared_ptr<void> last_user(pointer, hostcore::GmDeleter());
  for (const StreamPointer& stream : Device::instance().all_streams()) {
    if (!stream->is_idle()) stream->push([last_user] { return Error{}; });
  }
}

// Host memory that we did not allocate has to be taken on trust.
void check_access(const void* pointer, size_t bytes, Where side, const std::string& role) {
  if (pointer == nullptr) refuse(role + " is null");
  const auto allocation = hostcore::gm_find(pointer);
  if (!allocation) {
    if (side == Where::Device) refuse(role + " is not device memory");
    return;
  }
  if (allocation->bytes + allocation->padding == 0) refuse_access(role + " has been freed");
  const auto offset = static_cast<size_t>(static_cast<const char*>(pointer) -
                                          static_cast<const char*>(allocation->data));
  const size_t limit = allocation->bytes + allocation->padding;
  if (offset > limit || bytes > limit - offset) {
    refuse_access(to_string(bytes) + " bytes from offset " +
                  to_string(static_cast<std::ptrdiff_t>(offset)) + " overrun " + role +
                  ", which holds " + to_string(allocation->bytes));
  }
  if (offset + bytes > allocation->bytes && hostcore::mode_in_use() == hostcore::Mode::Check) {
    hostcore::report_host_fault({.id = hostcore::FaultId::HostMemory,
                                 .severity = hostcore::Severity::Warning,
                                 .message = role + " of a host call runs " +
                                            to_string(offset + bytes - allocation->bytes) +
                                            " bytes into its padding"});
  }
}

// Both kinds of work check their arguments at once, and give a task to run now or on a stream.
Stream::Task copy_rows(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                       size_t height, aclrtMemcpyKind kind) {
  constexpr Where kHost = Where::Host;
  constexpr Where kDevice = Where::Device;
  constexpr std::pair<Where, Where> kFromTo[] = {{kHost, kHost},
                                                 {kHost, kDevice},
                                                 {kDevice, kHost},
                                                 {kDevice, kDevice},
                                                 {Where::Either, Where::Either},
                                                 {kHost, kDevice},
                                                 {kDevice, kDevice},
                                                 {kDevice, kDevice}};
  if (static_cast<unsigned>(kind) >= std::size(kFromTo)) refuse("unknown aclrtMemcpyKind");
  if (width > dst_pitch || width > src_pitch) {
    refuse_access(to_string(width) + " bytes do not fit the " +
                  to_string(std::min(dst_pitch, src_pitch)) + " that are allowed");
  }
  if (width == 0) height = 0;
  const auto reach = [&](size_t pitch) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(height - 1, pitch, &bytes) ||
        __builtin_add_overflow(bytes, width, &bytes))
      refuse("the size overflows");
    return bytes;
  };
  if (height != 0) {
    check_access(src, reach(src_pitch), kFromTo[kind].first, "the source");
    check_access(dst, reach(dst_pitch), kFromTo[kind].second, "the destination");
  }
  return [=] {
    if (kind == ACL_MEMCPY_HOST_TO_DEVICE) error_that_withholds_results = ACL_SUCCESS;
    if (const aclError code = error_that_withholds_results;
        code != ACL_SUCCESS && kind == ACL_MEMCPY_DEVICE_TO_HOST)
      return Error{code, "the checker found an error in an earlier kernel, so it has no results"};
    for (size_t row = 0; row < height; ++row) {
      std::memmove(static_cast<char*>(dst) + row * dst_pitch,
                   static_cast<const char*>(src) + row * src_pitch, width);
    }
    return Error{};
  };
}

Stream::Task fill(void* pointer, size_t most, int32_t value, size_t count) {
  if (count > most)
    refuse_access(to_string(count) + " bytes do not fit the " + to_string(most) +
                  " that are allowed");
  check_access(pointer, count, Where::Either, "the destination");
  return [=] {
    std::memset(pointer, value, count);
    return Error{};
  };
}

}  // namespace

aclError aclrtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return guarded(__func__, [&] { allocate(pointer, size, Where::Device, 32); });
}

aclError aclrtMallocAlign32(void** pointer, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return guarded(__func__, [&] { allocate(pointer, size, Where::Device, 0); });
}

aclError aclrtMallocHost(void** pointer, size_t size) {
  return guarded(__func__, [&] { allocate(pointer, size, Where::Host, 32); });
}

aclError aclrtFree(void* pointer) {
  return guarded(__func__, [&] { release(pointer, Where::Device); });
}

aclError aclrtFreeHost(void* pointer) {
  return guarded(__func__, [&] { release(pointer, Where::Host); });
}

aclError aclrtGetMemInfo(aclrtMemAttr /*attribute*/, size_t* freeBytes, size_t* totalBytes) {
  return guarded(__func__, [&] {
    output(freeBytes) = sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
    output(totalBytes) = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  });
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count,
                     aclrtMemcpyKind kind) {
  return guarded(__func__, [&] {
    throw_if_failed(copy_rows(dst, destMax, src, count, count, 1, kind)());
    // The launch may only read them, or not use that argument at all.
    check_awaited(src, count, "aclrtMemcpy reads", hostcore::Severity::Warning);
    check_awaited(dst, count, "aclrtMemcpy writes", hostcore::Severity::Warning);
  });
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count,
                          aclrtMemcpyKind kind, aclrtStream stream) {
  return guarded(__func__, [&] {
    Device::instance().stream(stream)->push(copy_rows(dst, destMax, src, count, count, 1, kind));
  });
}

aclError aclrtMemcpy2d(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width,
                       size_t height, aclrtMemcpyKind kind) {
  return guarded(__func__, [&] {
    throw_if_failed(copy_rows(dst, dstPitch, src, srcPitch, width, height, kind)());
  });
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dstPitch, const void* src, size_t srcPitch,
                            size_t width, size_t height, aclrtMemcpyKind kind, aclrtStream stream) {
  return guarded(__func__, [&] {
    Device::instance().stream(stream)->push(
        copy_rows(dst, dstPitch, src, srcPitch, width, height, kind));
  });
}

aclError aclrtMemset(void* pointer, size_t maxCount, int32_t value, size_t count) {
  return guarded(__func__, [&] { fill(pointer, maxCount, value, count)(); });
}

aclError aclrtMemsetAsync(void* pointer, size_t maxCount, int32_t value, size_t count,
                          aclrtStream stream) {
  return guarded(__func__, [&] {
    Device::instance().stream(stream)->push(fill(pointer, maxCount, value, count));
  });
}
