#pragma once

#include "hostcore/export.h"

#ifdef __cplusplus
extern "C" {
#endif

// Names the chip that a program was built for. Its tiling calls and ACL's questions about the chip
// then answer for that one, unless HOSTCORE_CHIP is set. The name must outlive them.
HOSTCORE_API void hostcore_set_program_chip(const char* name);

// The stand-in toolkit's CMake targets define this from SOC_VERSION.
#ifdef HOSTCORE_PROGRAM_CHIP
__attribute__((constructor)) static void hostcore_name_program_chip(void) {
  hostcore_set_program_chip(HOSTCORE_PROGRAM_CHIP);
}
#endif

#ifdef __cplusplus
}
#endif
