// The C library's header defines assert anew each time it is included. `hostcore cc` finds this one
// first, so that a kernel that includes <cassert> keeps the assert that stops only the launch.

#include_next <assert.h>

#ifdef HOSTCORE_KERNEL_ASSERT
#undef assert
#define assert HOSTCORE_KERNEL_ASSERT
#endif
