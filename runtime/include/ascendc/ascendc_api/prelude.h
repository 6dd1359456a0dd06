#pragma once

// `hostcore cc` puts this before every source, host code included. It holds what the vendor's
// compiler knows without any header, and so claims no name that a program might use.

#include "ascendc_api/qualifiers.h"
#include "hostcore/detail/kernel_image.h"
#include "hostcore/detail/pointer_or_integer.h"
#include "hostcore/detail/stream_launch.h"

// Each object file with kernels gets one of its own.
extern "C" __attribute__((visibility("hidden"))) const hostcore::detail::KernelImage hostcore_image;
