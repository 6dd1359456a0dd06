#include "ops/registers/arithmetic.h"

#include <cmath>

#include "base/convert.h"
#include "hostcore/detail/register_arithmetic.h"
#include "ops/registers/function.h"
#include "simd/dispatch/lane_index.h"

// Element-wise arithmetic on registers. Floats go through the loops of the LocalTensor calls, so
// both give the same bits.
namespace hostcore::registers {
namespace {

using detail::RegisterOp;
using Bytes = std::uint8_t*;
using ConstBytes = const std::uint8_t*;

constexpr LaneOp kNoLoop = LaneOp::Count;

// In the order of RegisterOp.
constexpr const char* kNames[] = {
    "Add",       "Sub",  "Mul",       "Div",        "Max",       "Min",       "And",
    "Or",        "Xor",  "ShiftLeft", "ShiftRight", "LeakyRelu", "AbsSub",    "MulAddDst",
    "MulDstAdd", "Move", "Not",       "Abs",        "Neg",       "Relu",      "Exp",
    "Ln",        "Log2", "Log10",     "Sqrt",       "Rsqrt",     "Reciprocal"};

const char* api_of(RegisterOp op) {
  return op >= RegisterOp::Rint ? "Truncate" : kNames[static_cast<int>(op)];
}

Cost cost_of(RegisterOp op) {
  if (op == RegisterOp::Div) return Cost::Div;
  return flushes(op) ? Cost::Exp : Cost::BySources;
}

// Wrapping arithmetic. False if integers lack the operation.
template <class T>
bool compute_integers(RegisterOp op, Bytes out, ConstBytes left, ConstBytes right) {
  using U = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  constexpr std::size_t kLanes = kRegisterBytes / sizeof(T);
  constexpr U kWidth = 8 * sizeof(T);
  const auto each = [&](auto lane) {
    T result[kLanes];
    for (std::size_t i = 0; i < kLanes; ++i) {
      result[i] = static_cast<T>(lane(reinterpret_cast<const T*>(left)[i],
                                      reinterpret_cast<const T*>(right)[i],
                                      reinterpret_cast<const T*>(out)[i]));
    }
    std::memcpy(out, result, kRegisterBytes);
    return true;
  };
  switch (op) {
    using enum RegisterOp;
    case Add:
      return each([](U a, U b, T) { return a + b; });
    case Sub:
      return each([](U a, U b, T) { return a - b; });
    case Mul:
      return each([](U a, U b, T) { return a * b; });
    case Div:  // by zero it gives all ones, as the LocalTensor call does
      return each([](T a, T b, T) -> U {
        if (std::is_signed_v<T> && b == T(-1)) return -U(a);
        return b == 0 ? ~U{0} : a / b;
      });
    case Max:
      return each([](T a, T b, T) { return a < b ? b : a; });
    case Min:
      return each([](T a, T b, T) { return b < a ? b : a; });
    case And:
      return each([](T a, T b, T) { return a & b; });
    case Or:
      return each([](T a, T b, T) { return a | b; });
    case Xor:
      return each([](T a, T b, T) { return a ^ b; });
    case ShiftLeft:
      return each([](U a, U by, T) { return by < kWidth ? a << by : 0; });
    case ShiftRight:
      return each([](T a, U by, T) { return by < kWidth ? a >> by : a >> (kWidth - 1) >> 1; });
    case AbsSub:
      return each([](T a, T b, T) { return a < b ? U(b) - U(a) : U(a) - U(b); });
    case MulAddDst:
      return each([](U a, U b, U d) { return d + a * b; });
    case MulDstAdd:
      return each([](U a, U b, U d) { return d * a + b; });
    case Move:
      return each([](T a, T, T) { return a; });
    case Not:
      return each([](U a, T, T) { return ~a; });
    case Abs:
      return each([](T a, T, T) { return a > 0 ? U(a) : std::is_signed_v<T> ? -U(a) : 0; });
    case Neg:
      return each([](U a, T, T) { return -a; });
    case Relu:
      return each([](T a, T, T) { return a > 0 ? a : 0; });
    default:
      return false;
  }
}

// A register's worth of floats of one type, and the loops for them.
class FloatLanes {
 public:
  FloatLanes(const Core& core, const RegisterRef& like)
      : core_(core), like_(like), count_(count_of(like)) {}

  void compute(RegisterOp op, Bytes out, ConstBytes a, ConstBytes b, LaneRules rules) const {
    alignas(32) std::uint8_t flushed[2][kRegisterBytes];
    const bool flushes = detail::flushes(op) && !rules.keeps_subnormals;
    if (flushes) {
      a = without_subnormals(flushed[0], a);
      if (op == RegisterOp::Div) b = without_subnormals(flushed[1], b);
    }
    if (!run(lane_op_of(op, false), like_.type, like_.type, out, a, b)) compose(op, out, a, b);
    if (flushes) without_subnormals(out, out);
    if (core_.saturates() && like_.type == DType::Float16)
      run(LaneOp::Saturate, like_.type, like_.type, out, out, out);
  }

