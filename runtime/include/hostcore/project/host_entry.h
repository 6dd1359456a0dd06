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

// GRAPH_FAILED notes where it is used, so that a refusal can name its line.
namespace ge {

inline void note_failure_site(const char* file, unsigned line) {
  constexpr std::size_t kMostSites = 16;
  auto& sites = hostcore::project::this_package().failure_sites;
  if (sites.size() == kMostSites) sites.pop_front();
  sites.emplace_back(file, line);
}

constexpr graphStatus graph_failed_at(const char* file, unsigned line) {
  if (!__builtin_is_constant_evaluated()) note_failure_site(file, line);
  return GRAPH_FAILED;
}

}  // namespace ge

#define GRAPH_FAILED graph_failed_at(__FILE__, __LINE__)
