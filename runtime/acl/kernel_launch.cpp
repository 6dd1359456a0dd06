#include <future>
#include <memory>
#include <vector>

#include "acl/device.h"
#include "acl/unawaited.h"
#include "hostcore/acl_launch.h"
#include "hostcore/detail/stream_launch.h"
#include "launch/program_launch.h"
#include "machine/outsiders.h"

// <<<>>> and ACLRT_LAUNCH_KERNEL.
namespace hostcore {
namespace {

// A CPU-debug program may use <<<>>> and never call aclInit.
bool acl_is_initialised() {
  aclrtContext context = nullptr;
  return aclrtGetCurrentContext(&context) != ACL_ERROR_UNINITIALIZE;
}

bool tiling_is_in_host_memory(const detail::KernelCall& call) {
  if (!call.settings.has_tiling || call.arguments == 0) return false;
  const void* tiling = call.addresses[call.arguments - 1];
  return tiling != nullptr && !gm_find(tiling);
}

}  // namespace

int detail::enqueue_kernel(const KernelCall& call, void (*destroy)(const void*), void* stream) {
  std::shared_ptr<const void> closure(call.closure, destroy);
  if (stream == nullptr && !acl_is_initialised()) {
    run_or_exit(call);
    return ACL_SUCCESS;
  }
  // The caller may change such a tiling as soon as this returns, and its size is not known here.
  // So wait until the stream has run the launch.
  auto finished = tiling_is_in_host_memory(call) ? std::make_shared<std::promise<void>>() : nullptr;
  if (finished) {
    const aclError refusal = acl::guarded("launch", [&] {
      acl::Device::instance().stream(stream)->refuse_capture("a tiling in host memory");
    });
    if (refusal != ACL_SUCCESS) {
      acl::Device::remember_failed_launch({refusal, aclGetRecentErrMsg()});
      return refusal;
    }
  }
  const std::future<void> wait = finished ? finished->get_future() : std::future<void>();

  const aclError status = acl::enqueue(
      stream, [launch = describe_call(call), run = call.run, closure = std::move(closure),
               addresses = std::vector(call.addresses, call.addresses + call.arguments),
               finished = std::move(finished)](const RunOptions& options) mutable {
        launch.options = options;
        LaunchResult result = run_launch(launch, run, closure.get(), addresses);
        tell_of_missing_probes(result);
        if (finished) finished->set_value();
        return result;
      });
  if (wait.valid()) {
    const WaitForStream waiting;
    wait.wait();
  }
  if (status != ACL_SUCCESS) return status;
  return acl::guarded("launch", [&] {
    if (mode_in_use() != Mode::Check) return;
    acl::note_launch(acl::Device::instance().stream(stream).get(), describe_call(call).kernel,
                     {call.addresses, call.arguments});
  });
}

const void* detail::user_part_of(const void* workspace, const char* chip) {
  const Chip* named = chip_from_environment();
  if (named == nullptr) named = chip != nullptr ? &find_chip(chip) : &default_chip();
  const std::optional<GmBuffer> allocation = gm_find(workspace);
  const std::uint64_t reserved = named->system_workspace_bytes();
  // As in GetUserWorkspace, an allocation too small for the system's part is all the kernel's.
  if (!allocation || allocation->bytes < reserved) return workspace;
  return static_cast<const char*>(workspace) + reserved;
}

int detail::refuse_null_argument(const char* kernel, int position) {
  return acl::fail(ACL_ERROR_INVALID_PARAM, "argument " + std::to_string(position) + " of " +
                                                kernel + " must point to a struct, but is null");
}

}  // namespace hostcore