  bool run(LaneOp op, DType to, DType from, Bytes out, ConstBytes a, ConstBytes b) const {
    if (op == kNoLoop) return false;
    const simd::LaneLoop* loop = find_lane_loop(core_.isa(), {op, to, from});
    if (loop != nullptr) loop->run(out, a, b, count_, 0, false);
    return loop != nullptr;
  }

 private:
  template <class Change>
  void change_bits(Bytes out, ConstBytes in, Change change) const {
    const auto each = [&]<class T>(T) {
      T lanes[kRegisterBytes / sizeof(T)];
      std::memcpy(lanes, in, kRegisterBytes);
      for (T& lane : lanes) lane = change(lane, static_cast<T>(T{1} << (8 * sizeof(T) - 1)));
      std::memcpy(out, lanes, kRegisterBytes);
    };
    like_.lane_bytes == 4 ? each(std::uint32_t{}) : each(std::uint16_t{});
  }

  Bytes without_subnormals(Bytes out, ConstBytes in) const {
    const std::uint32_t exponent = like_.type == DType::Float32   ? 0x7F800000
                                   : like_.type == DType::Float16 ? 0x7C00
                                                                  : 0x7F80;
    change_bits(out, in, [=]<class T>(T lane, T sign) -> T {
      return (lane & static_cast<T>(exponent)) == 0 ? lane & sign : lane;
    });
    return out;
  }

  // The operations that have no loop for this type.
  void compose(RegisterOp op, Bytes out, ConstBytes a, ConstBytes b) const {
    if (op == RegisterOp::Neg)
      return change_bits(out, a, []<class T>(T lane, T sign) -> T { return lane ^ sign; });
    if (op == RegisterOp::AbsSub) {
      compute(RegisterOp::Sub, out, a, b, {});
      return compute(RegisterOp::Abs, out, out, out, {});
    }
    // In float. That is wide enough that rounding twice is rounding once, for all but a fused sum.
    float wide[3][kRegisterBytes / 2];
    const auto widen = [&](float* to, ConstBytes from) {
      auto* bytes = reinterpret_cast<Bytes>(to);
      if (!run(LaneOp::CastNone, DType::Float32, like_.type, bytes, from, from))
        std::memcpy(bytes, from, kRegisterBytes);
      return bytes;
    };
    const Bytes result = widen(wide[0], out);
    const Bytes x = widen(wide[1], a);
    const Bytes y = widen(wide[2], b);
    if (op == RegisterOp::LeakyRelu) {
      for (std::uint32_t i = 0; i < count_; ++i) {
        const float value = wide[1][i] < 0 ? wide[1][i] * wide[2][i] : wide[1][i];
        wide[0][i] = std::isnan(value) ? NAN : value;
      }
    } else if (!run(lane_op_of(op, false), DType::Float32, DType::Float32, result, x, y)) {
      refuse_type(api_of(op), like_);
    }
    if (like_.type == DType::Float32) return void(std::memcpy(out, result, kRegisterBytes));
    run(LaneOp::CastRint, like_.type, DType::Float32, out, result, result);
  }

  const Core& core_;
  const RegisterRef& like_;
  const std::uint32_t count_;
};

// In float, with the schoolbook formulas.
template <class Part>
void compute_complex(RegisterOp op, const RegisterRef& like, Bytes out, ConstBytes left,
                     ConstBytes right) {
  if (op > RegisterOp::Div) refuse_type(api_of(op), like);
  if (op >= RegisterOp::Mul)
    rests_on_guess(like.site,
                   "complex products and quotients are computed in float, with no scaling");
  const auto* x = reinterpret_cast<const Part*>(left);
  const auto* y = reinterpret_cast<const Part*>(right);
  for (std::uint32_t i = 0; i < 2 * count_of(like); i += 2) {
    const float a = x[i], b = x[i + 1], c = y[i], d = y[i + 1];
    const float norm = c * c + d * d;
    const float results[][2] = {{a + c, b + d},
                                {a - c, b - d},
                                {a * c - b * d, a * d + b * c},
                                {(a * c + b * d) / norm, (b * c - a * d) / norm}};
    for (const int part : {0, 1}) {
      const float value = results[static_cast<int>(op)][part];
      reinterpret_cast<Part*>(out)[i + part] = std::isnan(value) ? NAN : value;
    }
  }
}

bool has_float_arithmetic(DType type) { return type <= DType::BFloat16; }

// The one loop that is all of the operation, if there is one.
const simd::LaneLoop* whole_loop(const Core& core, RegisterOp op, LaneOp loop, DType type) {
  if (loop == kNoLoop || flushes(op) || !has_float_arithmetic(type)) return nullptr;
  return core.direct_loops[LaneKey(loop, type, type).index];
}

}  // namespace

void compute_lanes(const Core& core, RegisterOp op, const RegisterRef& like, Bytes out,
                   ConstBytes a, ConstBytes b, LaneRules rules) {
  if (has_float_arithmetic(like.type) && !is_on_bits(op))
    return FloatLanes(core, like).compute(op, out, a, b, rules);
  if (like.is_complex && !is_on_bits(op))
    return (like.lane_bytes == 4 ? compute_complex<Half> : compute_complex<float>)(op, like, out, a,
                                                                                   b);
  const bool is_number =
      is_integer(like.type) && like.type != DType::Int4 && like.type != DType::Bool;
  bool done = is_on_bits(op) || is_number;
  for (std::uint32_t at = 0; done && at < size_of(like); at += kRegisterBytes) {
    with_integer(is_on_bits(op) ? DType::UInt64 : like.type,
                 [&]<class T>(T) { done = compute_integers<T>(op, out + at, a + at, b + at); });
  }
  if (!done) refuse_type(api_of(op), like);
}

}  // namespace hostcore::registers

