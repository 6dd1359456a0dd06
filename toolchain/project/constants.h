#pragma once

#include <map>
#include <string>

#include "project/source_set.h"

// Gives a name another value in a copy of a project's sources, for the names that -D cannot reach.
namespace hostcore::tools {

// In a kernel, only what is fixed when it is compiled is changed: a constexpr, a const that is
// given a number, or a bare #define. On the host so is every variable of that name, and a tiling
// field together with the variable that it is set from, so that all that depends on it follows.
enum class CodeSide : std::uint8_t { Host, Kernel };

struct ConstantUse {
  bool is_defined = false;
  bool is_read = false;  // by anything but the field that it is stored in
};
ConstantUse find_constant(const SourceSet& sources, CodeSide side, const std::string& name);

// The sources themselves if they define none of the names, and otherwise a copy in the build cache,
// in which the compiler's messages name the originals.
SourceSet with_constants(const SourceSet& sources, CodeSide side, const Chip& chip,
                         const std::map<std::string, std::string>& values);

}  // namespace hostcore::tools
