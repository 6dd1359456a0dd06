#pragma once

// Where every logging macro of a project ends.

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace hostcore {
namespace project {

// Set while a search calls the tiling function on thousands of made-up shapes.
__attribute__((visibility("hidden"))) inline bool& logs_are_muted() {
  static bool are_muted = false;
  return are_muted;
}

inline bool is_logged(const char* level) {
  if (logs_are_muted()) return false;
  return level[0] == 'e' || level[0] == 'w' || std::getenv("HOSTCORE_OP_LOG") != nullptr;
}

inline void log(const char* level, const char* file, int line, const char* format = "", ...) {
  if (!is_logged(level)) return;
  std::va_list arguments;
  va_start(arguments, format);
  std::fprintf(stderr, "%s:%d: %s: ", file, line, level);
  std::vfprintf(stderr, format, arguments);
  std::fputc('\n', stderr);
  va_end(arguments);
}

inline void log(const char* level, const char* file, int line, const std::string& text) {
  log(level, file, line, "%s", text.c_str());
}

}  // namespace project
}  // namespace hostcore

#define HOSTCORE_LOG(level, ...) \
  ::hostcore::project::log(level, __FILE__, __LINE__ __VA_OPT__(, ) __VA_ARGS__)
