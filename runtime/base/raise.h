#pragma once

#include <string>
#include <vector>

#include "base/message.h"
#include "hostcore/detail/site.h"
#include "hostcore/fault.h"

namespace hostcore {

// Unwinds a kernel to its launch, which adds the kernel's name and the core. It is no
// std::exception, so that a kernel's own handlers let it by.
struct KernelFault {
  Fault fault;
};

Fault make_fault(FaultId id, detail::Site site, std::string text,
                 std::vector<std::string> notes = {});

[[noreturn, gnu::cold]] void raise(FaultId id, detail::Site site, std::string text,
                                   std::vector<std::string> notes = {});

// "add.cpp:58".
std::string to_string(detail::Site site);

}  // namespace hostcore
