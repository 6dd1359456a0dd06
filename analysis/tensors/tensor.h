#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hostcore/dtype.h"

// Everything here that takes a user's text throws InputError for a bad one.
namespace hostcore::tools {

using Shape = std::vector<std::int64_t>;

struct TensorSpec {
  DType type = DType::Float32;
  Shape shape;

  std::uint64_t elements() const {
    std::uint64_t count = 1;
    for (const std::int64_t length : shape) count *= static_cast<std::uint64_t>(length);
    return count;
  }
  std::uint64_t bytes() const { return bytes_of(type, elements()); }
  bool operator==(const TensorSpec&) const = default;
};

// Dense, in C order and the host's byte order. Copies share the data.
struct Tensor {
  TensorSpec spec;
  std::uint8_t* data = nullptr;
  std::shared_ptr<void> owner;  // null when the data is borrowed
  std::uint64_t padding = 0;    // bytes after the data that are harmless to touch
  bool read_only = false;
  bool was_strided = false;  // it is a dense copy of the caller's
};

// Zeroed, and padded as the device pads. Throws InputError when there is no memory for it.
Tensor allocate_tensor(const TensorSpec& spec);

// For a kernel that may store to its inputs. A tensor with no data stays so.
std::vector<Tensor> copies_of(const std::vector<Tensor>& tensors);

// Where the element with this index in C order lies along each axis.
std::vector<std::uint64_t> position_of(const Shape& shape, std::uint64_t index);

// The text with the full-width commas, brackets and spaces of a Chinese keyboard as ASCII.
std::string with_ascii_punctuation(std::string_view text);

// "half", "fp16", "float16" or "DT_FLOAT16", in any case.
DType parse_dtype(std::string_view text);
// "8,2048", "8x2048" or "(8, 2048)"; "()" is a scalar. Refuses more than 2^40 elements.
Shape parse_shape(std::string_view text);
// "(8, 2048)", and "float16 (8, 2048)".
std::string to_string(const Shape& shape);
std::string to_string(const TensorSpec& spec);

}  // namespace hostcore::tools
