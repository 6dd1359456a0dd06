#pragma once

#include "hostcore/detail/reduce.h"

// The high-level calls that work row by row. A null `scratch` is the form without one.
namespace hostcore::detail {

// Each row's sum and maximum, a whole block of each to a row.
struct SoftmaxStatistics {
  DType type;
  Local sum;
  Local max;
  bool are_inputs;
};

HOSTCORE_API void softmax(DType type, Local dst, Local src, const SoftmaxStatistics* statistics,
                          const Local* scratch, Matrix shape, Site site);

HOSTCORE_API void rms_norm(DType type, Local dst, Local src, Local gamma, const Local* scratch,
                           float epsilon, Matrix shape, Site site);

struct LayerNormTensors {
  Local dst;
  Local mean;
  Local variance;
  Local src;
  Local gamma;
  Local beta;
};

HOSTCORE_API void layer_norm(DType type, const LayerNormTensors& tensors, const Local* scratch,
                             float epsilon, Matrix shape, Site site);

// `last_row`, if any, receives a copy of dst's last row.
HOSTCORE_API void cumulative_sum(DType type, Local dst, const Local* last_row, Local src,
                                 const Local* scratch, bool along_rows, Matrix shape, Site site);

}  // namespace hostcore::detail
