#pragma once

#include "hostcore/detail/kernel_image.h"

namespace hostcore::testing {

// Begins as an entry does that the toolchain has allowed these shortcuts. Views are for one that it
// has proved to store to GM only through API calls.
template <detail::Shortcuts kShortcuts>
void enter_with() {
  static const char door = 0;
  static const detail::ImageEntry entry{.door = &door,
                                        .function = enter_with<kShortcuts>,
                                        .shortcuts = kShortcuts,
                                        .for_vector_core = enter_with<kShortcuts>};
  detail::enter_kernel({detail::kImageVersion, 0, 1, &entry, 1}, &door);
}

inline void enter_confined() { enter_with<detail::Shortcuts::Views>(); }

}  // namespace hostcore::testing
