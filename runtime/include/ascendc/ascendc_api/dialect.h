#pragma once

// What the vendor's compiler provides without any header: qualifiers, scalar types and macros.

#include <stddef.h>
#include <stdint.h>

#include <cstdint>
#include <type_traits>

#include "ascendc_api/qualifiers.h"
#include "hostcore/detail/site.h"
#include "hostcore/half.h"

#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif

using half = hostcore::Half;
using bfloat16_t = hostcore::BFloat16;
using float16_t = half;
using float32_t = float;

// The last parameter of every call: where the kernel made it.
#define HOSTCORE_SITE ::hostcore::detail::Site site = ::hostcore::detail::Site::here()

namespace AscendC {
// Kernels open this namespace wholesale, so our own names stay behind this one.
namespace hc = ::hostcore::detail;
using int4b_t = hostcore::Int4;
}  // namespace AscendC