namespace hostcore {

using namespace registers;

void detail::compute(RegisterOp op, const RegisterRef& dst, const RegisterRef& a,
                     const RegisterRef& b, const ByteMask& mask, LaneRules rules) {
  const char* api = api_of(op);
  const Core& core = begin_instruction(api, dst, cost_of(op));
  require_alike(api, dst, a);
  if (op == RegisterOp::ShiftLeft || op == RegisterOp::ShiftRight) {
    require_same_lanes(api, dst, b);
  } else {
    require_alike(api, dst, b);
  }
  ByteMask undefined = a.header->undefined | b.header->undefined;
  if (reads_dst(op)) undefined = undefined | dst.header->undefined;
  const simd::LaneLoop* loop = whole_loop(core, op, lane_op_of(op, false), dst.type);
  write_lanes(dst, mask, rules.merges, undefined, [&](Bytes out) {
    if (loop != nullptr) return loop->run(out, data_of(a), data_of(b), count_of(dst), 0, false);
    compute_lanes(core, op, dst, out, data_of(a), data_of(b), rules);
  });
}

void detail::compute(RegisterOp op, const RegisterRef& dst, const RegisterRef& a, RegisterScalar b,
                     const ByteMask& mask, LaneRules rules) {
  const char* api = api_of(op);
  const Core& core = begin_instruction(api, dst, cost_of(op));
  require_alike(api, dst, a);
  const std::uint64_t bits = bits_for(dst, b);
  ByteMask undefined = a.header->undefined;
  if (reads_dst(op)) undefined = undefined | dst.header->undefined;
  const simd::LaneLoop* loop = whole_loop(core, op, lane_op_of(op, true), dst.type);
  write_lanes(dst, mask, rules.merges, undefined, [&](Bytes out) {
    if (loop != nullptr) return loop->run(out, data_of(a), data_of(a), count_of(dst), bits, false);
    alignas(32) std::uint8_t repeated[kPairBytes];
    fill_with(dst, repeated, bits);
    compute_lanes(core, op, dst, out, data_of(a), repeated, rules);
  });
}

void detail::exp_of_difference(const RegisterRef& dst, const RegisterRef& a, const RegisterRef& b,
                               bool odd, const ByteMask& mask, LaneRules rules) {
  const Core& core = begin_instruction("ExpSub", dst, Cost::Exp);
  require_alike("ExpSub", a, b);
  if (dst.type != DType::Float32) refuse_type("ExpSub", dst);
  if (a.type != DType::Float32 && a.type != DType::Float16) refuse_type("ExpSub", a);
  constexpr std::uint32_t kLanes = kRegisterBytes / sizeof(float);
  float difference[kLanes];
  ByteMask undefined = a.header->undefined | b.header->undefined;
  if (a.type == DType::Float32) {
    for (std::uint32_t i = 0; i < kLanes; ++i)
      difference[i] = lanes_of<float>(a)[i] - lanes_of<float>(b)[i];
  } else {
    for (std::uint32_t i = 0, from = odd ? 1 : 0; i < kLanes; ++i, from += 2) {
      difference[i] = float{lanes_of<Half>(a)[from]} - float{lanes_of<Half>(b)[from]};
      set_bits(undefined, 4 * i, 4, bit_of(undefined, 2 * from));
    }
  }
  const auto* bytes = reinterpret_cast<ConstBytes>(difference);
  write_lanes(dst, mask, rules.merges, undefined, [&](Bytes out) {
    FloatLanes(core, dst).compute(RegisterOp::Exp, out, bytes, bytes, rules);
  });
}

}  // namespace hostcore
