#pragma once

#include <functional>
#include <string>

#include "acl/acl.h"
#include "hostcore/launch.h"

// How launches get onto ACL streams. In libhostcore_acl.
namespace hostcore::acl {

// Queues `launch`, which is given the stream's options, and must own all that it uses. Its fault
// comes back from the stream's next synchronise. So does a failure to queue it, for callers such
// as <<<>>> that cannot return one.
HOSTCORE_API aclError enqueue(aclrtStream stream,
                              std::function<LaunchResult(const RunOptions&)> launch);

// Leaves `text` for aclGetRecentErrMsg, and returns `code`.
HOSTCORE_API aclError fail(aclError code, std::string text);

}  // namespace hostcore::acl
