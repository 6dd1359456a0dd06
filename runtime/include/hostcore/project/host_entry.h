#pragma once

// Comes before every op_host source of a project.

// The toolkit's headers bring these in, and projects rely on it.
#include <algorithm>
#include <array>
#include <cassert>
#include <climits>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <limits>
#include <numeric>
#include <set>
#include <sstream>
#include <unordered_map>

#include "hostcore/project/package.h"
#include "register/tilingdata_base.h"
#include "securec.h"
#include "tiling/platform/platform_ascendc.h"

// Gives a tiling function C linkage in builds that run it on the device.
#ifndef ASCENDC_EXTERN_C
#define ASCENDC_EXTERN_C
#endif

namespace ops {}
namespace optiling {}

extern "C" [[gnu::used]] HOSTCORE_API inline hostcore::project::Package* hostcore_package() {
  return &hostcore::project::this_package();
}

// Set by the loader. Sources are compiled with -fsanitize=integer-divide-by-zero and linked without
// its library, so that a division by zero ends here, with its line, on any processor.
extern "C" {
[[gnu::used]] HOSTCORE_API inline void (*hostcore_on_division)(const char*, unsigned) = nullptr;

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
