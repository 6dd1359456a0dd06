#pragma once

// Comes before every op_host source that hostcore builds.

#include "hostcore/project/host_exports.h"

// Sources are compiled with -fsanitize=integer-divide-by-zero and linked without its library, so
// that a division by zero ends here, with its line, on any processor.
extern "C" {
struct HostcoreSourceLocation {
  const char* file;
  unsigned line;
};
[[gnu::used, gnu::visibility("hidden")]] inline void hostcore_division_failed(
    HostcoreSourceLocation* where) __asm__("__ubsan_handle_divrem_overflow");
inline void hostcore_division_failed(HostcoreSourceLocation* where) {
  if (hostcore_on_division != nullptr) hostcore_on_division(where->file, where->line);
}
}
