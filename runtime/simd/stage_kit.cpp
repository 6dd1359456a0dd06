#include "simd/block_folds.h"

namespace hostcore::simd::HOSTCORE_ISA {
namespace {

constexpr auto kDivideByScalar = [](auto in) { return in.src0 / in.scalar; };

template <Floats (*kFold)(const Block&)>
void fold(Block& block, const Stage& stage, std::size_t lane) {
  store(stage.operands[0].at<float>(lane / kBlockVectors), kFold(block));
}

template <std::size_t kLines>
void prefetch(Block& /*block*/, const Stage& stage, std::size_t lane) {
  prefetch_some<kLines>(stage.operands[0].base + lane / kBlockLanes * stage.scalar);
}

template <std::size_t kLines>
void again(HOSTCORE_STAGE_PARAMETERS) {
  if constexpr (kLines != 0)
    prefetch_some<kLines>(stage->operands[0].base + lane / kBlockLanes * stage->scalar);
  lane += kBlockLanes;
  if (lane == end) return;
  stage = program;
  (*static_cast<const StageFunction*>(stage->code))(stage, lane, program, end, a, b, c, d, e, f, g,
                                                    h);
}

template <std::size_t kLines>
constexpr StageFunction kAgain = again<kLines>;

void run(const Stage* program, std::size_t first, std::size_t end) {
  const Floats zero(0.0F);
  go_to(program, first, program, end, {zero, zero, zero, zero, zero, zero, zero, zero});
#if defined(__AVX2__)
  // No function that takes wide vectors does this, and the callers' SSE code would be slow.
  _mm256_zeroupper();
#endif
}

void stream_copy(std::uint8_t* dst, const std::uint8_t* src, std::size_t bytes) {
  const std::size_t to_line = -reinterpret_cast<std::uintptr_t>(dst) % kCacheLineBytes;
  std::size_t done = to_line < bytes ? to_line : bytes;
  if (done != 0) std::memcpy(dst, src, done);
  for (; done + kCacheLineBytes <= bytes; done += kCacheLineBytes) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kCacheLineBytes; i += kVectorBytes) {
      store(dst + done + i, load<std::int32_t>(src + done + i), true);
    }
  }
  if (done != bytes) std::memcpy(dst + done, src + done, bytes - done);
}

}  // namespace

const StageKit& stage_kit() {
  static constexpr StageKit kKit{
      kBlockLanes,
      run,
      &kStage<load_block<float>>,
      &kStage<compute_block<kSrc0, kDivideByScalar>>,
      {kStore<float, 0>, kStore<float, 1>, kStore<float, 2>, kStore<float, 3>},
      {&kStage<fold<sum_block>>, &kStage<fold<pick_from_block<host_max>>>,
       &kStage<fold<pick_from_block<host_min>>>},
      kFoldLoops<float>,
      {{&kStage<prefetch<1>>, &kStage<prefetch<2>>, &kStage<prefetch<4>>, &kStage<prefetch<8>>},
       {&kAgain<1>, &kAgain<2>, &kAgain<4>, &kAgain<8>}},
      &kAgain<0>,
      stream_copy};
  return kKit;
}

}  // namespace hostcore::simd::HOSTCORE_ISA
