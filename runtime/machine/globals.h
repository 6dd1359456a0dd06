#pragma once

#include <span>

#include "hostcore/detail/kernel_image.h"

// Gives each core its own copy of a kernel's globals. Compiled code knows one address for each
// variable, so the cores take turns: a core's copy is swapped in while it runs, and out while it
// waits. Between turns the variables hold the host's values. Kernels with no globals, which are
// nearly all, never come here and run side by side.
namespace hostcore {

// The calling core gets its own copy of these, if it has none yet, and keeps it until it ends.
void take_globals(std::span<const detail::ImageVariable> variables);
// For the end of a core.
void drop_globals();

// While one lives, other cores may have their turn. A core must hold one whenever it blocks.
class GlobalsPutAside {
 public:
  GlobalsPutAside();
  ~GlobalsPutAside();
  GlobalsPutAside(const GlobalsPutAside&) = delete;
  GlobalsPutAside& operator=(const GlobalsPutAside&) = delete;
};

}  // namespace hostcore
