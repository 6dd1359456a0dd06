#pragma once

#include "kernel_operator.h"

namespace examples {

template <class T>
__aicore__ inline AscendC::GlobalTensor<T> tensor_at(GM_ADDR address) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

}  // namespace examples
