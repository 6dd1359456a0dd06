#include "hostcore/detail/rewritten.h"

#include <exception>
#include <thread>

#include "machine/core.h"

namespace hostcore {

void detail::run_on_new_thread(void (*body)(const void*), const void* context) {
  Core& core = Core::current(Site::nowhere());
  std::exception_ptr thrown;
  std::thread([&] {
    // To the thread's very end, where a global TPipe is destroyed.
    core.make_current();
    try {
      body(context);
    } catch (...) {
      thrown = std::current_exception();
    }
  }).join();
  if (thrown) std::rethrow_exception(thrown);
}

void detail::expect_matmul() {
  const Core& core = Core::current(Site::nowhere());
  // With more blocks the type depends on the object, so it waits for the registration.
  if (core.identity.block_count <= core.chip().cube_cores) infer_kernel_type(KernelType::Mix1To2);
}

}  // namespace hostcore
