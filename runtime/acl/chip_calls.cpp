// What a program can ask about the chip.

#include <cstring>

#include "acl/errors.h"
#include "hostcore/gm.h"
#include "runtime/rt.h"

using namespace hostcore::acl;

namespace {

const hostcore::Chip& chip(std::uint32_t device = 0) {
  if (device != 0) {
    throw Error{ACL_ERROR_RT_INVALID_DEVICEID,
                "there is no device " + std::to_string(device) + ", only device 0"};
  }
  return hostcore::tiling_chip();
}

constexpr std::uint32_t kSyncAreaBytes = 4096;

void* sync_area() {
  static void* const area = hostcore::gm_allocate(kSyncAreaBytes);
  if (area == nullptr) throw std::bad_alloc();
  return area;
}

std::int64_t value_of(const hostcore::Chip& chip, aclrtDevAttr attribute) {
  switch (attribute) {
    case ACL_DEV_ATTR_AICPU_CORE_NUM:
      return 0;
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
    case ACL_DEV_ATTR_CUBE_CORE_NUM:
      return chip.cube_cores;
    case ACL_DEV_ATTR_VECTOR_CORE_NUM:
      return chip.vector_cores;
    case ACL_DEV_ATTR_L2_CACHE_SIZE:
      return std::int64_t{chip.l2_mib} << 20;
    case ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE: {
      size_t free_bytes = 0;
      size_t total_bytes = 0;
      aclrtGetMemInfo(ACL_HBM_MEM, &free_bytes, &total_bytes);
      return static_cast<std::int64_t>(total_bytes);
    }
  }
  throw Error{ACL_ERROR_INVALID_PARAM, "hostcore has no attribute " + std::to_string(attribute)};
}

}  // namespace

const char* aclrtGetSocName() {
  const char* name = nullptr;
  guarded(__func__, [&] { name = chip().name.c_str(); });
  return name;
}

rtError_t rtGetSocVersion(char* version, uint32_t capacity) {
  return guarded(__func__, [&] {
    const std::string& name = chip().name;
    if (name.size() >= capacity) throw Error{ACL_ERROR_RT_PARAM_INVALID, name + " does not fit"};
    std::memcpy(&output(version), name.c_str(), name.size() + 1);
  });
}

aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attribute, int64_t* value) {
  return guarded(__func__, [&] { output(value) = value_of(chip(deviceId), attribute); });
}

aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo info, int64_t* value) {
  return guarded(__func__, [&] {
    constexpr aclrtDevAttr kAttributes[] = {
        ACL_DEV_ATTR_AICORE_CORE_NUM, ACL_DEV_ATTR_VECTOR_CORE_NUM, ACL_DEV_ATTR_L2_CACHE_SIZE};
    if (static_cast<unsigned>(info) >= std::size(kAttributes))
      throw Error{ACL_ERROR_INVALID_PARAM, "unknown aclDeviceInfo"};
    output(value) = value_of(chip(deviceId), kAttributes[info]);
  });
}

aclError aclrtGetHardwareSyncAddr(void** address) {
  return guarded(__func__, [&] { output(address) = sync_area(); });
}

rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes) {
  return guarded(__func__, [&] {
    output(address) = reinterpret_cast<std::uintptr_t>(sync_area());
    output(bytes) = kSyncAreaBytes;
  });
}
