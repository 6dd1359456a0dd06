#include "simd/block.h"

namespace hostcore::simd::HOSTCORE_ISA {
namespace {

// Within each quad: the sums of a's two pairs, then those of b's.
Floats add_pairs(Floats a, Floats b) {
#if defined(__AVX512F__)
  return _mm512_shuffle_ps(a, b, 0x88) + _mm512_shuffle_ps(a, b, 0xDD);
#elif defined(__AVX2__)
  return _mm256_shuffle_ps(a, b, 0x88) + _mm256_shuffle_ps(a, b, 0xDD);
#elif defined(__aarch64__)
  return vpaddq_f32(a, b);
#else
  return _mm_shuffle_ps(a, b, 0x88) + _mm_shuffle_ps(a, b, 0xDD);
#endif
}

// Lane i of a quad of `a` has the sum of that quad of vector i, and `b` goes on from vector 4.
Floats add_quads(Floats a, Floats b) {
#if defined(__AVX512F__)
  const __m512i order = _mm512_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15);
  return _mm512_permutexvar_ps(order,
                               _mm512_shuffle_f32x4(a, b, 0x88) + _mm512_shuffle_f32x4(a, b, 0xDD));
#elif defined(__AVX2__)
  return _mm256_blend_ps(a, b, 0xF0) + _mm256_permute2f128_ps(a, b, 0x21);
#else
  return add_pairs(a, b);
#endif
}

std::uint8_t* place_of_folded(const Stage& stage, std::size_t lane) {
  return stage.operands[0].at<float>(lane / kBlockVectors);
}

void sum_block(Block& block, const Stage& stage, std::size_t lane) {
  const auto four = [&](std::size_t i) {
    return add_pairs(add_pairs(block.part[i], block.part[i + 1]),
                     add_pairs(block.part[i + 2], block.part[i + 3]));
  };
  store(place_of_folded(stage, lane), add_quads(four(0), four(4)));
}

template <Floats (*kPick)(Floats, Floats)>
void pick_from_block(Block& block, const Stage& stage, std::size_t lane) {
  const auto four = [&](std::size_t i) {
    return kPick(kPick(block.part[i], block.part[i + 1]),
                 kPick(block.part[i + 2], block.part[i + 3]));
  };
  store(place_of_folded(stage, lane), nans_among(block).mark(kPick(four(0), four(4))));
}

template <std::size_t kLines>
void prefetch(Block& /*block*/, const Stage& stage, std::size_t lane) {
  prefetch_some<kLines>(stage.operands[0].base + lane / kBlockLanes * stage.scalar);
}

void again(HOSTCORE_STAGE_PARAMETERS) {
  lane += kBlockLanes;
  if (lane == end) return;
  stage = program;
  (*static_cast<const StageFunction*>(stage->code))(stage, lane, program, end, a, b, c, d, e, f, g,
                                                    h);
}

void run(const Stage* program, std::size_t first, std::size_t end) {
  const Floats zero(0.0F);
  go_to(program, first, program, end, {zero, zero, zero, zero, zero, zero, zero, zero});
#if defined(__AVX2__)
  // No function that takes wide vectors does this, and the callers' SSE code would be slow.
  _mm256_zeroupper();
#endif
}

}  // namespace

const StageKit& stage_kit() {
  static constexpr StageFunction kAgain = again;
  static constexpr StageKit kKit{
      kBlockLanes,
      run,
      &kStage<load_block<float>>,
      {kStore<float, 0>, kStore<float, 1>, kStore<float, 2>, kStore<float, 3>},
      {&kStage<sum_block>, &kStage<pick_from_block<host_max>>, &kStage<pick_from_block<host_min>>},
      {&kStage<prefetch<1>>, &kStage<prefetch<2>>, &kStage<prefetch<4>>, &kStage<prefetch<8>>},
      &kAgain};
  return kKit;
}

}  // namespace hostcore::simd::HOSTCORE_ISA
