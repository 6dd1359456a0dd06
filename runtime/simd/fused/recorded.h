#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "simd/fused/formula.h"
#include "simd/fused/listing.h"

// Stands in for host_ops.h, so that running a lane function writes it into a listing. One of these
// vectors is all of a section's, which interleaves their chains of dependent instructions.
namespace hostcore::simd::HOSTCORE_ISA {

inline thread_local Recorder* recorder = nullptr;

// The first recorder->width() are in use.
using Parts = std::array<Value, kBlockVectors>;

template <class T>
struct Vector {
  using value_type = T;  // as xsimd spells it

  Vector() = default;
  explicit Vector(Parts values) : part(values) {}
  explicit Vector(T scalar) { part.fill(recorder->constant(std::bit_cast<std::uint32_t>(scalar))); }

  Parts part;
};
using Floats = Vector<float>;
using Ints = Vector<std::int32_t>;

constexpr Parts all_parts(Value value) {
  Parts parts{};
  parts.fill(value);
  return parts;
}
inline constexpr Parts kNoParts = all_parts(kNoValue);

[[gnu::noinline]] inline Parts record(Opcode opcode, std::uint32_t detail, const Parts& a,
                                      const Parts& b = kNoParts, const Parts& c = kNoParts,
                                      const Parts& d = kNoParts) {
  Parts result = kNoParts;
  for (std::size_t i = 0; i < recorder->width(); ++i)
    result[i] = recorder->add({opcode, {a[i], b[i], c[i], d[i]}, {}, detail});
  return result;
}

template <class T>
Vector<T> record(Opcode opcode, const Vector<T>& a, const Vector<T>& b) {
  return Vector<T>(record(opcode, 0, a.part, b.part));
}

template <class To, class From>
Vector<To> bits_as(Vector<From> value) {
  return Vector<To>(value.part);
}

inline Floats operator+(Floats a, Floats b) { return record(Opcode::Add, a, b); }
inline Floats operator-(Floats a, Floats b) { return record(Opcode::Subtract, a, b); }
inline Floats operator*(Floats a, Floats b) { return record(Opcode::Multiply, a, b); }
inline Floats operator/(Floats a, Floats b) { return record(Opcode::Divide, a, b); }
inline Ints operator+(Ints a, Ints b) { return record(Opcode::AddInts, a, b); }
inline Ints operator-(Ints a, Ints b) { return record(Opcode::SubtractInts, a, b); }
inline Ints operator<<(Ints a, int bits) { return Ints(record(Opcode::ShiftLeft, bits, a.part)); }
inline Ints operator>>(Ints a, int bits) { return Ints(record(Opcode::ShiftRight, bits, a.part)); }

template <class T>
Vector<T> operator&(Vector<T> a, Vector<T> b) {
  return record(Opcode::And, a, b);
}
template <class T>
Vector<T> operator|(Vector<T> a, Vector<T> b) {
  return record(Opcode::Or, a, b);
}
template <class T>
Vector<T> operator^(Vector<T> a, Vector<T> b) {
  return record(Opcode::Xor, a, b);
}

struct Condition {
  Comparison comparison;
  Floats a;
  Floats b;
  bool is_negated = false;
};

inline Condition operator<(Floats a, Floats b) { return {Comparison::Less, a, b}; }
inline Condition operator>(Floats a, Floats b) { return b < a; }
inline Condition operator<=(Floats a, Floats b) { return {Comparison::AtMost, a, b}; }
inline Condition operator>=(Floats a, Floats b) { return b <= a; }
inline Condition operator==(Floats a, Floats b) { return {Comparison::Equal, a, b}; }
inline Condition is_nan(Floats value) { return {Comparison::Ordered, value, value, true}; }

inline Floats choose(const Condition& test, Floats yes, Floats no) {
  if (test.is_negated) std::swap(yes, no);
  return Floats(record(Opcode::Choose, static_cast<std::uint32_t>(test.comparison), test.a.part,
                       test.b.part, yes.part, no.part));
}

inline Floats square_root(Floats x) { return Floats(record(Opcode::SquareRoot, 0, x.part)); }
inline Floats to_floats(Ints x) { return Floats(record(Opcode::ToFloats, 0, x.part)); }
inline Floats host_max(Floats a, Floats b) { return record(Opcode::Max, a, b); }
inline Floats host_min(Floats a, Floats b) { return record(Opcode::Min, a, b); }
inline Floats fused_multiply_add(Floats a, Floats b, Floats c) {
  return Floats(record(Opcode::MultiplyAdd, 0, a.part, b.part, c.part));
}

}  // namespace hostcore::simd::HOSTCORE_ISA
