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
  // The Ascend 950's small floats, which only kernels use. The 4-bit ones are packed as Int4 is.
  Float8E4M3,
  Float8E5M2,
  Float8E8M0,
  HiFloat8,
  Float4E2M1,
  Float4E1M2,
};

constexpr std::uint32_t bits_of(DType type) {
  constexpr std::uint8_t kBits[] = {16, 32, 16, 64, 4, 8, 16, 32, 64, 8, 16,
                                    32, 64, 8,  8,  8, 8, 8,  8,  4,  4};
  return kBits[static_cast<int>(type)];
}

// The bytes that `elements` take, with a last lone 4-bit one rounded up.
constexpr std::uint64_t bytes_of(DType type, std::uint64_t elements = 1) {
  return bits_of(type) == 4 ? (elements + 1) / 2 : elements * (bits_of(type) / 8);
}

// Of 16 bits or more.
constexpr bool is_float(DType type) { return type <= DType::Float64; }
constexpr bool is_small_float(DType type) { return type > DType::Opaque; }

// NumPy's spelling: "float16", "bfloat16", "uint8".
constexpr const char* name_of(DType type) {
  constexpr const char* kNames[] = {
      "float16",  "float32",       "bfloat16",     "float64",       "int4",        "int8",
      "int16",    "int32",         "int64",        "uint8",         "uint16",      "uint32",
      "uint64",   "bool",          "opaque",       "float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu",
      "hifloat8", "float4_e2m1fn", "float4_e1m2fn"};
  return kNames[static_cast<int>(type)];
}

}  // namespace hostcore
