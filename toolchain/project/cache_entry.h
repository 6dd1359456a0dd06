#pragma once

#include <chrono>
#include <optional>

#include "project/source_set.h"

namespace hostcore::tools {

// One build in the cache. KEY.inputs lists the files that the compiler read, with their stamps and
// digests, and names the library KEY-DIGEST.so by its own digest. So a damaged library is never
// loaded, and one that is rebuilt gets a name that this process has not loaded before.
class CacheEntry {
 public:
  // `stem` is the path of KEY.
  explicit CacheEntry(std::string stem) : stem_(std::move(stem)) {}

  // The library, if it is whole and no input has changed. It then counts as just used.
  std::optional<std::filesystem::path> verified_library() const;
  Paths inputs() const;

  // Moves the library in, and returns its new path. An input that changed after `started` is
  // recorded as unknown, so the next use builds again.
  std::filesystem::path store(const std::filesystem::path& built, const Words& inputs,
                              std::chrono::system_clock::time_point started) const;

 private:
  Words read_lines() const;

  std::string stem_;
};

}  // namespace hostcore::tools
