#pragma once

// Two macros that also change how a project or a kernel file is compiled. They travel with the
// user's macros, so each gives a build of its own in the cache.
namespace hostcore::tools {

// Unoptimised and with full debug information, so that gdb shows locals.
inline constexpr const char* kDebugMacro = "HOSTCORE_DEBUG";
// For take_coverage.
inline constexpr const char* kCoverageMacro = "HOSTCORE_COVERAGE";

}  // namespace hostcore::tools
