#pragma once

#include <filesystem>
#include <functional>

#include "compiler/cache_folder.h"
#include "hostcore/input_error.h"
#include "project/progress.h"
#include "project/source_set.h"

namespace hostcore::tools {

// The sources do not compile or link.
class BuildError : public InputError {
 public:
  using InputError::InputError;
};

struct CachedBuild {
  std::string title;  // "the kernel of AddCustom"
  const SourceSet& sources;
  std::string recipe;  // all else that the result depends on, but for hostcore and the compiler
  // Returns the files that the compiler read.
  std::function<Words(const std::filesystem::path& output)> build;
};

// The shared object, built unless the cache has it undamaged and no file that went into it has
// changed. Of several threads or processes that want it, one builds and the rest wait; it appears
// whole or not at all. After a build, the cache drops what was used least lately until it is within
// HOSTCORE_CACHE_MB. Throws InputError. A compiler's complaints go to `progress`, or without one
// into the error.
std::filesystem::path cached(const CachedBuild& request, const Progress& progress);

// The files that went into a library that `cached` gave.
Paths inputs_of(const std::filesystem::path& library);

}  // namespace hostcore::tools
