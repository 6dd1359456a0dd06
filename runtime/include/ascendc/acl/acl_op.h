#pragma once

// aclnn callers include this without using it. The aclop calls, which need a graph compiler, are
// absent.
#include "acl/acl.h"
