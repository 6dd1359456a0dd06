#pragma once

#include <atomic>

#include "acl/acl_base.h"

namespace hostcore::acl {

// On the device a kernel's error spoils its results. Under check the kernel may have run to a right
// answer all the same, and many programs only print a failed synchronise and go on to compare it.
// So copies to the host fail with this code, until the program starts over by copying to the
// device.
inline std::atomic<aclError> error_that_withholds_results = ACL_SUCCESS;

}  // namespace hostcore::acl
