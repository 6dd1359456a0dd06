#pragma once

#include "../common/rows.h"

// y = x / sqrt(mean(x * x) + epsilon) * gamma along each row, computed in float.
namespace examples {

struct RmsNormTilingData {
  RowTiling rows;
  float epsilon;
};

template <class T>
RmsNormTilingData TileRmsNorm(uint32_t rows, uint32_t columns, float epsilon = 1e-6F,
                              const hostcore::Chip& chip = hostcore::default_chip()) {
  const uint32_t floatRows = std::is_same_v<T, float> ? 1 : 3;
  return {TileRows(rows, columns, sizeof(T), 5 * sizeof(T) + floatRows * sizeof(float) + 1, chip),
          epsilon};
}

template <class T>
class KernelRmsNorm : public RowKernel<T, KernelRmsNorm<T>> {
 public:
  __aicore__ KernelRmsNorm(AscendC::TPipe& pipe, GM_ADDR x, GM_ADDR gamma, GM_ADDR y,
                           const RmsNormTilingData& given)
      : RowKernel<T, KernelRmsNorm>(pipe, x, y, given.rows), epsilon(given.epsilon) {
    const uint32_t pitch = given.rows.pitch;
    AscendC::TBuf<AscendC::TPosition::VECCALC> gammaBuffer, wideBuffer;
    pipe.InitBuffer(gammaBuffer, pitch * sizeof(T));
    if constexpr (!std::is_same_v<T, float>) {
      pipe.InitBuffer(wideBuffer, 2 * pitch * sizeof(float));
      wideX = wideBuffer.Get<float>();
      weights = wideX[pitch];
    }
    AscendC::GlobalTensor<T> gammaGm;
    gammaGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(gamma));
    LoadRows(gammaBuffer.Get<T>(), gammaGm, 0, 1, given.rows);
    Sync<AscendC::HardEvent::MTE2_V>();
    weights = AsFloats(gammaBuffer.Get<T>(), weights, given.rows.columns);
  }

  __aicore__ void ComputeRow(const AscendC::LocalTensor<T>& y, const AscendC::LocalTensor<T>& x) {
    using namespace AscendC;
    const uint32_t count = this->tiling.columns;
    const LocalTensor<float> row = this->rowBuffer.template Get<float>();
    const LocalTensor<float> result = this->resultBuffer.template Get<float>();

    const LocalTensor<float> values = AsFloats(x, wideX, count);
    Mul(row, values, values, count);
    PipeBarrier<PIPE_V>();
    ReduceSum(result, row, this->workBuffer.template Get<float>(), count);
    // Rsqrt is only an 8-bit estimate, so the scalar unit takes the root.
    const float meanSquare = ReadResult(result) / static_cast<float>(static_cast<int32_t>(count));
    Muls(row, values, 1.0F / sqrt(meanSquare + epsilon), count);
    PipeBarrier<PIPE_V>();
    if constexpr (std::is_same_v<T, float>) {
      Mul(y, row, weights, count);
    } else {
      Mul(row, row, weights, count);
      PipeBarrier<PIPE_V>();
      Cast(y, row, RoundMode::CAST_NONE, count);
    }
  }

 private:
  float epsilon;
  AscendC::LocalTensor<float> wideX, weights;
};

template <class T>
__global__ __aicore__ void rms_norm_kernel(GM_ADDR x, GM_ADDR gamma, GM_ADDR y,
                                           RmsNormTilingData tiling) {
  AscendC::TPipe pipe;
  KernelRmsNorm<T> kernel(pipe, x, gamma, y, tiling);
  ProcessTiles(kernel, tiling.rows);
}

}  // namespace examples
