#include <random>

#include "runtime/ops/arithmetic/lane_model.h"
#include "support/kernel_test.h"

namespace hostcore::testing {
namespace {

using enum LaneOp;
using detail::LaneKey;
constexpr DType kF16 = DType::Float16, kF32 = DType::Float32, kBf16 = DType::BFloat16,
                kS4 = DType::Int4, kS8 = DType::Int8, kU8 = DType::UInt8, kS16 = DType::Int16,
                kU16 = DType::UInt16, kS32 = DType::Int32, kU32 = DType::UInt32,
                kS64 = DType::Int64;

struct In {
  Real a, b, scalar, dst;
  DType type;
};
#define MODEL(...)                                       \
  [](const In& in) -> Real {                             \
    [[maybe_unused]] const auto [a, b, s, d, type] = in; \
    return __VA_ARGS__;                                  \
  }

struct Case {
  LaneKey key;
  Real (*model)(const In&);
  double ulps = 0;   // 0: the model, rounded, bit for bit
  double slack = 0;  // absolute error that is allowed too
};

Real relu(Real x) { return x <= 0 ? 0 : x; }
Real wrapped(DType type, Real x) { return is_float(type) ? x : wrap(type, x); }
Real larger(Real a, Real b) {
  return std::isnan(a) || a > b || (a == b && std::signbit(b)) ? a : b;
}
// Below y = -88.38 the denominator overflows.
Real gate(Real x, Real y) {
  return y < -88.3763 ? x * 0 : x / (1 + std::exp(-static_cast<double>(y)));
}
Real gelu(Real x) { return gate(x, 1.595769122 * (x + 0.044715 * x * x * x)); }
std::int64_t whole(Real x) { return static_cast<std::int64_t>(x); }
Real fused(const In& in, Real a, Real b, Real c) {
  return in.type == kF32
             ? std::fmaf(a, b, c)
             : std::fma(static_cast<double>(a), static_cast<double>(b), static_cast<double>(c));
}
Real reciprocal(Real x) {
  if (x == 0 || !std::isfinite(x)) return 1 / x;
  int e = 0;
  const Real middle = (std::floor(512 * std::frexp(std::abs(x), &e)) + 0.5L) / 512;
  return std::copysign(std::ldexp(std::round(256 / middle) / 256, -e), x);
}
Real rsqrt(Real x) {
  if (x <= 0 || !std::isfinite(x)) return 1 / std::sqrt(x);
  int e = 0;
  Real m = std::frexp(x, &e);
  if (e % 2 != 0) m /= 2, ++e;
  const Real n = m < 0.5 ? 512 : 256;
  return std::ldexp(std::round(256 / std::sqrt((std::floor(n * m) + 0.5L) / n)) / 256, -e / 2);
}
Real power(DType type, Real a, Real b) {
  if (is_float(type)) return std::pow(static_cast<double>(a), static_cast<double>(b));
  if (b < 0) return std::abs(a) != 1 ? 0 : whole(b) % 2 == 0 ? 1 : a;
  if (b == 0) return 1;
  const auto halved = whole(b) / 2;
  const Real root = power(type, a, halved);
  return wrap(type, wrap(type, root * root) * (whole(b) % 2 == 0 ? 1 : a));
}
Real shift_left(const In& in) {
  const auto bits = static_cast<std::uint64_t>(whole(in.a));
  return value_of(in.type, bits << whole(in.scalar));
}

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  using Types = std::vector<DType>;
  const auto add = [&](LaneOp op, const Types& types, Real (*model)(const In&), double ulps = 0,
                       double slack = 0) {
    for (const DType type : types) cases.push_back({{op, type, type}, model, ulps, slack});
  };
  const Types floats{kF16, kF32}, numbers{kF16, kF32, kS16, kS32}, shorts{kS16, kU16},
      integers{kS16, kU16, kS32, kU32};
  add(Add, numbers, MODEL(wrapped(type, a + b)));
  add(Sub, numbers, MODEL(wrapped(type, a - b)));
  add(Mul, numbers, MODEL(wrapped(type, a * b)));
  add(Div, floats, MODEL(a / b));
  add(Max, numbers, MODEL(larger(a, b)));
  add(Min, numbers, MODEL(-larger(-a, -b)));
  add(And, shorts, MODEL(whole(a) & whole(b)));
  add(Or, shorts, MODEL(whole(a) | whole(b)));
  add(Xor, shorts, MODEL(whole(a) ^ whole(b)));
  add(Not, shorts, MODEL(wrap(type, ~whole(a))));
  add(AddRelu, {kF16, kF32, kS16}, MODEL(relu(wrapped(type, a + b))));
  add(SubRelu, {kF16, kF32, kS16}, MODEL(relu(wrapped(type, a - b))));
  add(Adds, numbers, MODEL(wrapped(type, a + s)));
  add(Muls, numbers, MODEL(wrapped(type, a * s)));
  add(Maxs, numbers, MODEL(larger(a, s)));
  add(Mins, numbers, MODEL(-larger(-a, -s)));
  add(LeakyRelu, floats, MODEL(a < 0 ? a * s : a));
  add(ShiftLeft, integers, shift_left);
  add(ShiftRight, integers, MODEL(whole(a) >> whole(s)));
  add(ShiftRightRounded, {kS16, kS32}, MODEL(std::floor(a / std::exp2(s) + 0.5L)));
  add(Abs, {kF16, kF32}, MODEL(wrapped(type, std::abs(a))));
  add(Relu, {kF16, kF32, kS32}, MODEL(relu(a)));
  add(Sqrt, floats, MODEL(std::sqrt(a)));
  add(Reciprocal, floats, MODEL(reciprocal(a)));
  add(Rsqrt, floats, MODEL(rsqrt(a)));
  add(MulAddDst, floats, MODEL(fused(in, a, b, d)));
  add(FusedMulAdd, floats, MODEL(fused(in, a, d, b)));
  add(FusedMulAddRelu, floats, MODEL(relu(fused(in, a, d, b))));
  add(Axpy, floats, MODEL(fused(in, a, s, d)));
  add(AxpyInTwoSteps, floats, MODEL(fit(type, a * s) + d));
  add(Duplicate, {kF16, kBf16, kF32, kU16, kS32}, MODEL(s));
  add(Copy, {kF16, kBf16, kF32, kS16, kU32}, MODEL(a));
  cases.push_back({{MulAddDst, kF32, kF16}, MODEL(a * b + d)});
  cases.push_back({{Axpy, kF32, kF16}, MODEL(a * s + d)});
  for (const DType to : {kS8, kU8}) cases.push_back({{MulCast, to, kF16}, MODEL(a * b)});
  for (const auto& [to, from] : {std::pair{kS8, kF16}, {kS8, kS16}, {kF16, kF32}}) {
    cases.push_back({{AddReluCast, to, from}, MODEL(relu(fit(kF32, a + b)))});
    cases.push_back({{SubReluCast, to, from}, MODEL(relu(fit(kF32, a - b)))});
  }

#define LIBM(name) MODEL(std::name(static_cast<double>(a)))
  add(Exp, floats, LIBM(exp), 1);
  add(Ln, floats, LIBM(log), 1);
  add(Floor, floats, LIBM(floor));
  add(Round, floats, LIBM(rint));
  add(Trunc, floats, LIBM(trunc));
  add(Frac, floats, MODEL(a - std::trunc(a)));
  add(Sign, floats, MODEL((a > 0) - (a < 0)));
  add(Fmod, floats, MODEL(std::fmod(a, b)));
  add(Sin, floats, LIBM(sin), 2);
  add(Cos, floats, LIBM(cos), 2);
  add(Tan, floats, LIBM(tan), 4);
  add(Asin, floats, LIBM(asin), 4);
  add(Acos, floats, LIBM(acos), 4);
  add(Atan, floats, LIBM(atan), 4);
  add(Sinh, floats, LIBM(sinh), 4);
  add(Cosh, floats, LIBM(cosh), 4);
  add(Tanh, floats, LIBM(tanh), 4);
  add(Asinh, floats, LIBM(asinh), 4);
  add(Acosh, floats, LIBM(acosh), 4);
  add(Atanh, floats, LIBM(atanh), 4);
  add(Erf, floats, LIBM(erf), 8);
  add(Erfc, floats, LIBM(erfc), 8);
  add(Log2, floats, LIBM(log2), 3);
  add(Log10, floats, LIBM(log10), 3);
  add(Sigmoid, floats, MODEL(gate(1, a)), 4, 1e-38);
  add(Silu, floats, MODEL(gate(a, a)), 4, 1e-36);
  add(Swish, floats, MODEL(gate(a, fit(kF32, a * s))), 4, 1e-30);
  add(Gelu, floats, MODEL(gelu(a)), 4, 2e-8);
  add(FasterGelu, floats, MODEL(gate(a, 1.702 * a)), 4, 2e-8);
  add(ReGlu, floats, MODEL(a * relu(b)));
  add(Power, {kF16, kF32, kS32}, MODEL(power(type, a, b)), 1);
  add(PowerToScalar, {kF16, kF32, kS32}, MODEL(power(type, a, s)), 1);
  add(PowerOfScalar, {kF16, kF32, kS32}, MODEL(power(type, s, a)), 1);

