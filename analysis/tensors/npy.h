#pragma once

#include <string>
#include <string_view>

#include "tensors/tensor.h"

// The header of NumPy's .npy format, versions 1 to 3.
namespace hostcore::tools {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";
inline constexpr std::size_t kMostNpyHeaderBytes = 1 << 17;

struct NpyHeader {
  // The file does not name ml_dtypes' types. Two anonymous bytes are taken for bfloat16; one gives
  // DType::Opaque, since it may be int4 or any of the 8-bit floats.
  TensorSpec spec;
  bool is_anonymous = false;
  bool is_big_endian = false;
  bool is_fortran_order = false;
  std::size_t bytes = 0;  // where the data starts
};

// `start` is the file's first kMostNpyHeaderBytes, or all of it. Throws InputError with a text that
// continues the file's name: "is cut short ...".
NpyHeader parse_npy_header(std::string_view start);

// As numpy.save writes it. Int4 takes a byte for each element, as in ml_dtypes.
std::string format_npy_header(const TensorSpec& spec);

}  // namespace hostcore::tools
