#pragma once

#include <cstdint>

// The tilings of operators that communicate between devices. They are opaque to kernels, and are
// here so that the structs which hold them compile.
struct Mc2InitTiling {
  std::uint8_t reserved[64];
};

struct Mc2CcTiling {
  std::uint8_t reserved[280];
};

namespace AscendC {
using ::Mc2CcTiling;
using ::Mc2InitTiling;
namespace tiling {
using ::Mc2CcTiling;
using ::Mc2InitTiling;
}  // namespace tiling
}  // namespace AscendC
