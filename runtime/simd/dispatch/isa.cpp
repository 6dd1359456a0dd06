#include "hostcore/isa.h"

#include <array>
#include <cstdlib>

#include "base/message.h"
#include "hostcore/input_error.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace hostcore {
namespace {

#ifdef __x86_64__
constexpr std::array kIsas = {Isa::Sse2, Isa::Avx2, Isa::Avx512};

std::size_t count_available() {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  __get_cpuid(1, &eax, &ebx, &ecx, &edx);
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || (ecx & bit_FMA) == 0 || (ecx & bit_F16C) == 0) return 1;
#ifdef HOSTCORE_WITH_AVX512
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512cd")) {
    return 3;
  }
#endif
  return 2;
}
#else
constexpr std::array kIsas = {Isa::Neon};
std::size_t count_available() { return 1; }
#endif

}  // namespace

std::span<const Isa> available_isas() {
  static const std::size_t count = count_available();
  return {kIsas.data(), count};
}

Isa default_isa() {
  static const Isa isa = [] {
    const char* name = std::getenv("HOSTCORE_ISA");
    return name != nullptr && *name != '\0' ? parse_isa(name) : available_isas().back();
  }();
  return isa;
}

const char* name_of(Isa isa) {
  constexpr const char* kNames[] = {"sse2", "avx2", "avx512", "neon"};
  return kNames[static_cast<int>(isa)];
}

Isa parse_isa(std::string_view name) {
  std::string wanted;
  for (const char letter : name) {
    if (letter != '-') wanted += letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  }
  std::string choices;
  for (const Isa isa : available_isas()) {
    if (wanted == name_of(isa)) return isa;
    choices += message("{}{}", choices.empty() ? "" : ", ", name_of(isa));
  }
  throw InputError(
      message("the instruction set '{}' is not available; HOSTCORE_ISA can be {}", name, choices));
}

}  // namespace hostcore
