#pragma once

#include <array>

#include "hostcore/profile.h"
#include "machine/core.h"
#include "observers/timing/source_text.h"

namespace hostcore::timing {

// For each local memory, the buffers of the core that uses most of it; of several, the first.
class Layouts {
 public:
  void add(const Core& core);
  void fill(const Chip& chip, SourceText& source, Profile& profile) const;

 private:
  struct Placed {
    Buffer buffer;
    bool is_stack;
  };
  struct Fullest {
    std::uint32_t bytes_used = 0;
    std::uint32_t slot = UINT32_MAX;
    std::vector<Placed> buffers;
  };
  static constexpr std::array kMemories = {Memory::UB, Memory::L1, Memory::L0A, Memory::L0B,
                                           Memory::L0C};

  std::array<Fullest, kMemories.size()> fullest_;
};

}  // namespace hostcore::timing
