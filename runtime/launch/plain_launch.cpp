#include "hostcore/chip.h"
#include "hostcore/detail/kernel_call.h"
#include "hostcore/detail/program_calls.h"

// ICPU_RUN_KF in a program that is compiled as older C++, and knows nothing of its kernel's build.
void hostcore::detail::run_closure_or_exit(const char* name, std::uint32_t block_dim,
                                           void (*run)(const void*), const void* closure,
                                           const void* const* addresses, std::size_t arguments) {
  run_or_exit({.name = name,
               .settings = {.chip = tiling_chip().name.c_str()},
               .block_dim = block_dim,
               .run = run,
               .closure = closure,
               .addresses = addresses,
               .arguments = arguments});
}
