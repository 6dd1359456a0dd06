#pragma once

#include "hostcore/detail/kernel_call.h"
#include "hostcore/detail/simt_grid.h"

// What `hostcore cc` turns <<<>>> and ACLRT_LAUNCH_KERNEL into. The functions are in
// libhostcore_acl, and return an aclError.
namespace hostcore::detail {

// Takes over call.closure, and ends its life with `destroy`.
HOSTCORE_API int enqueue_kernel(const KernelCall& call, void (*destroy)(const void*), void* stream);

// The part of a workspace after the system's.
HOSTCORE_API const void* user_part_of(const void* workspace, const char* chip);

HOSTCORE_API int refuse_null_argument(const char* kernel, int position);

template <class Probe, class Kernel>
class StreamLaunch {
 public:
  StreamLaunch(const char* name, BuildSettings settings, Probe probe, Kernel kernel,
               uint32_t block_dim, const void* /*l2_control*/ = nullptr, void* stream = nullptr)
      : name_(name),
        settings_(settings),
        probe_(probe),
        kernel_(kernel),
        block_dim_(block_dim),
        stream_(stream) {}

  template <class... Arguments>
  uint32_t operator()(Arguments... arguments) const {
    const auto start = [this](auto... converted) { return this->enqueue(converted...); };
    return static_cast<uint32_t>(with_parameters(probe_, start, arguments...));
  }

 private:
  template <class... Arguments>
  int enqueue(Arguments... arguments) const {
    const void* const addresses[] = {address_in(arguments)..., nullptr};
    // Under HAVE_WORKSPACE it is the last argument, or the one before the tiling.
    size_t until_workspace = sizeof...(Arguments) - (settings_.has_tiling ? 1 : 0);
    const void* workspace = nullptr;
    [[maybe_unused]] const auto split_workspace = [&]<class T>(T& argument) {
      if (--until_workspace != 0 || !settings_.has_workspace) return;
      if constexpr (std::is_pointer_v<T>) {
        workspace = address_in(argument);
        argument = (T)user_part_of(workspace, settings_.chip);
      }
    };
    (split_workspace(arguments), ...);

    const auto bound = [kernel = kernel_, arguments...] { kernel(arguments...); };
    using Bound = decltype(bound);
    return enqueue_kernel(
        {name_, settings_, block_dim_, [](const void* call) { (*static_cast<Bound*>(call))(); },
         new Bound(bound), addresses, sizeof...(Arguments), const_cast<void*>(workspace)},
        [](const void* call) { delete static_cast<Bound*>(call); }, stream_);
  }

  const char* name_;
  BuildSettings settings_;
  Probe probe_;
  Kernel kernel_;
  uint32_t block_dim_;
  void* stream_;
};

// <<<grid, block, bytes, stream>>> runs the kernel once for each SIMT thread. The bytes are for
// `extern __ubuf__` arrays.
template <class Probe, class Kernel>
auto stream_launch(const char* name, BuildSettings settings, Probe probe, Kernel kernel, Dim3 grid,
                   Dim3 block, size_t bytes, void* stream) {
  const auto each_thread = [=](auto... arguments) {
    set_dynamic_ub(bytes);
    run_grid(grid, block, [&] { kernel(arguments...); });
  };
  return StreamLaunch(name, settings, probe, each_thread, cores_for_grid(grid), nullptr, stream);
}

template <class Probe, class Kernel>
auto stream_launch(const char* name, BuildSettings settings, Probe probe, Kernel kernel,
                   uint32_t block_dim, const void* l2_control = nullptr, void* stream = nullptr) {
  return StreamLaunch(name, settings, probe, kernel, block_dim, l2_control, stream);
}

// On the 950 the second argument may be the size of the dynamic part of UB.
template <class Probe, class Kernel, class Bytes>
requires std::is_integral_v<Bytes>
auto stream_launch(const char* name, BuildSettings settings, Probe probe, Kernel kernel,
                   uint32_t block_dim, Bytes bytes, void* stream = nullptr) {
  const auto with_ub = [=](auto... arguments) {
    if (bytes != 0) set_dynamic_ub(bytes);
    kernel(arguments...);
  };
  return StreamLaunch(name, settings, probe, with_ub, block_dim, nullptr, stream);
}

}  // namespace hostcore::detail
