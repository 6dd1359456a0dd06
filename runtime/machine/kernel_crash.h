#pragma once

namespace hostcore {

// Calls body(context) as the code of this thread's core. If the host catches crashes, one is thrown
// as a KernelFault at its line, and so is an interrupt.
void run_kernel_code(void (*body)(const void*), const void* context);

}  // namespace hostcore
