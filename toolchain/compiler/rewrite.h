#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/entries.h"

namespace hostcore::tools {

struct RewrittenSource {
  std::string text;
  std::vector<KernelEntry> entries;
  std::vector<std::string> files;  // that went into it, as its line markers name them
  std::string warnings;
};

// Turns the preprocessor's output for an Ascend C source into plain C++. Working after the
// preprocessor reaches headers and macros too. No line moves, and strings, comments and system
// headers are left alone. What it cannot make sense of stays as it is, for the compiler to report.
//
//   f<<<n, l2, stream>>>(...)   becomes a call into hostcore/detail/stream_launch.h
//   __global__, [aicore]        go
//   extern "C" void ceil(...)   an entry with a C library name gets C++ linkage: an overload
//   g_coreType, ASCEND_IS_AIC   lose `constexpr`; beside cube code they ask for a MIX launch
//   KERNEL_TASK_TYPE_DEFAULT    is repeated where the entry begins, like a type that is inferred
//   mutable globals, statics    become each core's own
//   x = t.GetPhyAddr();         takes an integer as well as a pointer
//   namespace optiling          its tiling structs become global too
//   printf                      is AscendC's, which outside a kernel is the C library's
//
// With `launch_stubs`, each entry is followed by its aclrtlaunch_ function.
RewrittenSource rewrite_source(std::string_view source, bool launch_stubs = false);

}  // namespace hostcore::tools