  const struct {
    DType from, to;
    const char* modes;
  } casts[] = {{kF32, kF16, "0123456"}, {kF32, kBf16, "12345"}, {kF32, kF32, "12345"},
               {kF32, kS64, "12345"},   {kF32, kS32, "12345"},  {kF32, kS16, "12345"},
               {kF16, kF32, "0"},       {kF16, kS32, "12345"},  {kF16, kS16, "12345"},
               {kF16, kS8, "012345"},   {kF16, kU8, "012345"},  {kF16, kS4, "012345"},
               {kBf16, kF32, "0"},      {kBf16, kS32, "12345"}, {kS4, kF16, "0"},
               {kS8, kF16, "0"},        {kU8, kF16, "0"},       {kS16, kF16, "012345"},
               {kS16, kF32, "0"},       {kS32, kF32, "012345"}, {kS32, kS64, "0"},
               {kS32, kS16, "0"},       {kS64, kF32, "12345"},  {kS64, kS32, "0"}};
  for (const auto& cast : casts) {
    for (const char* mode = cast.modes; *mode != '\0'; ++mode)
      cases.push_back({{static_cast<LaneOp>(*mode - '0'), cast.to, cast.from}, MODEL(a)});
  }
  return cases;
}

constexpr std::uint32_t kBytes = 16384;

// A third each of arbitrary bits, of moderate values rich in ties, and of edge cases.
std::uint64_t random_element(DType type, std::mt19937_64& random) {
  constexpr float kEdges[] = {0.0F,
                              INFINITY,
                              NAN,
                              1,
                              0.5F,
                              2,
                              2.5F,
                              65504,
                              65520,
                              0x1p31F,
                              0x1p63F,
                              0x1p-149F,
                              0x1p-24F,
                              88.7F,
                              0x1.fffffep127F,
                              0x1.fffffep-2F};
  const std::uint64_t kind = random() % 3;
  if (!is_float(type))
    return static_cast<std::int64_t>(random()) >> (kind == 0 ? 0 : random() % 64);
  if (kind == 0) return random();
  float value = kind == 1 ? std::ldexp(static_cast<float>(random() % (2 << random() % 24)),
                                       -static_cast<int>(random() % 24))
                          : kEdges[random() % std::size(kEdges)];
  if (random() % 2 == 0) value = -value;
  return type == kF16    ? Half(value).bits()
         : type == kBf16 ? BFloat16(value).bits()
                         : detail::scalar_bits(value);
}

Bytes random_tensor(DType type, std::mt19937_64& random) {
  Bytes bytes(kBytes);
  for (std::size_t at = 0; at < kBytes; at += bytes_of(type)) {
    const std::uint64_t bits = random_element(type == kS4 ? kS8 : type, random);
    std::memcpy(&bytes[at], &bits, bytes_of(type));
  }
  return bytes;
}

// Runs the case on every instruction set, and checks every bit of dst. Returns false on a mismatch.
bool check(const Case& test, const Bytes& src0, const Bytes& src1, const Bytes& old,
           std::uint64_t scalar, std::uint32_t count, const detail::Repeats* repeats) {
  const LaneOp op = test.key.op();
  const DType to = test.key.dst(), from = test.key.src();
  const std::string name = "op " + std::to_string(static_cast<int>(op)) + " from " + name_of(from) +
                           " to " + name_of(to);
  Bytes first;
  for (const Isa isa : available_isas()) {
    Bytes got(kBytes);
    EXPECT_TRUE(succeeded(run_kernel(
        [&] {
          AscendC::TPipe pipe;
          AscendC::LocalTensor<std::uint8_t> t[3];
          for (int i = 0; i < 3; ++i) {
            t[i] = make_local<std::uint8_t>(pipe, kBytes);
            std::memcpy(t[i].GetPhyAddr(), (i == 0 ? old : i == 1 ? src0 : src1).data(), kBytes);
          }
          detail::issue(detail::Lanewise{{&detail::lanewise_unit, detail::Site::here()},
                                         t[0].place(),
                                         t[1].place(),
                                         t[2].place(),
                                         test.key,
                                         count,
                                         scalar,
                                         repeats});
          std::memcpy(got.data(), t[0].GetPhyAddr(), kBytes);
        },
        {.isa = isa})))
        << name;
    if (first.empty()) first = got;
    EXPECT_TRUE(got == first) << name << " differs on " << name_of(isa);
  }

  const std::uint32_t lanes = 2048 / std::max(bits_of(to), bits_of(from));
  Bytes untouched = first;
  for (std::uint32_t i = 0; i < (repeats != nullptr ? repeats->times * lanes : count); ++i) {
    const std::uint32_t lane = i % lanes;
    if (repeats != nullptr && (repeats->mask.words[lane / 64] >> lane % 64 & 1) == 0) continue;
    const auto bit_of = [&](DType type, detail::Strides detail::Repeats::*member) {
      const std::uint32_t bit = lane * bits_of(type);
      if (repeats == nullptr) return i * bits_of(type);
      return (i / lanes * (repeats->*member).repeat + bit / 256 * (repeats->*member).block) * 256 +
             bit % 256;
    };
    const auto at = [](const Bytes& bytes, DType type, std::uint32_t bit) {
      return value_of(type, get_bits(bytes.data(), bit, bits_of(type)));
    };
    const std::uint32_t bit = bit_of(to, &detail::Repeats::dst);
    const In in{at(src0, from, bit_of(from, &detail::Repeats::src0)),
                at(src1, from, bit_of(from, &detail::Repeats::src1)), value_of(from, scalar),
                at(old, to, bit), to};
    const Real exact = op <= CastOdd && to == from ? round_whole(in.a, op) : test.model(in);
    const Real want = fit(to, exact, op <= CastOdd ? op : CastRint);
    const Real got = at(first, to, bit);
    const bool same =
        std::isnan(want) ? std::isnan(got) : got == want && std::signbit(got) == std::signbit(want);
    const double ulps = to == kF16 ? std::min(test.ulps, 0.51) : test.ulps;
    if (!same && !(is_float(to) && std::isfinite(exact) &&
                   std::abs(got - exact) < ulps * ulp_of(to, exact) + test.slack)) {
      ADD_FAILURE() << std::setprecision(12) << name << ", lane " << i << ": " << in.a << ", "
                    << in.b << ", scalar " << in.scalar << ", dst " << in.dst << " gave " << got
                    << ", not " << want;
      return false;
    }
    if (to == kS4) {
      untouched[bit / 8] ^= (untouched[bit / 8] ^ old[bit / 8]) & 15 << bit % 8;
    } else {
      std::memcpy(&untouched[bit / 8], &old[bit / 8], bytes_of(to));
    }
  }
  EXPECT_TRUE(untouched == old) << name << " wrote outside its lanes";
  return true;
}

void check_random(int rounds) {
  std::mt19937_64 random(3);
  for (int round = 0; round < rounds; ++round) {
    std::vector<Bytes> pool;
    for (int i = 0; i < 3 * 12; ++i)
      pool.push_back(random_tensor(static_cast<DType>(i / 3), random));
    for (const Case& test : all_cases()) {
      const DType from = test.key.src();
      const Bytes* src = &pool[3 * static_cast<int>(from)];
      const Bytes& old = pool[3 * static_cast<int>(test.key.dst()) + 2];
      const auto scalar = [&] {
        if (test.key.op() >= ShiftLeft && test.key.op() <= ShiftRightRounded)
          return random() % (bits_of(from) + 1);
        return random_element(from, random) << (64 - bits_of(from)) >> (64 - bits_of(from));
      };
      if (!check(test, src[0], src[1], old, scalar(), 1500 + random() % 500, nullptr)) continue;
      const auto strides = [&](std::uint32_t least) {
        const auto block = static_cast<std::uint32_t>(least + random() % 3);
        return detail::Strides{block, static_cast<std::uint32_t>(least * 8 * block + random() % 9)};
      };
      const std::uint64_t mask[] = {random(), random()};
      const detail::Repeats repeats{mask, 5, strides(1), strides(0), strides(0)};
      check(test, src[0], src[1], old, scalar(), 0, &repeats);
    }
  }
}

// Checks one unary case on the inputs 0, step, 2 step, ...
void sweep(const Case& test, std::uint64_t step) {
  const std::size_t size = bytes_of(test.key.src());
  const std::uint32_t count = kBytes / std::max(size, bytes_of(test.key.dst()));
  Bytes src(kBytes);
  for (std::uint64_t bits = 0; bits >> 8 * size == 0;) {
    for (std::size_t i = 0; i < count; ++i, bits += step) std::memcpy(&src[i * size], &bits, size);
    if (!check(test, src, src, src, 0x3C00, count, nullptr)) return;
  }
}

TEST(LaneTable, EveryRowMatchesItsModelUnderRandomMasksAndStridesOnEveryIsa) { check_random(1); }
TEST(SlowLaneTable, EveryRowMatchesItsModelOnManyMoreInputs) { check_random(8); }

TEST(SlowLaneTable, HalfFunctionsMatchTheirModelsOnAllInputs) {
  for (const Case& test : all_cases()) {
    if (test.key.src() == kF16) sweep(test, 1);
  }
}

TEST(SlowLaneTable, FloatFunctionsKeepTheirBoundsOverTheWholeRange) {
  for (const Case& test : all_cases()) {
    const LaneOp op = test.key.op();
    if (test.key.src() == kF32 && test.ulps != 0 && op < Power)
      sweep(test, op == Exp || op == Ln ? 2003 : 30011);
  }
}

}  // namespace
}  // namespace hostcore::testing
