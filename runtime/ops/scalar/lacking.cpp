#include "hostcore/detail/lacking.h"

#include "base/raise.h"

namespace hostcore {

void detail::lack(const char* call, Site site) {
  raise(FaultId::Unsupported, site, message("hostcore lacks {}", call),
        {"Ascend C has it, so this says nothing about whether the kernel is right"});
}

}  // namespace hostcore
