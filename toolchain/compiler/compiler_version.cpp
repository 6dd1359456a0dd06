#include "compiler/compiler_version.h"

#include <fmt/core.h>

#include "hostcore/input_error.h"

namespace hostcore::tools {

std::string CompilerVersion::name() const {
  return fmt::format("{} {}", is_clang ? "clang" : "GCC", major);
}

std::string CompilerVersion::refusal(const std::string& program) const {
  return fmt::format(
      "{} is {}, but hostcore needs GCC 10 or later, or clang 14 or later; name one in CXX",
      program, name());
}

std::optional<CompilerVersion> version_of(const Words& compiler) {
  std::string macros;
  try {
    macros = run_process(compiler + Words{"-dM", "-E", "-x", "c++", "/dev/null"}).output;
  } catch (const InputError&) {
    return std::nullopt;
  }
  for (const std::string_view macro : {"#define __clang_major__ ", "#define __GNUC__ "}) {
    if (const std::size_t at = macros.find(macro); at != std::string::npos)
      return CompilerVersion{holds(macro, "clang"), std::atoi(&macros[at + macro.size()])};
  }
  return std::nullopt;
}

}  // namespace hostcore::tools
