#pragma once

#include "ascendc_api/tensor.h"

// Most high-level calls have two forms: one is given its scratch, and the other takes the UB that
// the kernel left free. This expands Declare(scratch, parameter) for each. `scratch` is what to
// pass to the library, and `parameter` goes into the signature with the comma that follows it.
// Any further arguments come before those two, and end with a comma.
#define HOSTCORE_SCRATCH_FORMS(Declare, ...)                                                    \
  Declare(__VA_ARGS__(&sharedTmpBuffer.place()), const LocalTensor<uint8_t>& sharedTmpBuffer, ) \
      Declare(__VA_ARGS__ nullptr, )
