#pragma once

#include "../rms_norm/rms_norm_kernel.h"

// RMS norm on the Ascend 950. A row goes from UB through the registers twice, once for its mean
// square and once to be scaled, and no value in between is stored.
namespace examples {

// 64 values as floats. Halves are first spread out, since Cast does not move lanes.
template <class T>
__simd_callee__ inline void LoadFloats(AscendC::Reg::RegTensor<float>& values, __ubuf__ T* from,
                                       AscendC::Reg::MaskReg& active) {
  using namespace AscendC::Reg;
  if constexpr (std::is_same_v<T, float>) {
    LoadAlign(values, from);
  } else {
    static constexpr CastTrait kWiden{RegLayout::ZERO, SatMode::UNKNOWN, MaskMergeMode::ZEROING};
    RegTensor<T> narrow;
    LoadAlign<T, LoadDist::DIST_UNPACK_B16>(narrow, from);
    Cast<float, T, kWiden>(values, narrow, active);
  }
}

template <class T>
__simd_callee__ inline void StoreFloats(__ubuf__ T* to, AscendC::Reg::RegTensor<float>& values,
                                        AscendC::Reg::MaskReg& active) {
  using namespace AscendC::Reg;
  if constexpr (std::is_same_v<T, float>) {
    StoreAlign(to, values, active);
  } else {
    static constexpr CastTrait kNarrow{RegLayout::ZERO, SatMode::NO_SAT, MaskMergeMode::ZEROING,
                                       RoundMode::CAST_RINT};
    RegTensor<T> narrow;
    Cast<T, float, kNarrow>(narrow, values, active);
    StoreAlign<T, StoreDist::DIST_PACK_B32>(to, narrow, active);
  }
}

template <class T>
__simd_vf__ inline void NormalizeRow(__ubuf__ T* y, __ubuf__ T* x, __ubuf__ T* gamma,
                                     uint32_t count, float share, float epsilon) {
  using namespace AscendC::Reg;
  constexpr uint32_t kLanes = AscendC::GetVecLen() / sizeof(float);
  const auto passes = static_cast<uint16_t>((count + kLanes - 1) / kLanes);
  const MaskReg all = CreateMask<float>();
  RegTensor<float> values, weights, squares, scale;

  Duplicate(squares, 0.0F);
  uint32_t left = count;
  for (uint16_t pass = 0; pass < passes; ++pass) {
    MaskReg active = UpdateMask<float>(left);
    LoadFloats(values, x + pass * kLanes, active);
    // The last load reads past the row. The mask zeroes those lanes' squares.
    Mul(values, values, values, active);
    Add(squares, squares, values, all);
  }
  Reduce<ReduceType::SUM>(squares, squares, all);
  Duplicate(squares, squares, all);
  Muls(squares, squares, share, all);
  Adds(squares, squares, epsilon, all);
  Sqrt(squares, squares, all);
  Duplicate(scale, 1.0F);
  Div(scale, scale, squares, all);

  left = count;
  for (uint16_t pass = 0; pass < passes; ++pass) {
    MaskReg active = UpdateMask<float>(left);
    LoadFloats(values, x + pass * kLanes, active);
    LoadFloats(weights, gamma + pass * kLanes, active);
    Mul(values, values, scale, active);
    Mul(values, values, weights, active);
    StoreFloats(y + pass * kLanes, values, active);
  }
}

template <class T>
class KernelRegisterRmsNorm : public RowKernel<T, KernelRegisterRmsNorm<T>> {
 public:
  __aicore__ KernelRegisterRmsNorm(AscendC::TPipe& pipe, GM_ADDR x, GM_ADDR gamma, GM_ADDR y,
                                   const RmsNormTilingData& given)
      : RowKernel<T, KernelRegisterRmsNorm>(pipe, x, y, given.rows), epsilon(given.epsilon) {
    AscendC::TBuf<AscendC::TPosition::VECCALC> gammaBuffer;
    pipe.InitBuffer(gammaBuffer, given.rows.pitch * sizeof(T));
    weights = gammaBuffer.Get<T>();
    AscendC::GlobalTensor<T> gammaGm;
    gammaGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(gamma));
    LoadRows(weights, gammaGm, 0, 1, given.rows);
    Sync<AscendC::HardEvent::MTE2_V>();
  }

  __aicore__ void ComputeRow(const AscendC::LocalTensor<T>& y, const AscendC::LocalTensor<T>& x) {
    const uint32_t count = this->tiling.columns;
    asc_vf_call<NormalizeRow<T>>((__ubuf__ T*)y.GetPhyAddr(), (__ubuf__ T*)x.GetPhyAddr(),
                                 (__ubuf__ T*)weights.GetPhyAddr(), count,
                                 1.0F / static_cast<float>(static_cast<int32_t>(count)), epsilon);
  }

 private:
  float epsilon;
  AscendC::LocalTensor<T> weights;
};

template <class T>
__global__ __aicore__ void register_rms_norm_kernel(GM_ADDR x, GM_ADDR gamma, GM_ADDR y,
                                                    RmsNormTilingData tiling) {
  AscendC::TPipe pipe;
  KernelRegisterRmsNorm<T> kernel(pipe, x, gamma, y, tiling);
  ProcessTiles(kernel, tiling.rows);
}

}  // namespace examples
