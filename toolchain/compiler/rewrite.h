#pragma once

#include <set>
#include <string>

#include "compiler/entries.h"

namespace hostcore::tools {

struct RewriteOptions {
  bool launch_stubs = false;        // each entry is followed by its aclrtlaunch_ function
  bool knows_side = false;          // g_coreType is a constant
  bool is_host_pass = false;        // other passes compile the device's code
  bool has_other_passes = false;    // an entry may have to call its twin in one of them
  bool frees_new_keywords = false;  // those that C++20 added are renamed, as the names they were
  std::set<std::string, std::less<>> made_static;  // thread_local variables that lose the keyword
};

struct RewrittenSource {
  std::string text;
  std::string marked;  // the same, column for column, with the marks of device_code.h left in
};

bool has_new_keywords(const Tokens& tokens);

// Turns the preprocessor's output for an Ascend C source into plain C++. Working after the
// preprocessor reaches headers and macros too. No line moves, and strings, comments and system
// headers are left alone. What it cannot make sense of stays as it is, for the compiler to report.
//
//   f<<<n, l2, stream>>>(...)   becomes a call into hostcore/detail/stream_launch.h
//   __global__                  the entry begins by asking its KernelImage where to run
//   [aicore], __mix__(1, 2)     go; the second leaves a mark of the kernel's type
//   extern "C" void ceil(...)   an entry with a C library name gets C++ linkage: an overload
//   if ASCEND_IS_AIC            becomes an `if constexpr`
//   x = t.GetPhyAddr();         takes an integer as well as a pointer
//   t.GetPhyAddr() + 32         counts bytes in a device build
//   __ubuf__ float tile[64];    is one array for all threads of a SIMT block
//   namespace optiling          its tiling structs become global too
//   printf                      is AscendC's, which outside a kernel is the C library's
RewrittenSource rewrite_source(const Tokens& tokens, const RewriteOptions& options = {});

}  // namespace hostcore::tools
