#pragma once

#include <cstdint>

namespace hostcore {
namespace detail {

// Where a kernel made a call. Every API function ends in `Site site = Site::here()`. The
// constructor is private so that a `{}` meant for a parameter struct cannot bind to it.
class Site {
 public:
  static constexpr Site here(const char* file = __builtin_FILE(),
                             std::uint32_t line = __builtin_LINE()) {
    return {file, line};
  }
  // For what no line is to blame for.
  static constexpr Site nowhere() { return {"", 0}; }

  const char* file;
  std::uint32_t line;

 private:
  constexpr Site(const char* in_file, std::uint32_t at_line) : file(in_file), line(at_line) {}
};

// An argument that notes where it was passed. Operators can have no defaulted parameter, so they
// take their operand as one of these.
template <class T>
struct Sited {
  template <class U>
  constexpr Sited(const U& given, Site where = Site::here())
      : value(static_cast<T>(given)), site(where) {}

  T value;
  Site site;
};

}  // namespace detail
}  // namespace hostcore
