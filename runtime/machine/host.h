#pragma once

#include <cstdint>

// What the runtime needs from the CPU that it runs on.
namespace hostcore {

std::uint64_t last_level_cache_bytes();

// Makes earlier streaming stores visible to other threads.
void fence_streaming_stores();

// Rounds to nearest and keeps subnormals while it lives. TBB tasks inherit their caller's
// floating-point state, and libraries such as PyTorch change it.
class DefaultFloatMode {
 public:
  DefaultFloatMode();
  ~DefaultFloatMode();
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
  std::uint64_t saved_;
};

}  // namespace hostcore
