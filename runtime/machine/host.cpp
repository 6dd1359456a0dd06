#include "machine/host.h"

#include <algorithm>
#include <cstdio>

#include "base/message.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace hostcore {
namespace {

#ifdef __x86_64__
constexpr std::uint64_t kDefaultControl = 0x1F80;
constexpr std::uint64_t kStatusFlags = 0x3F;
std::uint64_t float_control() { return _mm_getcsr(); }
void set_float_control(std::uint64_t value) { _mm_setcsr(static_cast<unsigned>(value)); }
#else
constexpr std::uint64_t kDefaultControl = 0;
constexpr std::uint64_t kStatusFlags = 0;
std::uint64_t float_control() {
  std::uint64_t value = 0;
  asm volatile("mrs %0, fpcr" : "=r"(value));
  return value;
}
void set_float_control(std::uint64_t value) { asm volatile("msr fpcr, %0" : : "r"(value)); }
#endif

bool is_default(std::uint64_t control) { return (control & ~kStatusFlags) == kDefaultControl; }

// From sysfs, because sysconf gives a whole socket's caches on AMD and nothing on ARM.
std::uint64_t read_largest_cache() {
  constexpr std::uint64_t kWhenUnknown = 16 << 20;
  std::uint64_t largest = 0;
  for (int index = 0;; ++index) {
    const std::string path = message("/sys/devices/system/cpu/cpu0/cache/index{}/size", index);
    std::FILE* file = std::fopen(path.c_str(), "re");
    if (file == nullptr) return largest != 0 ? largest : kWhenUnknown;
    unsigned kib = 0;
    if (std::fscanf(file, "%uK", &kib) == 1) largest = std::max(largest, std::uint64_t{kib} << 10);
    std::fclose(file);
  }
}

}  // namespace

std::uint64_t last_level_cache_bytes() {
  // A virtual machine reports a server's whole cache, of which it gets a share.
  constexpr std::uint64_t kMostToCountOn = 64 << 20;
  static const std::uint64_t bytes = std::min(read_largest_cache(), kMostToCountOn);
  return bytes;
}

void fence_streaming_stores() {
#ifdef __x86_64__
  _mm_sfence();
#endif
}

DefaultFloatMode::DefaultFloatMode() : saved_(float_control()) {
  if (!is_default(saved_)) set_float_control(kDefaultControl);
}

DefaultFloatMode::~DefaultFloatMode() {
  if (!is_default(saved_)) set_float_control(saved_);
}

}  // namespace hostcore
