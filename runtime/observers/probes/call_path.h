#pragma once

#include <forward_list>
#include <string>
#include <vector>

#include "observers/probes/point.h"

namespace hostcore::probes {

// One way down from a kernel's entry through its own functions. The paths of a launch form a tree,
// so that a call stack is one pointer.
struct CallPath {
  // The path on which `callee` is called at `from`. Below some depth of recursion it is this one.
  CallPath* into(const Point* from, const Point* callee);
  // "in CopyOut, called from Process at add.cpp:40", outwards. Empty in the entry itself.
  std::vector<std::string> describe() const;
  // The innermost call on this path that the other does not make there; null if they are the same.
  const Point* call_that_differs_from(const CallPath& other) const;

  const CallPath* parent = nullptr;
  const Point* call = nullptr;  // in the parent's function
  const Point* function = nullptr;
  int depth = 0;
  std::forward_list<CallPath> children;
};

}  // namespace hostcore::probes
