#pragma once

// `hostcore cc` puts this before every source, host code included. It holds what the vendor's
// compiler knows without any header, and so claims no name that a program might use.

#include "ascendc_api/qualifiers.h"
#include "hostcore/detail/rewritten.h"
#include "hostcore/detail/stream_launch.h"
