#pragma once

#include "hostcore/detail/reduce.h"

// The norms, their gradients and CumSum. A null `scratch` is the form without one.
namespace hostcore::detail {

HOSTCORE_API void rms_norm(DType type, Local dst, Local src, Local gamma, const Local* scratch,
                           float epsilon, Matrix shape, bool is_basic_block, Site site);

// What the norms that subtract a mean have in common.
struct Norm {
  DType type;
  Local dst;
  Local mean;
  Local variance;
  Local src;
  Local gamma;
  Local beta;
  const Local* scratch;
  float epsilon;
  bool reuses_source;
};

HOSTCORE_API void layer_norm(const Norm& norm, Matrix shape, Site site);
// LayerNorm of alpha x src + addend.
HOSTCORE_API void deep_norm(const Norm& norm, Local addend, float alpha, Matrix shape,
                            bool is_basic_block, Site site);
// `shape` has a row for each sample and channel.
HOSTCORE_API void group_norm(const Norm& norm, Matrix shape, std::uint32_t channels,
                             std::uint32_t groups, Site site);
// The statistics run down the columns, and gamma and beta have an element for each row.
HOSTCORE_API void batch_norm(const Norm& norm, Matrix shape, bool is_basic_block, Site site);

// The norms that give 1 / sqrt(variance + epsilon). Their statistics are floats, whatever the data.
struct Normalization {
  DType type;
  DType weight_type;
  Local dst;
  Local mean;
  const Local* variance;  // if so, it and the mean are given, and else the mean is a result
  Local inverse_deviation;
  Local src;
  const Local* gamma;  // either may be null
  const Local* beta;
  const Local* scratch;
  float epsilon;
};
HOSTCORE_API void normalize(const Normalization& norm, Matrix shape, Site site);

struct LayerNormGradient {
  DType type;
  Local src_gradient;
  Local normalized;
  Local dst_gradient;
  Local src;
  Local variance;
  Local mean;
  Local gamma;
  const Local* scratch;
  float epsilon;
  bool reuses_source;
};
HOSTCORE_API void layer_norm_gradient(const LayerNormGradient& gradient, Matrix shape, Site site);
HOSTCORE_API void layer_norm_weight_gradients(DType type, Local gamma_gradient, Local beta_gradient,
                                              Local normalized, Local dst_gradient,
                                              const Local* scratch, Matrix shape, Site site);

// Welford's running mean and sum of squared distances, as floats, for `length` columns.
struct Welford {
  Local out_mean;
  Local out_squares;
  Local in_mean;
  Local in_squares;
  const Local* scratch;
  std::uint32_t length;
};
// `weight` is 1 over the number of rows so far, this one included.
HOSTCORE_API void welford_update(const Welford& welford, DType type, Local row, float weight,
                                 Site site);
// Joins the columns. Each has seen `counts` of its own, or else `count` values.
HOSTCORE_API void welford_finalize(const Welford& welford, const Local* counts, std::uint32_t count,
                                   float weight, Site site);

// `last_row`, if any, receives a copy of dst's last row.
HOSTCORE_API void cumulative_sum(DType type, Local dst, const Local* last_row, Local src,
                                 const Local* scratch, bool along_rows, Matrix shape, Site site);

}  // namespace hostcore::detail
