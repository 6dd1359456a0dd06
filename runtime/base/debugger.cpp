#include "base/debugger.h"

__thread std::int32_t hostcore_core = -1;

// The empty assembly keeps the compiler from dropping the calls.
[[gnu::noinline]] void hostcore_finding() { asm volatile(""); }
