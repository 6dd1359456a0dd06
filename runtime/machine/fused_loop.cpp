#include "machine/fused_loop.h"

#include <bit>

namespace hostcore {
namespace {

static_assert(Lookahead::kMostStreams <= simd::kMostPrefetches);

constexpr std::uint32_t kMostLines = 8;
constexpr std::uint64_t kMixer = 0x9E3779B97F4A7C15;

}  // namespace

const simd::Routine& FusedLoop::find(std::uint32_t count, simd::Ending ending, std::uint32_t blocks,
                                     std::uint64_t work) {
  std::uint8_t prefetches = 0;
  std::uint32_t fastest = 0;
  lookahead_.hand_out(work, [&](std::uintptr_t begin, std::uintptr_t end) {
    const std::uint32_t pace = static_cast<std::uint32_t>(end - begin) / blocks;
    frame.ahead[prefetches++] = {begin, pace};
    fastest = std::max(fastest, pace);
  });
  const auto lines = static_cast<std::uint8_t>(
      std::min<std::uint32_t>(divide_up(fastest, kCacheLineBytes), kMostLines));
  const simd::Formula::Outline outline{count, isa_, ending, prefetches, lines};

  const auto word = [&](std::uint32_t term) {
    return std::bit_cast<std::uint64_t>(formula.terms[term]);
  };
  std::uint64_t hash = std::bit_cast<std::uint64_t>(outline);
  for (std::uint32_t i = 0; i < count; ++i) hash = std::rotl(hash, 5) + word(i);
  const simd::Routine*& recent = recent_[(hash ^ hash >> 32) * kMixer >> 57];
  if (recent != nullptr && recent->formula[0] == std::bit_cast<std::uint64_t>(outline)) {
    std::uint64_t differences = 0;
    for (std::uint32_t i = 0; i < count; ++i) differences |= recent->formula[1 + i] ^ word(i);
    if (differences == 0) return *recent;
  }
  formula.outline = outline;
  const simd::Routine& found = simd::routine_for(formula);
  if (!found.formula.empty()) recent = &found;
  return found;
}

}  // namespace hostcore
