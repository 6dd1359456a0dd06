#pragma once

#include "hostcore/detail/register_shortcuts.h"

// The shortcuts of the instructions that compute. Each gives the bits of the one in registers.h.
namespace hostcore::detail {

struct TwinLoops {
  LaneOp of_registers = LaneOp::Count;
  LaneOp with_scalar = LaneOp::Count;
};

// In the order of RegisterOp.
inline constexpr TwinLoops kTwinLoops[] = {{LaneOp::Add, LaneOp::Adds},
                                           {LaneOp::Sub},
                                           {LaneOp::Mul, LaneOp::Muls},
                                           {LaneOp::Div},
                                           {LaneOp::Max, LaneOp::Maxs},
                                           {LaneOp::Min, LaneOp::Mins},
                                           {},
                                           {},
                                           {},
                                           {},
                                           {},
                                           {LaneOp::Count, LaneOp::LeakyRelu},
                                           {},
                                           {LaneOp::MulAddDst, LaneOp::Axpy},
                                           {LaneOp::FusedMulAdd},
                                           {},
                                           {},
                                           {LaneOp::Abs},
                                           {},
                                           {LaneOp::Relu},
                                           {LaneOp::Exp},
                                           {LaneOp::Ln},
                                           {LaneOp::Log2},
                                           {LaneOp::Log10},
                                           {LaneOp::Sqrt},
                                           {LaneOp::Rsqrt},
                                           {LaneOp::Reciprocal},
                                           {LaneOp::CastRint},
                                           {LaneOp::Floor},
                                           {LaneOp::Ceil},
                                           {LaneOp::CastRound},
                                           {LaneOp::Trunc}};

// For the operation on floats of the same name, or LaneOp::Count.
constexpr LaneOp lane_op_of(RegisterOp op, bool with_scalar) {
  const TwinLoops& loops = kTwinLoops[static_cast<int>(op)];
  return with_scalar ? loops.with_scalar : loops.of_registers;
}

// Whether subnormals count as zero, unless the call's mode keeps them.
constexpr bool flushes(RegisterOp op) {
  return op == RegisterOp::Div || (op >= RegisterOp::Exp && op <= RegisterOp::Reciprocal);
}
constexpr bool reads_dst(RegisterOp op) {
  return op == RegisterOp::MulAddDst || op == RegisterOp::MulDstAdd;
}
constexpr bool is_on_bits(RegisterOp op) {
  return (op >= RegisterOp::And && op <= RegisterOp::Xor) || op == RegisterOp::Not ||
         op == RegisterOp::Move;
}

namespace quickly {

// A scalar as the lanes' type, where C++ converts it as the library would.
template <class T, class Given>
HOSTCORE_INLINE auto scalar_for(Given given) {
  constexpr bool kConverts = std::is_arithmetic_v<T> && !std::is_same_v<T, bool> &&
                             (std::is_integral_v<Given> ||
                              (std::is_floating_point_v<T> && std::is_floating_point_v<Given>));
  return static_cast<std::conditional_t<kConverts && !std::is_same_v<Given, double>, T, Given>>(
      given);
}

// Whether an operand is a register of T, or one T.
template <class Operand, class T>
concept Holds = std::is_same_v<Operand, T> ||
    (std::is_same_v<LaneOf<Operand>, T>&& kMayBeQuick<Operand>);

template <class Operand>
HOSTCORE_INLINE Bits vector_of(const Operand& operand, int index) {
  if constexpr (AnyRegister<Operand>) {
    return vectors_of(operand)[index];
  } else {
    return repeated(operand);
  }
}

// Arithmetic on floats does not care which NaN it is given.
template <bool kTakesAnyNan, class Operand>
HOSTCORE_INLINE bool is_ready(const Operand& operand) {
  if constexpr (!AnyRegister<Operand>) {
    return true;
  } else if constexpr (kTakesAnyNan) {
    return form_of(operand) != Form::Packed;
  } else {
    return make_exact(operand);
  }
}

HOSTCORE_INLINE auto& last_of(auto& only) { return only; }
HOSTCORE_INLINE auto& last_of(auto& /*first*/, auto& second) { return second; }

template <class Operand>
HOSTCORE_INLINE auto for_library(const Operand& operand, Site site) {
  if constexpr (AnyRegister<Operand>) {
    return RegisterRef(operand, site);
  } else {
    return RegisterScalar(operand);
  }
}

template <RegisterOp kOp>
HOSTCORE_INLINE Floats of_floats(Floats dst, Floats a, Floats b) {
  if constexpr (kOp == RegisterOp::Add) return a + b;
  if constexpr (kOp == RegisterOp::Sub) return a - b;
  if constexpr (kOp == RegisterOp::Mul) return a * b;
  if constexpr (kOp == RegisterOp::MulAddDst) return fused(a, b, dst);
  if constexpr (kOp == RegisterOp::MulDstAdd) return fused(dst, a, b);
  if constexpr (kOp == RegisterOp::Div) {
    return (Floats)without_subnormals(
        (Bits)((Floats)without_subnormals((Bits)a) / (Floats)without_subnormals((Bits)b)));
  }
  // The two orders differ only in a zero's sign, or in one of them being NaN, which then wins.
  if constexpr (kOp == RegisterOp::Min)
    return (Floats)((Bits)(a < b ? a : b) | (Bits)(b < a ? b : a));
  if constexpr (kOp == RegisterOp::Max) {
    const Bits one = (Bits)(a > b ? a : b), other = (Bits)(b > a ? b : a);
    return (Floats)((one | other) ^ ((one ^ other) & 0x80000000));
  }
}

template <RegisterOp kOp, class T, class Operand>
HOSTCORE_INLINE Bits of_bits(Bits a, Bits b, const Operand& given) {
  using Wrapping = Of<Unsigned<sizeof(T)>>;
  if constexpr (kOp == RegisterOp::Move) return a;
  if constexpr (kOp == RegisterOp::Not) return ~a;
  if constexpr (kOp == RegisterOp::And) return a & b;
  if constexpr (kOp == RegisterOp::Or) return a | b;
  if constexpr (kOp == RegisterOp::Xor) return a ^ b;
  if constexpr (kOp == RegisterOp::Abs) return a & 0x7FFFFFFF;
  if constexpr (kOp == RegisterOp::Neg) return a ^ 0x80000000;
  if constexpr (kOp == RegisterOp::Add) return (Bits)((Wrapping)a + (Wrapping)b);
  if constexpr (kOp == RegisterOp::Sub) return (Bits)((Wrapping)a - (Wrapping)b);
  if constexpr (kOp == RegisterOp::Mul) return (Bits)((Wrapping)a * (Wrapping)b);
  if constexpr (kOp == RegisterOp::Max) return (Bits)((Of<T>)a > (Of<T>)b ? (Of<T>)a : (Of<T>)b);
  if constexpr (kOp == RegisterOp::Min) return (Bits)((Of<T>)a < (Of<T>)b ? (Of<T>)a : (Of<T>)b);
  if constexpr (kOp == RegisterOp::ShiftLeft)
    return (Bits)((Wrapping)a << static_cast<Unsigned<sizeof(T)>>(given));
  if constexpr (kOp == RegisterOp::ShiftRight) return (Bits)((Of<T>)a >> given);
}

template <RegisterOp kOp, LaneRules kRules, class T, class B>
HOSTCORE_INLINE bool compute_in_loop(Copy<T>& dst, const Copy<T>& a, const B& b,
                                     const ByteMask& mask) {
  constexpr LaneOp kLoop = lane_op_of(kOp, !AnyRegister<B>);
  constexpr bool kFlushes = flushes(kOp) && !kRules.keeps_subnormals;
  if constexpr (kLoop == LaneOp::Count || !is_float(dtype_of<T>) || kRules.merges ||
                (kFlushes && sizeof(T) != 4)) {
    return false;
  } else {
    constexpr bool kTakesAnyNan =
        sizeof(T) == 4 && kOp != RegisterOp::Abs && kOp != RegisterOp::Relu;
    if (!is_open() || !is_ready<kTakesAnyNan>(a) || !is_ready<kTakesAnyNan>(b) ||
        !is_ready<kTakesAnyNan>(dst)) {
      return false;
    }
    const auto flush = [](Stored* lanes) {
      HOSTCORE_EACH(i, kFlushes ? kCount : 0) lanes[i] = without_subnormals(lanes[i]);
    };
    const Stored* second = vectors_of(a);
    std::uint64_t scalar = 0;
    if constexpr (AnyRegister<B>) {
      second = vectors_of(b);
      if (kOp == RegisterOp::Div) flush(vectors_of(b));
    } else {
      scalar = scalar_bits(b);
    }
    if (kOp != RegisterOp::Exp) flush(vectors_of(a));
    if (!run_loop<T>(register_shortcuts.arithmetic, kLoop, vectors_of(dst), vectors_of(a), second,
                     scalar)) {
      return false;
    }
    flush(vectors_of(dst));
    keep_active<sizeof(T)>(vectors_of(dst), mask);
    return true;
  }
}

// b is a register or a scalar. An operation with one source takes it twice.
template <RegisterOp kOp, LaneRules kRules, class D, class A, class B>
HOSTCORE_INLINE void compute(D& dst, const A& a, const B& b, const ByteMask& mask, Site site) {
  using T = LaneOf<D>;
  if constexpr (!kAreAlike<D, A> || !Holds<B, T>) {
    if constexpr (AnyRegister<B>) {
      detail::compute(kOp, {dst, site}, {a, site}, {b, site}, mask, kRules);
    } else {
      detail::compute(kOp, {dst, site}, {a, site}, RegisterScalar(b), mask, kRules);
    }
  } else {
    constexpr bool kIsFloat = std::is_same_v<T, float>;
    constexpr bool kIsInteger = std::is_integral_v<T> && !std::is_same_v<T, bool>;
    constexpr bool kShifts = kOp == RegisterOp::ShiftLeft || kOp == RegisterOp::ShiftRight;
    constexpr bool kOnFloats = kIsFloat && !kRules.keeps_subnormals &&
                               (kOp <= RegisterOp::Min || (reads_dst(kOp) && kFuses));
    constexpr bool kOnBits =
        is_on_bits(kOp) || (kIsFloat && (kOp == RegisterOp::Abs || kOp == RegisterOp::Neg)) ||
        (kIsInteger &&
         (kShifts ? !AnyRegister<B> : kOp <= RegisterOp::Min && kOp != RegisterOp::Div));
    constexpr bool kHasOneSource = kOp >= RegisterOp::Move;
    if constexpr (kOnFloats || kOnBits) {
      bool is_quick = is_open() && has_every_lane(mask, sizeof(T)) && is_ready<kOnFloats>(a) &&
                      (kHasOneSource || is_ready<kOnFloats>(b)) &&
                      (!reads_dst(kOp) || is_ready<true>(dst));
      if constexpr (kShifts) is_quick = is_quick && static_cast<std::uint32_t>(b) < 8 * sizeof(T);
      if (is_quick) [[likely]] {
        Stored* out = vectors_of(dst);
        HOSTCORE_EACH(i, kCount) {
          if constexpr (kOnFloats) {
            out[i] = (Bits)of_floats<kOp>((Floats)out[i], (Floats)vector_of(a, i),
                                          (Floats)vector_of(b, i));
          } else {
            out[i] = of_bits<kOp, T>(vector_of(a, i), vector_of(b, i), b);
          }
        }
        form_of(dst) = kOnFloats ? Form::AnyNans : Form::Exact;
        return;
      }
    }
    const auto apart = [](Copy<T>& result, const ByteMask& active, Site where, const Copy<T>& first,
                          const auto&... rest) HOSTCORE_APART {
      const auto& second = last_of(first, rest...);
      if (compute_in_loop<kOp, kRules>(result, first, second, active)) return;
      detail::compute(kOp, {result, where}, {first, where}, for_library(second, where), active,
                      kRules);
    };
    constexpr bool kReadsDst = kRules.merges || reads_dst(kOp);
    if constexpr (kHasOneSource) {
      on_copies<kReadsDst>(apart, dst, mask, site, a);
    } else {
      on_copies<kReadsDst>(apart, dst, mask, site, a, b);
    }
  }
}

template <bool kOdd, LaneRules kRules, class D, class A, class B>
HOSTCORE_INLINE void exp_of_difference(D& dst, const A& a, const B& b, const ByteMask& mask,
                                       Site site) {
  const auto apart = [](auto& result, const auto& first, const auto& second, const ByteMask& active,
                        Site where) HOSTCORE_APART {
    if constexpr (kAreAlike<D, A, B> && std::is_same_v<LaneOf<D>, float>) {
      Copy<float> difference(first);
      HOSTCORE_EACH(i, kCount)
      vectors_of(difference)[i] =
          (Bits)((Floats)vector_of(first, i) - (Floats)vector_of(second, i));
      if (compute_in_loop<RegisterOp::Exp, kRules>(result, difference, second, active)) return;
    }
    detail::exp_of_difference({result, where}, {first, where}, {second, where}, kOdd, active,
                              kRules);
  };
  if constexpr (kMayBeQuick<D, A, B>) {
    on_copies<kRules.merges>(apart, dst, a, b, mask, site);
  } else {
    apart(dst, a, b, mask, site);
  }
}

// `value` is a scalar, or a register whose lowest lane is meant.
template <LaneRules kRules, class D, class Value>
HOSTCORE_INLINE void fill(D& dst, const Value& value, const ByteMask& mask, Site site) {
  const auto apart = [](auto& result, const auto& given, const ByteMask& active, Site where)
                         HOSTCORE_APART {
                           if constexpr (AnyRegister<Value>) {
                             broadcast_lane({result, where}, {given, where}, false, active, kRules);
                           } else {
                             fill_register({result, where}, given, active, kRules);
                           }
                         };
  using T = LaneOf<D>;
  if constexpr (kAreAlike<D> && Holds<Value, T>) {
    if (is_open() && has_every_lane(mask, sizeof(T)) && is_ready<false>(value)) [[likely]] {
      const Bits lanes = repeated(((Of<Unsigned<sizeof(T)>>)vector_of(value, 0))[0]);
      HOSTCORE_EACH(i, kCount) vectors_of(dst)[i] = lanes;
      form_of(dst) = Form::Exact;
      return;
    }
  }
  if constexpr (kAreAlike<D> && (!AnyRegister<Value> || Holds<Value, T>)) {
    on_copies<kRules.merges>(apart, dst, value, mask, site);
  } else {
    apart(dst, value, mask, site);
  }
}

// kRelation is a CMPMODE.
template <int kRelation, class A, class B>
HOSTCORE_INLINE void compare(ByteMask& result, const A& a, const B& b, const ByteMask& mask,
                             Site site) {
  using T = LaneOf<A>;
  const auto apart = [](const auto& left, const auto& right, const ByteMask& active,
                        Site where) HOSTCORE_APART {
    ByteMask found;
    if constexpr (AnyRegister<B>) {
      compare_registers(found, kRelation, {left, where}, {right, where}, active);
    } else {
      compare_registers(found, kRelation, {left, where}, RegisterScalar(right), active);
    }
    return found;
  };
  if constexpr (kAreAlike<A> && Holds<B, T> && std::is_arithmetic_v<T> &&
                !std::is_same_v<T, bool>) {
    constexpr bool kIsFloat = std::is_same_v<T, float>;
    if (is_open() && is_ready<kIsFloat>(a) && is_ready<kIsFloat>(b)) [[likely]] {
      std::uint64_t words[4] = {};
      HOSTCORE_EACH(i, kCount) {
        const auto x = (Of<T>)vector_of(a, i), y = (Of<T>)vector_of(b, i);
        const auto holds = kRelation == 0   ? x < y
                           : kRelation == 1 ? x > y
                           : kRelation == 2 ? x == y
                           : kRelation == 3 ? x <= y
                           : kRelation == 4 ? x >= y
                                            : x != y;
        words[i * kBytes / 64] |= std::uint64_t{top_bits((Bits)holds)} << i * kBytes % 64;
      }
      HOSTCORE_EACH(i, 4) result.words[i] = words[i] & mask.words[i] & lane_bits(sizeof(T));
      return;
    }
    const ByteMask found = apart(copy_of(a), copy_of(b), copy_of(mask), site);
    HOSTCORE_EACH(i, 4) result.words[i] = found.words[i];
  } else {
    result = apart(a, b, mask, site);
  }
}

template <class D, class A, class B>
HOSTCORE_INLINE void select(D& dst, const A& a, const B& b, const ByteMask& mask, Site site) {
  const auto apart = [](auto& result, const auto& first, const auto& second, const ByteMask& picks,
                        Site where) HOSTCORE_APART {
    select_lanes({result, where}, {first, where}, {second, where}, picks);
  };
  if constexpr (!kAreAlike<D, A, B>) {
    apart(dst, a, b, mask, site);
  } else if (is_open() && make_exact(a) && make_exact(b)) [[likely]] {
    HOSTCORE_EACH(i, kCount)
    vectors_of(dst)[i] = chosen<sizeof(LaneOf<D>)>(mask, i, vector_of(a, i), vector_of(b, i));
    form_of(dst) = Form::Exact;
  } else {
    on_copies<false>(apart, dst, a, b, mask, site);
  }
}

// The sum or an extreme of a whole register. Floats are folded as a tree, neighbours first.
template <RegisterFold kKind, class D, class S>
HOSTCORE_INLINE void reduce(D& dst, const S& src, const ByteMask& mask, Site site) {
  const auto apart = [](auto& result, const auto& given, const ByteMask& active,
                        Site where) HOSTCORE_APART {
    if constexpr (kAreAlike<D, S> && std::is_same_v<LaneOf<D>, float>) {
      constexpr bool kSums = kKind == RegisterFold::Sum;
      if ((kSums ? register_shortcuts.sums : is_open() && has_every_lane(active, 4)) &&
          is_ready<true>(given)) {
        Stored tree[2 * kCount];
        copy(tree, vectors_of(given));
        keep_active<4>(tree, active);
        // Each step joins the neighbours in two vectors, and goes to the back of the queue.
        const auto fold = [](Bits a, Bits b) {
          constexpr RegisterOp kOps[] = {RegisterOp::Add, RegisterOp::Max, RegisterOp::Min};
          return (Bits)of_floats<kOps[static_cast<int>(kKind)]>(
              Floats{}, (Floats)Shuffle<4, 0>::every_other(a, b),
              (Floats)Shuffle<4, 1>::every_other(a, b));
        };
        HOSTCORE_EACH(i, kCount - 1) tree[kCount + i] = fold(tree[2 * i], tree[2 * i + 1]);
        Bits last = tree[2 * kCount - 2];
        HOSTCORE_EACH(i, kBytes == 32 ? 3 : 2) last = fold(last, last);
        if (const std::uint32_t bits = last[0]; (bits & 0x7FFFFFFF) <= 0x7F800000) {
          std::uint32_t index = 0;
          while (!kSums && vectors_of(given)[index * 4 / kBytes][index % (kBytes / 4)] != bits)
            ++index;
          HOSTCORE_EACH(i, kCount) vectors_of(result)[i] = i == 0 ? Bits{bits, index} : Bits{};
          return;
        }
      }
    }
    reduce_register(kKind, ReductionSpan::Register, {result, where}, {given, where}, active);
  };
  if constexpr (kAreAlike<D, S>) {
    on_copies<false>(apart, dst, src, mask, site);
  } else {
    apart(dst, src, mask, site);
  }
}

// The loops of the LocalTensor Cast saturate integers, and let floats overflow.
template <RegisterCast kHow, class To, class From>
inline constexpr bool kLoopCasts =
    bits_of(dtype_of<To>) >= 8 &&
    bits_of(dtype_of<From>) >= 8 && dtype_of<To> != DType::Opaque&& dtype_of<From> != DType::Opaque
    && !kHow.merges &&
    !(kHow.overflow == RegisterCast::Overflow::Saturates && is_float(dtype_of<To>) &&
      sizeof(To) == 2) &&
    !(dtype_of<To> == DType::Float16 && dtype_of<From> == DType::Int32) &&  // that loop scales
    (kHow.is_to_nearest() || kHow.rounding <= static_cast<int>(LaneOp::CastOdd));

template <RegisterCast kHow, class D, class S>
HOSTCORE_INLINE void cast(D& dst, const S& src, const ByteMask& mask, Site site) {
  using To = LaneOf<D>;
  using From = LaneOf<S>;
  constexpr bool kNarrows = sizeof(To) < sizeof(From);
  constexpr int kNarrow = kNarrows ? sizeof(To) : sizeof(From);
  constexpr int kWide = kNarrows ? sizeof(From) : sizeof(To);
  constexpr int kRatio = kWide / kNarrow;
  constexpr int kWhich = kHow.position > 0 && kRatio > 1 ? kHow.position : 0;
  if constexpr (!kMayBeQuick<D, S> || kWide > 4 || kWhich >= kRatio ||
                !kLoopCasts<kHow, To, From>) {
    cast_register({dst, site}, {src, site}, mask, kHow);
  } else {
    using Narrow = std::conditional_t<kNarrows, To, From>;
    constexpr bool kIsHalf = dtype_of<Narrow> == DType::Float16;
    constexpr bool kInLine = std::is_same_v<std::conditional_t<kNarrows, From, To>, float> &&
                             (kIsHalf ? kConvertsHalves : dtype_of<Narrow> == DType::BFloat16) &&
                             (!kNarrows || kHow.is_to_nearest());
    constexpr Form kForm = !kNarrows ? Form::AnyNans : kWhich == 0 ? Form::Packed : Form::Exact;
    Stored* out = vectors_of(dst);
    const Stored* in = vectors_of(src);
    if constexpr (kInLine) {
      const bool is_packed = form_of(src) == Form::Packed;
      if (register_shortcuts.casts[kNarrows] != nullptr && has_every_lane(mask, 4) &&
          (!kIsHalf || kBytes == 32 || register_shortcuts.converts_halves) &&
          (kNarrows ? !is_packed && !may_hold_nan(in)
                    : form_of(src) < Form::AnyNans || (is_packed && kWhich == 0))) [[likely]] {
        if constexpr (kNarrows) {
          HOSTCORE_EACH(i, kCount / 2) out[i] = narrowed<To>(in[2 * i], in[2 * i + 1]);
          HOSTCORE_EACH(i, kCount / 2) out[kCount / 2 + i] = Bits{};
          if (kWhich != 0) spread<2, 2, 1>(out, out);
        } else {
          Stored dense[kCount / 2];
          is_packed ? copy<kCount / 2>(dense, in) : pack<2, 2, kWhich>(dense, in);
          HOSTCORE_EACH(i, kCount / 2) {
            out[2 * i] = widened<From, 0>(dense[i]);
            out[2 * i + 1] = widened<From, 1>(dense[i]);
          }
        }
        form_of(dst) = kForm;
        return;
      }
    }
    const auto apart = [](Copy<To>& result, const Copy<From>& given, const ByteMask& active,
                          Site where) HOSTCORE_APART {
      const RegisterShortcuts::Loop* loops = register_shortcuts.casts[kNarrows];
      Stored* to = vectors_of(result);
      Stored dense[kCount];
      const Stored* from = kRatio > 1 && !kNarrows ? dense : vectors_of(given);
      const auto run = [&](LaneOp op) { return run_loop<To, From>(loops, op, to, from, from); };
      const bool wraps = std::is_integral_v<To> && kHow.overflow == RegisterCast::Overflow::Wraps &&
                         register_shortcuts.wraps_integers;
      if (loops != nullptr && !wraps && make_exact(given)) {
        if constexpr (kRatio > 1 && !kNarrows)
          pack<kNarrow, kRatio, kWhich>(dense, vectors_of(given));
        if (kHow.is_to_nearest() ? run(LaneOp::CastRint) || run(LaneOp::CastNone)
                                 : run(static_cast<LaneOp>(kHow.rounding))) {
          if constexpr (kNarrows) spread<kNarrow, kRatio, kWhich>(to, to);
          return keep_active<kWide>(to, active);
        }
      }
      cast_register({result, where}, {given, where}, active, kHow);
    };
    on_copies<false>(apart, dst, src, mask, site);
    if constexpr (kInLine && kForm == Form::Packed) leave_packed(dst);
  }
}

}  // namespace quickly
}  // namespace hostcore::detail
