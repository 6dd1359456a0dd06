#pragma once

#include "hostcore/detail/reduce.h"

// The high-level calls that convert between floats and small integers.
namespace hostcore::detail {

// A scale or an offset: one value, or a tensor of them.
struct Factor {
  const Local* tensor = nullptr;
  DType type = DType::Float32;
  std::uint32_t count = 0;  // of the tensor's elements
  float value = 0;
};

struct Quantization {
  DType dst_type;
  DType src_type;
  Local dst;
  Local src;
  const Local* scratch;
  Factor scale;
  Factor offset;
};

// A tensor of factors repeats along the `count` elements.
HOSTCORE_API void quantize_to_bytes(const Quantization& quantization, std::uint32_t count,
                                    Site site);
// `shape.columns` of each row are converted. With `folds_single_row`, one row may stand for
// several.
HOSTCORE_API void dequantize(const Quantization& quantization, Matrix shape, bool folds_single_row,
                             Site site);
// src has `count` elements, `depth` along one axis. Each factor serves a group along that axis, of
// which there are `groups`, and one of the `width` places across it. 0 for those two derives them.
struct Grouping {
  std::uint32_t count;
  std::uint32_t depth;
  std::uint32_t groups;
  std::uint32_t width;
  bool is_transposed;  // the depth runs along src's rows
};
HOSTCORE_API void anti_quantize(const Quantization& quantization, Grouping grouping, Site site);

}  // namespace hostcore::detail
