#pragma once

// `hostcore cc` puts this before every source, host code included. It holds what the vendor's
// compiler knows without any header, and so claims no name that a program might use.

#include "ascendc_api/qualifiers.h"
#include "hostcore/detail/kernel_image.h"
#include "hostcore/detail/pointer_or_integer.h"
#include "hostcore/detail/stream_launch.h"

// Libraries of device code test this before they use the qualifiers.
#if defined(HOSTCORE_NO_CPU_DEBUG) && !defined(__CCE__)
#define __CCE__ 1
#endif

// It says whether a launch waits until all its cores are free, and here they always are.
#define __schedmode__(mode)

// It marks the parameter with the system's workspace. A launch that names none is lent one.
#define __kfc_workspace__

// Each object file with kernels gets one of its own.
extern "C" __attribute__((visibility("hidden"))) const hostcore::detail::KernelImage hostcore_image;
