#include "check/checker.h"

#include "core/raise.h"

namespace hostcore {

std::unique_ptr<Observer> make_checker(Team& /*team*/) {
  raise(FaultId::NotImplemented, Site::nowhere(), "hostcore has no checker");
}

}  // namespace hostcore
