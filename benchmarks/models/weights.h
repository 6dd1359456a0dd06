#pragma once

#include "kernel_operator.h"

// Two rows that every row of a core uses, as floats: gamma and beta, or the cosines and sines.
template <class T>
__aicore__ AscendC::LocalTensor<float> LoadWeights(AscendC::TPipe& pipe, GM_ADDR weights,
                                                   int32_t columns) {
  using namespace AscendC;
  GlobalTensor<T> gm;
  gm.SetGlobalBuffer((__gm__ T*)weights);
  TBuf<> given;
  pipe.InitBuffer(given, 2 * columns * sizeof(T));
  DataCopy(given.Get<T>(), gm, 2 * columns);
  PipeBarrier<PIPE_ALL>();
  if constexpr (std::is_same_v<T, float>) {
    return given.Get<float>();
  } else {
    TBuf<> wide;
    pipe.InitBuffer(wide, 2 * columns * sizeof(float));
    Cast(wide.Get<float>(), given.Get<T>(), RoundMode::CAST_NONE, 2 * columns);
    return wide.Get<float>();
  }
}
