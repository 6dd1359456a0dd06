#include "simd/dispatch/byte_products.h"

#ifdef __x86_64__
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

namespace hostcore {

#ifdef __x86_64__
bool has_byte_products(Isa isa) {
  // CPUID is slow in a virtual machine.
  static const bool has_vnni = __builtin_cpu_supports("avx512vnni");
  static const bool has_avx_vnni = [] {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    return __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) != 0 && (eax & bit_AVXVNNI) != 0;
  }();
  return isa == Isa::Avx512 ? has_vnni : isa == Isa::Avx2 && has_avx_vnni;
}
#else
bool has_byte_products(Isa /*isa*/) { return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0; }
#endif

}  // namespace hostcore
