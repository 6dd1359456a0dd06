#pragma once

#include <filesystem>
#include <functional>

#include "hostcore/input_error.h"
#include "project/progress.h"
#include "project/source_set.h"

namespace hostcore::tools {

// HOSTCORE_CACHE, or else hostcore/ in XDG_CACHE_HOME or ~/.cache.
std::filesystem::path cache_folder();

struct CachedBuild {
  std::string title;  // "the kernel of AddCustom"
  const SourceSet& sources;
  std::string recipe;  // all else that the result depends on, but for hostcore and the compiler
  std::function<void(const std::filesystem::path& output)> build;
};

// The shared object, built if the cache lacks it. Of several threads or processes that want it, one
// builds and the rest wait; it appears whole or not at all. Throws InputError. A compiler's
// complaints go to `progress`, or without one into the error.
std::filesystem::path cached(const CachedBuild& request, const Progress& progress);

// Calls job(0) to job(count - 1) on as many threads as there are processors, and rethrows the first
// one's exception.
void run_jobs(std::size_t count, const std::function<void(std::size_t)>& job);

}  // namespace hostcore::tools
