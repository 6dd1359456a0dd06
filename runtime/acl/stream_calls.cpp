#include <utility>

#include "acl/device.h"
#include "acl/failed_results.h"
#include "acl/unawaited.h"
#include "hostcore/check.h"

using namespace hostcore::acl;

namespace {

Error error_of(const hostcore::LaunchResult& result) {
  const hostcore::Fault* first = result.error();
  if (first == nullptr) return {};
  Error error{first->on_cube_core ? ACL_ERROR_RT_AICORE_EXCEPTION
                                  : ACL_ERROR_RT_VECTOR_CORE_EXCEPTION};
  if (first->id == hostcore::FaultId::Deadlock) error.code = ACL_ERROR_RT_AICORE_TIMEOUT;
  if (result.check != nullptr && result.check->findings_printed)
    error_that_withholds_results = error.code;
  error.text = "a kernel faulted\n";
  for (const hostcore::Fault& fault : result.findings) {
    if (fault.severity == hostcore::Severity::Error) error.text += to_string(fault);
  }
  return error;
}

}  // namespace

aclError hostcore::acl::enqueue(aclrtStream handle,
                                std::function<LaunchResult(const RunOptions&)> launch) {
  return guarded("launch", [&] {
    try {
      const StreamPointer stream = Device::instance().stream(handle);
      stream->push([launch = std::move(launch), saturates = stream->saturates()] {
        return error_of(launch({.saturate = saturates}));
      });
    } catch (const Error& error) {
      Device::remember_failed_launch(
          {error.code, "an earlier launch did not start: " + error.text});
      throw;
    }
  });
}

aclError aclrtCreateStream(aclrtStream* stream) {
  return guarded(__func__, [&] {
    aclrtStream& result = output(stream);
    result = Device::instance().create_stream();
  });
}

aclError aclrtDestroyStream(aclrtStream stream) {
  return guarded(__func__, [&] { Device::instance().destroy_stream(stream); });
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return guarded(__func__, [&] { Device::synchronise({Device::instance().stream(stream)}); });
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream handle, int32_t timeout) {
  return guarded(__func__, [&] {
    if (timeout < -1)
      throw Error{ACL_ERROR_RT_PARAM_INVALID, "the timeout is " + std::to_string(timeout)};
    const StreamPointer stream = Device::instance().stream(handle);
    if (timeout > 0) stream->wait_at_most(static_cast<std::uint32_t>(timeout));
    Device::synchronise({stream});
  });
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  return guarded(__func__, [&] {
    const StreamPointer found = Device::instance().stream(stream);
    output(status) = found->is_idle() ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
    if (*status == ACL_STREAM_STATUS_COMPLETE) note_awaited(found.get());
  });
}
