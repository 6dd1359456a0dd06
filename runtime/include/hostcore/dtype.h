#pragma once

#include <cstdint>

#include "hostcore/export.h"

namespace hostcore {

enum class DType : std::uint8_t {
  Float16,
  Float32,
  BFloat16,
  Float64,
  Int4,  // two to a byte, low nibble first
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Bool,
  Opaque,  // any other type that a kernel moves about
};

constexpr std::uint32_t bits_of(DType type) {
  constexpr std::uint8_t kBits[] = {16, 32, 16, 64, 4, 8, 16, 32, 64, 8, 16, 32, 64, 8, 8};
  return kBits[static_cast<int>(type)];
}

// The bytes that `elements` take, with a last lone Int4 rounded up.
constexpr std::uint64_t bytes_of(DType type, std::uint64_t elements = 1) {
  return type == DType::Int4 ? (elements + 1) / 2 : elements * (bits_of(type) / 8);
}

constexpr bool is_float(DType type) { return type <= DType::Float64; }

// NumPy's spelling: "float16", "bfloat16", "uint8".
constexpr const char* name_of(DType type) {
  constexpr const char* kNames[] = {"float16", "float32", "bfloat16", "float64", "int4",
                                    "int8",    "int16",   "int32",    "int64",   "uint8",
                                    "uint16",  "uint32",  "uint64",   "bool",    "opaque"};
  return kNames[static_cast<int>(type)];
}

}  // namespace hostcore
