// `./build.sh demo` links this in place of the checker and the timeline, which would be a third of
// its compile time.

#include "hostcore/input_error.h"
#include "observers/check/checker.h"
#include "observers/timing/timeline.h"

namespace hostcore {

std::unique_ptr<Observer> make_checker(Team& /*team*/) {
  throw InputError("the demo's library has no checker; use that of ./build.sh build");
}

std::unique_ptr<Observer> make_timeline(Team& /*team*/) {
  throw InputError("the demo's library has no timeline; use that of ./build.sh build");
}

}  // namespace hostcore
