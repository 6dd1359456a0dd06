#include "timing/timeline.h"

#include "core/raise.h"

namespace hostcore {

std::unique_ptr<Observer> make_timeline(Team& /*team*/) {
  raise(FaultId::NotImplemented, Site::nowhere(), "hostcore has no timeline");
}

}  // namespace hostcore
