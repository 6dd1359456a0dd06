#pragma once

#include <cstdint>
#include <type_traits>

#include "hostcore/detail/float_bits.h"
#include "hostcore/dtype.h"

namespace hostcore {
// A namespace of their own, so that argument-dependent lookup on a half finds nothing else of ours.
namespace numbers {

// A 16-bit IEEE-style float, for scalars; tensors are converted by the vector loops. It converts
// implicitly from any arithmetic type, rounding once to nearest even, and to float. Two values of
// the same format give that format; any other mix goes through float.
template <int kExponentBits>
class Float16Format {
 public:
  Float16Format() = default;
  template <class T>
  requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  constexpr Float16Format(T value) : bits_(round(static_cast<double>(value))) {}
  template <int kOther>
  constexpr Float16Format(Float16Format<kOther> value) : Float16Format(static_cast<float>(value)) {}

  // SIMT kernels read and write through volatile pointers. As templates, these keep the type
  // trivial.
  template <class T>
  requires(std::is_volatile_v<T>&& std::is_same_v<std::remove_cv_t<T>, Float16Format>)
      Float16Format(T& other)
      : bits_(other.bits_) {}
  template <class = void>
  void operator=(Float16Format other) volatile {
    bits_ = other.bits_;
  }
  template <class T>
  requires std::is_same_v<T, float>
  explicit operator T() const volatile { return Float16Format(*this); }

  static constexpr Float16Format from_bits(std::uint16_t bits) {
    Float16Format value{};
    value.bits_ = bits;
    return value;
  }
  constexpr std::uint16_t bits() const { return bits_; }

  constexpr operator float() const {
    const std::uint32_t sign = static_cast<std::uint32_t>(bits_ & 0x8000U) << 16;
    const std::uint32_t magnitude = bits_ & 0x7FFFU;
    std::uint32_t wide = magnitude << (23 - kFractionBits);
    if constexpr (kExponentBits == 5) {
      if (magnitude < 0x400)
        return static_cast<float>(magnitude) * (sign != 0 ? -0x1p-24F : 0x1p-24F);
      wide += magnitude >= kInfinity ? 0x70000000U : 0x38000000U;
    }
    return detail::float_of_bits(sign | wide);
  }

  constexpr Float16Format operator-() const { return from_bits(bits_ ^ 0x8000U); }
  template <class T>
  constexpr Float16Format& operator+=(T other) {
    return *this = *this + other;
  }
  template <class T>
  constexpr Float16Format& operator-=(T other) {
    return *this = *this - other;
  }
  template <class T>
  constexpr Float16Format& operator*=(T other) {
    return *this = *this * other;
  }
  template <class T>
  constexpr Float16Format& operator/=(T other) {
    return *this = *this / other;
  }
  constexpr Float16Format& operator++() { return *this += 1; }
  constexpr Float16Format& operator--() { return *this -= 1; }
  constexpr Float16Format operator++(int) { return replace(*this + 1); }
  constexpr Float16Format operator--(int) { return replace(*this - 1); }

 private:
  static constexpr int kFractionBits = 15 - kExponentBits;
  static constexpr int kBias = (1 << (kExponentBits - 1)) - 1;
  static constexpr std::uint32_t kInfinity = ((1U << kExponentBits) - 1) << kFractionBits;

  constexpr Float16Format replace(Float16Format next) {
    const Float16Format old = *this;
    *this = next;
    return old;
  }

  static constexpr std::uint16_t round(double value) {
    if (value != value) return kInfinity | 1U << (kFractionBits - 1);
    const auto wide = detail::bits_of_double(value);
    const auto sign = static_cast<std::uint16_t>(wide >> 48 & 0x8000U);
    const int exponent = static_cast<int>(wide >> 52 & 0x7FF) - 1023 + kBias;
    // Below the normal range, each step down drops one more bit.
    const int dropped = 52 - kFractionBits + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > 54) return sign;
    const std::uint64_t significand = (wide & ((1ULL << 52) - 1)) | 1ULL << 52;
    const std::uint64_t kept =
        (significand + (1ULL << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
    const std::uint64_t magnitude =
        kept + (exponent < 1 ? 0 : static_cast<std::uint64_t>(exponent - 1) << kFractionBits);
    return sign | static_cast<std::uint16_t>(magnitude < kInfinity ? magnitude : kInfinity);
  }

  std::uint16_t bits_;
};

// Templates deduce no conversions, which keeps `h * 2.0f` unambiguous.
template <int kBits>
constexpr Float16Format<kBits> operator+(Float16Format<kBits> a, Float16Format<kBits> b) {
  return static_cast<float>(a) + static_cast<float>(b);
}
template <int kBits>
constexpr Float16Format<kBits> operator-(Float16Format<kBits> a, Float16Format<kBits> b) {
  return static_cast<float>(a) - static_cast<float>(b);
}
template <int kBits>
constexpr Float16Format<kBits> operator*(Float16Format<kBits> a, Float16Format<kBits> b) {
  return static_cast<float>(a) * static_cast<float>(b);
}
template <int kBits>
constexpr Float16Format<kBits> operator/(Float16Format<kBits> a, Float16Format<kBits> b) {
  return static_cast<float>(a) / static_cast<float>(b);
}

// Tensors of it hold two to a byte; a lone value is in the low nibble.
struct Int4 {
  Int4() = default;
  constexpr Int4(int value) : nibble(static_cast<std::uint8_t>(value & 0xF)) {}
  constexpr operator int() const { return ((nibble & 0xF) ^ 8) - 8; }
  std::uint8_t nibble;
};

}  // namespace numbers

using Half = numbers::Float16Format<5>;
using BFloat16 = numbers::Float16Format<8>;
using numbers::Int4;

// A class that is not listed here names its type in a static member, kDType.
template <class Element>
inline constexpr DType dtype_of = [] {
  using T = std::remove_cv_t<Element>;
  if constexpr (std::is_same_v<T, Half>) return DType::Float16;
  if constexpr (std::is_same_v<T, float>) return DType::Float32;
  if constexpr (std::is_same_v<T, BFloat16>) return DType::BFloat16;
  if constexpr (std::is_same_v<T, double>) return DType::Float64;
  if constexpr (std::is_same_v<T, Int4>) return DType::Int4;
  if constexpr (std::is_same_v<T, bool>) return DType::Bool;
  if constexpr (requires { T::kDType; }) return T::kDType;
  if constexpr (std::is_integral_v<T>) {
    const DType narrowest = std::is_signed_v<T> ? DType::Int8 : DType::UInt8;
    return static_cast<DType>(static_cast<int>(narrowest) + __builtin_ctz(sizeof(T)));
  }
  return DType::Opaque;
}();

}  // namespace hostcore
