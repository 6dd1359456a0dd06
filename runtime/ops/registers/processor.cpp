#include <cstdio>
#include <cstdlib>

#include "hostcore/isa.h"

// Called as a program or a library with such kernels is loaded. It is too late for a fault, since
// any of its code would die of an illegal instruction.
extern "C" HOSTCORE_API void hostcore_require_avx2() {
  if (hostcore::available_isas().back() != hostcore::Isa::Sse2) return;
  std::fputs(
      "hostcore: error: a kernel for the Ascend 950 was built for a processor with AVX2, FMA and "
      "F16C, which this one lacks; build it again here, or anywhere with HOSTCORE_ISA=sse2\n",
      stderr);
  std::_Exit(2);
}
