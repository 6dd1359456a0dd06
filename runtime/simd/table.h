#pragma once

#include <initializer_list>

#include "simd/strided_loop.h"

// The table of element-wise operations is built at compile time, in three parts.
namespace hostcore::simd::HOSTCORE_ISA {

using VisitLoop = void (*)(const LaneLoop& loop, void* context);

void for_each_cast_loop(VisitLoop visit, void* context);
void for_each_math_loop(VisitLoop visit, void* context);

struct RowTraits {
  std::uint8_t sources = 1;
  bool reads_dst = false;
  bool can_overflow = false;
  ArchSet archs = kEveryArch;

  constexpr RowTraits only_on(ArchSet chips) const {
    return {sources, reads_dst, can_overflow, chips};
  }
};

// "Exact" results never grow, so saturation mode leaves them alone.
inline constexpr RowTraits kUnary{.can_overflow = true};
inline constexpr RowTraits kExactUnary{};
inline constexpr RowTraits kBinary{.sources = 2, .can_overflow = true};
inline constexpr RowTraits kExactBinary{.sources = 2};

inline constexpr ArchSet kOnly950 = arch_set(Arch::Ascend950);
inline constexpr ArchSet kNot310P = kEveryArch & ~arch_set(Arch::Ascend310P);
inline constexpr ArchSet kWithBFloat16 = kNot310P & ~arch_set(Arch::Ascend910A);

class Table {
 public:
  constexpr void add(LaneOp op, DType dst, DType src, LaneFunction run, RowTraits traits) {
    rows_[size_++] = {run,
                      bits_of(dst),
                      bits_of(src),
                      LaneKey(op, dst, src),
                      traits.sources,
                      traits.reads_dst,
                      traits.can_overflow && is_float(dst),
                      traits.archs};
  }

  template <auto kLaneFunction, class Dst, class Src>
  constexpr void add_mixed(LaneOp op, RowTraits traits) {
    add(op, Lanes<Dst>::kType, Lanes<Src>::kType, &run_lanes<Dst, Src, kLaneFunction>, traits);
  }

  // A row for each of the types.
  template <auto kLaneFunction, class... Types>
  constexpr void add(LaneOp op, RowTraits traits) {
    (add_mixed<kLaneFunction, Types, Types>(op, traits), ...);
  }

  // The same for an operation on floats that is worth a second, longer loop.
  template <auto kLaneFunction, class Dst, class Src, auto kShortcut = kLaneFunction,
            int kBelow = 0>
  constexpr void add_hot_mixed(LaneOp op, RowTraits traits) {
#if defined(__AVX2__) || defined(__aarch64__)
    add(op, Lanes<Dst>::kType, Lanes<Src>::kType,
        &run_strides<Dst, Src, kLaneFunction, kShortcut, kBelow>, traits);
#else
    add_mixed<kLaneFunction, Dst, Src>(op, traits);
#endif
  }
  template <auto kLaneFunction, auto kShortcut = kLaneFunction, int kBelow = 0>
  constexpr void add_hot(LaneOp op, RowTraits traits) {
    add_hot_mixed<kLaneFunction, Half, Half, kShortcut, kBelow>(op, traits);
    add_hot_mixed<kLaneFunction, float, float, kShortcut, kBelow>(op, traits);
  }

  // For an operation that sees only bits: types of one width share a loop.
  template <auto kLaneFunction>
  constexpr void add_on_bits(LaneOp op, std::initializer_list<DType> types, RowTraits traits) {
    for (const DType type : types) {
      add(op, type, type,
          bits_of(type) == 16 ? &run_lanes<std::int16_t, std::int16_t, kLaneFunction>
                              : &run_lanes<std::int32_t, std::int32_t, kLaneFunction>,
          traits);
    }
  }

  template <auto kLaneFunction>
  constexpr void add_bitwise(LaneOp op, RowTraits traits) {
    add_on_bits<kLaneFunction>(op, {DType::Int16, DType::UInt16}, traits);
    add_on_bits<kLaneFunction>(op, {DType::Int32, DType::UInt32}, traits.only_on(kOnly950));
  }

  // For the rows on halves and floats that have been added.
  template <auto kLaneFunction, bool kHasSrc1>
  constexpr void add_strided(LaneOp op) {
    for (LaneLoop& row : rows_) {
      if (row.key.index == LaneKey(op, DType::Float32, DType::Float32).index)
        row.strided = &kStridedLoops<float, kHasSrc1, kLaneFunction>;
      if (row.key.index == LaneKey(op, DType::Float16, DType::Float16).index)
        row.strided = &kStridedLoops<Half, kHasSrc1, kLaneFunction>;
    }
  }

  void for_each(VisitLoop visit, void* context) const {
    for (std::size_t i = 0; i < size_; ++i) visit(rows_[i], context);
  }

 private:
  LaneLoop rows_[256] = {};
  std::size_t size_ = 0;
};

}  // namespace hostcore::simd::HOSTCORE_ISA
