#include <unistd.h>

#include "acl/device.h"
#include "graph/types.h"
#include "hostcore/half.h"

using namespace hostcore::acl;

namespace {

Device& device(std::int64_t id = 0) {
  if (id != 0)
    throw Error{ACL_ERROR_RT_INVALID_DEVICEID,
                "there is no device " + std::to_string(id) + ", only device 0"};
  return Device::instance();
}

}  // namespace

aclError aclInit(const char* configPath) {
  return guarded(__func__, [&] {
    if (configPath != nullptr && *configPath != '\0' && access(configPath, R_OK) != 0) {
      throw Error{ACL_ERROR_INVALID_FILE, std::string("cannot read ") + configPath};
    }
    device().initialise();
  });
}

aclError aclFinalize() {
  return guarded(__func__, [] { device().finalise(); });
}

aclError aclrtSetDevice(int32_t deviceId) {
  return guarded(__func__, [&] { device(deviceId).set(); });
}

aclError aclrtResetDevice(int32_t deviceId) {
  return guarded(__func__, [&] { device(deviceId).reset(); });
}

aclError aclrtGetDevice(int32_t* deviceId) {
  return guarded(__func__, [&] {
    device().current_context();
    output(deviceId) = 0;
  });
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  return guarded(__func__, [&] { output(count) = 1; });
}

aclError aclrtGetRunMode(aclrtRunMode* mode) {
  return guarded(__func__, [&] { output(mode) = ACL_HOST; });
}

aclError aclrtSynchronizeDevice() {
  return guarded(__func__, [] {
    device().current_context();
    Device::synchronise(device().all_streams());
  });
}

aclError aclrtSetDeviceSatMode(aclrtFloatOverflowMode mode) {
  return guarded(__func__, [&] {
    const hostcore::Chip& chip = hostcore::tiling_chip();
    if (mode != ACL_RT_OVERFLOW_MODE_SATURATION && chip.always_saturates()) {
      throw Error{ACL_ERROR_RT_PARAM_INVALID, chip.name + " only saturates"};
    }
    device().set_saturates(mode == ACL_RT_OVERFLOW_MODE_SATURATION);
  });
}

aclError aclrtGetDeviceSatMode(aclrtFloatOverflowMode* mode) {
  return guarded(__func__, [&] {
    const bool saturates = device().saturates() || hostcore::tiling_chip().always_saturates();
    output(mode) = saturates ? ACL_RT_OVERFLOW_MODE_SATURATION : ACL_RT_OVERFLOW_MODE_INFNAN;
  });
}

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
  return guarded(__func__, [&] {
    aclrtContext& result = output(context);
    result = device(deviceId).create_context();
  });
}

aclError aclrtDestroyContext(aclrtContext context) {
  return guarded(__func__, [&] { device().destroy_context(context); });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return guarded(__func__, [&] { device().set_context(context); });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return guarded(__func__, [&] { output(context) = device().current_context(); });
}

float aclFloat16ToFloat(aclFloat16 value) { return hostcore::Half::from_bits(value); }

aclFloat16 aclFloatToFloat16(float value) { return hostcore::Half(value).bits(); }

size_t aclDataTypeSize(aclDataType type) {
  return hostcore::project::describe(static_cast<ge::DataType>(type)).bits / 8;
}
