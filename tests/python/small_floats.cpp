#include "kernel_operator.h"

// Casts between float or bfloat16 and the 950's small floats, in registers and in tensors. Each
// 256-byte piece of `x` gives one of `y`.
namespace {

using namespace AscendC;
using namespace AscendC::Reg;

template <class Dst, class Src, SatMode saturation, RoundMode rounding>
__simd_vf__ inline void CastPiece(__ubuf__ uint8_t* piece) {
  static constexpr CastTrait kTrait{RegLayout::ONE, saturation, MaskMergeMode::ZEROING, rounding};
  RegTensor<Src> before;
  RegTensor<Dst> after;
  MaskReg all = CreateMask<uint8_t>();
  LoadAlign((RegTensor<uint8_t>&)before, piece);
  Cast<Dst, Src, kTrait>(after, before, all);
  StoreAlign(piece, (RegTensor<uint8_t>&)after, all);
}

template <class Small, class Wide, RoundMode rounding = RoundMode::CAST_RINT>
__aicore__ inline void CastOneWay(const LocalTensor<uint8_t>& piece, int way) {
  auto* at = (__ubuf__ uint8_t*)piece.GetPhyAddr();
  if (way == 0) asc_vf_call<CastPiece<Wide, Small, SatMode::UNKNOWN, RoundMode::UNKNOWN>>(at);
  if (way == 1) asc_vf_call<CastPiece<Small, Wide, SatMode::NO_SAT, rounding>>(at);
  if (way == 2) asc_vf_call<CastPiece<Small, Wide, SatMode::SAT, rounding>>(at);
  if (way != 3) return;
  // There and back.
  const LocalTensor<Wide> wide = piece.ReinterpretCast<Wide>();
  const LocalTensor<Small> small = piece[256].ReinterpretCast<Small>();
  AscendC::Cast(small, wide, rounding, 256 / sizeof(Wide));
  AscendC::Cast(wide, small, RoundMode::CAST_NONE, 256 / sizeof(Wide));
}

}  // namespace

extern "C" __global__ __aicore__ void small_floats(GM_ADDR x, GM_ADDR y, uint32_t bytes, int type,
                                                   int way) {
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 512);
  const LocalTensor<uint8_t> piece = buffer.Get<uint8_t>();
  GlobalTensor<uint8_t> from, to;
  from.SetGlobalBuffer(x);
  to.SetGlobalBuffer(y);
  for (uint32_t at = 0; at < bytes; at += 256) {
    AscendC::DataCopy(piece, from[at], 256);
    PipeBarrier<PIPE_ALL>();
    if (type == 0) CastOneWay<fp8_e4m3fn_t, float>(piece, way);
    if (type == 1) CastOneWay<fp8_e5m2_t, float>(piece, way);
    if (type == 2) CastOneWay<hifloat8_t, float, RoundMode::CAST_ROUND>(piece, way);
    if (type == 3) CastOneWay<fp8_e8m0_t, bfloat16_t, RoundMode::CAST_CEIL>(piece, way);
    if (type == 4) CastOneWay<fp4x2_e2m1_t, bfloat16_t>(piece, way);
    if (type == 5) CastOneWay<fp4x2_e1m2_t, bfloat16_t>(piece, way);
    PipeBarrier<PIPE_ALL>();
    AscendC::DataCopy(to[at], piece, 256);
    PipeBarrier<PIPE_ALL>();
  }
}
