#include "machine/fused_loop.h"

#include <bit>
#include <cstring>

namespace hostcore {

const simd::Routine& FusedLoop::find(const simd::Formula& formula) {
  constexpr std::uint64_t kMixer = 0x9E3779B97F4A7C15;
  const simd::Outline& outline = formula.outline;
  std::uint64_t hash = static_cast<int>(outline.ending) << 8 | outline.prefetches.count << 4 |
                       outline.prefetches.lines_each;
  for (const simd::Term& term : formula.terms())
    hash = std::rotl(hash, 7) + term.key + term.makers[1];
  const simd::Routine*& recent = recent_[hash * kMixer >> 57];
  if (recent == nullptr || recent->outline != outline ||
      std::memcmp(recent->terms.data(), formula.first, formula.terms().size_bytes()) != 0) {
    recent = &simd::routine_for(formula);
  }
  return *recent;
}

}  // namespace hostcore
