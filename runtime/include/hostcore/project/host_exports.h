#pragma once

// What makes a library of op_host sources loadable, whether hostcore or the project built it.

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
#include "log/print.h"
#include "register/tilingdata_base.h"
#include "securec.h"
#include "tiling/platform/platform_ascendc.h"

// Gives a tiling function C linkage in builds that run it on the device.
#ifndef ASCENDC_EXTERN_C
#define ASCENDC_EXTERN_C
#endif

namespace ops {}
namespace optiling {}

// Weak, since every source of the library defines them.
extern "C" {

__attribute__((weak)) HOSTCORE_API hostcore::project::Package* hostcore_package() {
  hostcore::project::this_package().mutes_logs = &hostcore::project::logs_are_muted();
  return &hostcore::project::this_package();
}

// Set by the loader, for host_entry.h.
__attribute__((weak)) HOSTCORE_API void (*hostcore_on_division)(const char*, unsigned) = nullptr;
}
