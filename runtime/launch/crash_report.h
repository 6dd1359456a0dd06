#pragma once

namespace hostcore {

// From now on, a kernel that divides by zero or follows a bad pointer prints its name, core and
// line before the signal ends the process. A signal that the program handles is left alone.
void report_kernel_crashes();

}  // namespace hostcore
