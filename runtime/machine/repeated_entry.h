#pragma once

#include "hostcore/detail/kernel_image.h"

namespace hostcore {

// Each thread of a SIMT grid enters the kernel. On a core with this attachment, only the first has
// to consult the image.
struct RepeatedEntry {
  const void* door = nullptr;
  detail::Way way{};
};

}  // namespace hostcore
