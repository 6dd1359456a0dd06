#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hostcore/launch.h"

// The checker's options and reports. docs/checker.md describes them.
namespace hostcore {

// For RunOptions::check. What is left unset comes from the variable named beside it, which takes
// 1 or 0 (on or off), and then from the default.
struct CheckOptions {
  // Whether the NPU's compiler adds its own syncs. HOSTCORE_AUTO_SYNC; on.
  std::optional<bool> auto_sync;
  // Warnings become errors. HOSTCORE_FAIL_ON_WARNINGS; off.
  std::optional<bool> fail_on_warnings;
  // Warn of data that is overwritten unread. HOSTCORE_DEAD_STORES; off.
  std::optional<bool> dead_stores;
  // Note where NaN, infinity and inexact casts first arise. HOSTCORE_NUMERICS; on.
  std::optional<bool> numerics;
  // Findings to drop, each "ID", "ID:FILE" or "ID:FILE:LINE". ID may be "*", and FILE is the end of
  // a path. HOSTCORE_SUPPRESS adds a comma-separated list. A fault that stopped the launch stays.
  std::vector<std::string> suppressions;
  // Fill in CheckRecord::stores.
  bool record_stores = false;
};

// Throws InputError for a bad suppression or variable, which would otherwise fail each launch.
HOSTCORE_API void validate(const CheckOptions& options);

// Consecutive GM bytes that one instruction was the last to write.
struct GmStore {
  std::uintptr_t address = 0;
  std::uint64_t bytes = 0;
  std::int32_t core = 0;  // what GetBlockIdx() returns there
  bool on_cube_core = false;
  std::uint32_t tile = 0;  // which of that core's stores to this buffer, from 0
  std::string file;
  std::uint32_t line = 0;
};

// What a checked launch leaves besides its findings.
struct CheckRecord {
  std::vector<GmStore> stores;  // by address, and disjoint
  // The kernel stored unseen, so a byte in no store may have been written all the same.
  bool stores_may_be_missing = false;
  std::uint64_t shadow_bytes = 0;  // the checker's own memory at its largest
  bool findings_printed = false;   // under HOSTCORE_MODE=check, the launch itself prints them
  bool lacks_probes = false;       // so only the kernel's API calls were checked

  // Null for a byte that no API call wrote.
  HOSTCORE_API const GmStore* store_at(const void* address) const;
};

// Writes the findings to standard error, unless the launch has done so already.
HOSTCORE_API void print_findings(const LaunchResult& result);

struct LaunchSummary {
  std::string kernel;
  std::uint32_t block_dim = 1;
  std::optional<double> npu_estimate_us;
};

// The JSON that HOSTCORE_REPORT's file holds, for these findings and launches.
HOSTCORE_API std::string report_json(AbiSpan<const Fault> findings,
                                     AbiSpan<const LaunchSummary> launches);

// The findings as SARIF 2.1.0, which code hosts show on a pull request's lines.
HOSTCORE_API std::string report_sarif(AbiSpan<const Fault> findings);

// Where AbiSpan is a type of its own, these lead to the library's symbols.
#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE < 11
inline std::string report_json(AbiSpan<const Fault> findings,
                               AbiSpan<const LaunchSummary> launches) {
  extern std::string report_json(std::span<const Fault>, std::span<const LaunchSummary>);
  return report_json(detail::as_argument(findings), detail::as_argument(launches));
}
inline std::string report_sarif(AbiSpan<const Fault> findings) {
  extern std::string report_sarif(std::span<const Fault>);
  return report_sarif(detail::as_argument(findings));
}
#endif

// For mistakes in host code, such as a bad free or an overlong copy. The fault goes to
// HOSTCORE_REPORT's file, and under HOSTCORE_MODE=check to standard error; the result says whether
// it was printed. Thread-safe.
HOSTCORE_API bool report_host_fault(const Fault& fault);

// Allocators call these so that HOSTCORE_LEAKS=1 can warn, at exit, of what was never freed.
// `api` is a literal, such as "GmAlloc". Thread-safe, and free when the variable is unset.
HOSTCORE_API void note_host_allocation(const void* data, std::uint64_t bytes, const char* api,
                                       const char* file = "", std::uint32_t line = 0);
HOSTCORE_API void note_host_free(const void* data);

}  // namespace hostcore
