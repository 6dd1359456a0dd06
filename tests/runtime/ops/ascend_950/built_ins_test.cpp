#include <bit>
#include <cmath>

#include "on_950.h"

// The compiler's built-ins on registers, and the small calls of SIMT functions, against scalar
// maths.
namespace hostcore::testing {
namespace {

using namespace AscendC;
using Reg::RegTensor;

float x_at(uint32_t i) { return (float(i * 7 % 23) - 11) / 4; }
float y_at(uint32_t i) { return float(i % 5) + 0.5F; }

// `call` leaves its result in d, which starts as 3 in every lane.
#define EXPECT_FLOATS(call, expression)                                                           \
  vbr(d, 3), call;                                                                                \
  EXPECT_LANES(d, ([](float x [[maybe_unused]], float y [[maybe_unused]]) { return expression; }( \
                       x_at(i), y_at(i))))

KERNEL_TEST(RegisterBuiltIns, ComputeWithFloats) {
  const RegTensor<float> a = register_of<float>(x_at), b = register_of<float>(y_at);
  RegTensor<float> d;
  vector_bool m = pset_b32(PAT_ALL), picks;
  EXPECT_FLOATS(vabs(d, a, m), std::abs(x));
  EXPECT_FLOATS(vneg(d, a, m), -x);
  EXPECT_FLOATS(vrelu(d, a, m), std::max(x, 0.0F));
  EXPECT_FLOATS(vsqrt(d, b, m), std::sqrt(y));
  EXPECT_FLOATS(vabsdif(d, a, b, m), std::abs(x - y));
  EXPECT_FLOATS(vadd(d, a, b, m), x + y);
  EXPECT_FLOATS(vsub(d, a, b, m), x - y);
  EXPECT_FLOATS(vmul(d, a, b, m), x * y);
  EXPECT_FLOATS(vdiv(d, a, b, m), x / y);
  EXPECT_FLOATS(vmax(d, a, b, m), std::max(x, y));
  EXPECT_FLOATS(vmin(d, a, b, m), std::min(x, y));
  EXPECT_FLOATS(vmula(d, a, b, m), 3 + x * y);
  EXPECT_FLOATS(vmadd(d, a, b, m), 3 * x + y);
  EXPECT_FLOATS(vprelu(d, a, b, m), x < 0 ? x * y : x);
  EXPECT_FLOATS(vadds(d, a, 2, m), x + 2);
  EXPECT_FLOATS(vmuls(d, a, 2, m), x * 2);
  EXPECT_FLOATS(vmaxs(d, a, 1, m), std::max(x, 1.0F));
  EXPECT_FLOATS(vmins(d, a, 1, m), std::min(x, 1.0F));
  EXPECT_FLOATS(vaxpy(d, a, 2, m), 3 + 2 * x);
  EXPECT_FLOATS(vlrelu(d, a, 2, m), x < 0 ? 2 * x : x);
  EXPECT_FLOATS(vmov(d, a), x);
  EXPECT_FLOATS(vtrc(d, a, ROUND_F, m), std::floor(x));
  EXPECT_FLOATS(vtrc(d, a, ROUND_C, m), std::ceil(x));
  EXPECT_FLOATS(vtrc(d, a, ROUND_A, m), std::round(x));
  EXPECT_FLOATS(vtrc(d, a, ROUND_R, m), std::rint(x));
  EXPECT_FLOATS(vtrc(d, a, ROUND_Z, m), std::trunc(x));
  EXPECT_FLOATS(vdup(d, b, m, POS_HIGHEST, MODE_ZEROING), y_at(63));
  EXPECT_FLOATS(vexpdif(d, a, b, pset_b32(PAT_ALLF), PART_EVEN, MODE_MERGING), 3);
  EXPECT_FLOATS(vadd(d, a, b, pset_b32(PAT_ALLF), MODE_ZEROING), 0);
#define EXPECT_RELATION(name, sign)                                                     \
  EXPECT_FLOATS((vcmp_##name(picks, a, b, m), vsel(d, b, d, picks)), x sign y ? y : 3); \
  EXPECT_FLOATS((vcmps_##name(picks, a, 1, m), vsel(d, b, d, picks)), x sign 1 ? y : 3)
  EXPECT_RELATION(lt, <);
  EXPECT_RELATION(le, <=);
  EXPECT_RELATION(gt, >);
  EXPECT_RELATION(ge, >=);
  EXPECT_RELATION(eq, ==);
  EXPECT_RELATION(ne, !=);
  vexp(d, a, m);
  EXPECT_FLOAT_EQ(lanes_in(d)[5], std::exp(x_at(5)));
  vln(d, b, m);
  EXPECT_FLOAT_EQ(lanes_in(d)[3], std::log(y_at(3)));
}

KERNEL_TEST(RegisterBuiltIns, ComputeWithIntegersAndAcrossLanes) {
  RegTensor<int32_t> a, b, d, e;
  vector_bool m = pge_b32(PAT_ALL), some;
  vci(a, -9);
  vci(b, 0, DEC_ORDER);
  EXPECT_LANES(b, 63 - i);
#define EXPECT_INTEGERS(call, expression)                                                      \
  call;                                                                                        \
  EXPECT_LANES(d, ([&](int x [[maybe_unused]], int y [[maybe_unused]]) { return expression; }( \
                       i - 9, 63 - i)))
  EXPECT_INTEGERS(vnot(d, a, m), ~x);
  EXPECT_INTEGERS(vand(d, a, b, m), x & y);
  EXPECT_INTEGERS(vor(d, a, b, m), x | y);
  EXPECT_INTEGERS(vxor(d, a, b, m), x ^ y);
  EXPECT_INTEGERS(vshls(d, a, 3, m), x * 8);
  EXPECT_INTEGERS(vshrs(d, a, 1, m), x >> 1);
  EXPECT_INTEGERS((vbr(e, 2), vshl(d, a, e, m)), x * 4);
  EXPECT_INTEGERS(vshr(d, a, e, m), x >> 2);
  EXPECT_INTEGERS(vselr(d, a, b), y - 9);
  EXPECT_INTEGERS(vcadd(d, b, m), i == 0 ? 63 * 32 : 0);
  EXPECT_INTEGERS(vcmax(d, a, m), i == 0 ? 54 : i == 1 ? 63 : 0);
  EXPECT_INTEGERS(vcmin(d, a, m), i == 0 ? -9 : 0);
  EXPECT_INTEGERS(vcgadd(d, a, m), i < 8 ? 64 * int(i) - 44 : 0);
  EXPECT_INTEGERS(vcgmax(d, a, m), i < 8 ? 8 * int(i) - 2 : 0);
  EXPECT_INTEGERS(vcgmin(d, a, m), i < 8 ? 8 * int(i) - 9 : 0);
  EXPECT_INTEGERS(vcpadd(d, a, m), i < 32 ? 4 * int(i) - 17 : 0);
  EXPECT_INTEGERS(vintlv(d, e, a, b), i % 2 == 0 ? int(i / 2) - 9 : 63 - int(i / 2));
  EXPECT_INTEGERS(vdintlv(e, d, d, e), y);
  const vector_bool thirds = pset_b32(PAT_M3), quarter = pset_b32(PAT_Q);
  EXPECT_INTEGERS((pand(some, thirds, quarter, m), vdup(d, 1, some)), i % 3 == 0 && i < 16);
  EXPECT_INTEGERS((por(some, thirds, quarter, m), vdup(d, 1, some)), i % 3 == 0 || i < 16);
  EXPECT_INTEGERS((pxor(some, thirds, quarter, m), vdup(d, 1, some)), (i % 3 == 0) != (i < 16));
  EXPECT_INTEGERS((psel(some, thirds, m, quarter), vdup(d, 1, some)), i % 3 == 0 || i >= 16);
  EXPECT_INTEGERS((pnot(some, thirds, m), vdup(d, 1, some)), i % 3 != 0);
}

KERNEL_TEST(RegisterBuiltIns, LoadAndStore) {
  TPipe pipe;
  const auto x = tensor_of<int32_t>(pipe, 256, [](int i) { return i; });
  const auto y = tensor_of<int32_t>(pipe, 256, [](int) { return -1; });
  int32_t *in = x.GetPhyAddr(), *out = y.GetPhyAddr();
  RegTensor<int32_t> a, b;
  vector_align carry;
  const vector_bool m = pset_b32(PAT_ALL);
  vlds(a, b, in, 8, DINTLV_B32);
  vsts(b, a, out, 16, INTLV_B32, m);
  EXPECT_TENSOR(y[16], 128, int(8 + (i ^ 1)));
  vsldb(a, in, 2 << 16, m);
  vsstb(a, out, 3 << 16, m);
  EXPECT_TENSOR(y[48], 8, int(32 + i));
  vgather2(b, in + 1, a, m);
  vscatter(b, out, a, m);
  EXPECT_TENSOR(y[112], 8, int(113 + i));
  in += 3, out += 5;
  vldas(carry, in);
  vldus(a, carry, in, 64, POST_UPDATE);
  vldus(b, carry, in);
  vstus(carry, 10, b, out, POST_UPDATE);
  vstas(carry, out, 0, POST_UPDATE);
  EXPECT_TENSOR(y[5], 10, int(67 + i));
  sprclr(SPR_AR);
  vsqz(b, a, pset_b32(PAT_M4), MODE_STORED);
  vstur(carry, b, out, POST_UPDATE);
  vstar(carry, out);
  EXPECT_TENSOR(y[15], 16, int(3 + 4 * i));
  Reg::LoadAlign<int32_t, Reg::LoadDist::DIST_BRC_B32, RegTensor<int32_t>>(a, in);
  EXPECT_LANES(a, 67);
}

TEST(SimtBuiltIns, OnIntegersFollowTheirDefinitions) {
  __extension__ using Wide = __int128;
  std::mt19937_64 random(1);
  for (int round = 0; round < 500; ++round) {
    const uint64_t p = random() >> round % 65 % 64, q = random();
    const auto a = static_cast<uint32_t>(round == 0 ? 0 : p), b = static_cast<uint32_t>(q);
    const int64_t x = int32_t(a), y = int32_t(b);
    EXPECT_EQ(__popc(a) + __popcll(p), std::popcount(a) + std::popcount(p));
    EXPECT_EQ(__clz(a) + 100 * __clzll(p), std::countl_zero(a) + 100 * std::countl_zero(p));
    EXPECT_EQ(__ffs(a), (std::countr_zero(a) + 1) % 33);
    EXPECT_EQ(__ffsll(p), (std::countr_zero(p) + 1) % 65);
    EXPECT_EQ(__brev(a) >> round % 32 & 1, a >> (31 - round % 32) & 1);
    EXPECT_EQ(__brevll(q) >> round % 64 & 1, q >> (63 - round % 64) & 1);
    EXPECT_EQ(__mulhi(a, b), x * y >> 32);
    EXPECT_EQ(__umulhi(a, b), uint64_t{a} * b >> 32);
    EXPECT_EQ(__mul64hi(p, q), int64_t(Wide{int64_t(p)} * int64_t(q) >> 64));
    EXPECT_EQ(__umul64hi(p / 2, q), uint64_t(Wide{p / 2} * q >> 64));
    EXPECT_EQ(__mul24(x % 30000, y % 30000), x % 30000 * (y % 30000));
    EXPECT_EQ(__umul24(a, b), a % (1 << 24) * (b % (1 << 24)));
    EXPECT_EQ(__sad(a, b, 5), uint32_t(std::max(x, y) - std::min(x, y) + 5));
    EXPECT_EQ(__usad(a, b, 5), std::max(a, b) - std::min(a, b) + 5);
    EXPECT_EQ(__hadd(int32_t(a), int32_t(b)), std::floor((x + y) / 2.0));
    EXPECT_EQ(__rhadd(a, b), std::ceil((x + y) / 2.0));
    EXPECT_EQ(__uhadd(a, b), std::floor(a / 2.0 + b / 2.0));
    EXPECT_EQ(__urhadd(a, b), std::ceil(a / 2.0 + b / 2.0));
    EXPECT_EQ(__byte_perm(a, b, 0x4567), __builtin_bswap32(b));
    EXPECT_EQ(umax(a, b) - umin(a, b), __usad(a, b, 0));
    EXPECT_EQ(llmax(x, y) - llmin(x, y), std::abs(x - y));
    uint64_t magic, shift;
    GetUintDivMagicAndShift(magic, shift, p / 2 + 1);
    EXPECT_EQ(Simt::UintDiv(q / 2, magic, shift), q / 2 / (p / 2 + 1));
  }
}

TEST(SimtBuiltIns, ConvertWithTheRoundingOfTheirSuffix) {
  for (float x = -6; x < 6; x += 0.25F) {
    EXPECT_EQ(__float2int_rn(x), std::rint(x));
    EXPECT_EQ(__half2ll_rz(x), std::trunc(x));
    EXPECT_EQ(__bfloat162int_rd(x), std::floor(x));
    EXPECT_EQ(__float2float_ru(x), std::ceil(x));
    EXPECT_EQ(__float2uint_rna(x), std::max(0.0F, std::round(x)));
  }
  EXPECT_EQ(__float2int_rz(1e20F), INT32_MAX);
  EXPECT_EQ(__int2half_rn(2049), 2048.0F);
  EXPECT_EQ(__uint2half_rna(2049), 2050.0F);
  EXPECT_EQ(__float2half_ro(2048.5F), 2050.0F);
  EXPECT_EQ(__ll2bfloat16_rd(-257), -258.0F);
  EXPECT_EQ(__half2bfloat16_ru(257), 258.0F);
  EXPECT_EQ(__ull2float_rz(UINT64_MAX), 0x1.FFFFFEp63F);
  EXPECT_EQ(__float_as_uint(-2), 0xC0000000);
  EXPECT_EQ(__half_as_ushort(1), 0x3C00);
  EXPECT_EQ(__ushort_as_bfloat16(0x4040), 3.0F);
}

TEST(SimtBuiltIns, OnFloatsAreTheFunctionsOfTheirNames) {
  using namespace Simt;
  const double x = 0.375;
  const float f = 0.375F;
  const half h = x;
#define EXPECT_CLOSE(call, expected) EXPECT_NEAR(call, expected, sizeof(call) == 2 ? 2e-3 : 1e-6)
#define EXPECT_C(Name, name) EXPECT_CLOSE(Simt::Name(f), name(x))
#define EXPECT_ALL(Name, name)       \
  EXPECT_C(Name, name);              \
  EXPECT_CLOSE(h##name(h), name(x)); \
  EXPECT_CLOSE(h2##name(make_half2(1, h)).y, name(x))
  const auto rsqrt = [](double of) { return 1 / std::sqrt(of); };
  // clang-format off
  EXPECT_ALL(Exp, exp); EXPECT_ALL(Exp2, exp2); EXPECT_ALL(Exp10, exp10); EXPECT_ALL(Log, log);
  EXPECT_ALL(Log2, log2); EXPECT_ALL(Log10, log10); EXPECT_ALL(Sqrt, sqrt); EXPECT_ALL(Sin, sin);
  EXPECT_ALL(Rsqrt, rsqrt); EXPECT_ALL(Cos, cos); EXPECT_ALL(Tanh, tanh); EXPECT_ALL(Ceil, ceil);
  EXPECT_ALL(Floor, floor); EXPECT_ALL(Rint, rint); EXPECT_ALL(Trunc, trunc);
  EXPECT_C(Expm1, expm1); EXPECT_C(Log1p, log1p); EXPECT_C(Tan, tan); EXPECT_C(Asin, asin);
  EXPECT_C(Acos, acos); EXPECT_C(Atan, atan); EXPECT_C(Sinh, sinh); EXPECT_C(Cosh, cosh);
  EXPECT_C(Erf, erf); EXPECT_C(Erfc, erfc); EXPECT_C(Asinh, asinh); EXPECT_C(Atanh, atanh);
  EXPECT_C(Cbrt, cbrt); EXPECT_C(Logb, logb); EXPECT_C(Lgamma, lgamma); EXPECT_C(Tgamma, tgamma);
  // clang-format on
  EXPECT_CLOSE(__expf(f) + __powf(f, 2), std::exp(x) + x * x);
  EXPECT_CLOSE(normcdfinvf(0.84134475F), 1);
  EXPECT_CLOSE(norm3df(2, 3, 6) + norm4df(1, 1, 1, 1) + rnorm3df(0, 0, 4), 9.25);
  EXPECT_CLOSE(Rcbrt(8.0F) + Rhypot(3.0F, 4.0F), 0.7);
  EXPECT_CLOSE(Mod(-7.0F, 4.0F) + 10 * Remainder(7.0F, 4.0F), -13);
  EXPECT_CLOSE(__hfma(h, half(4), half(-1)) + hrcp(half(4)), 0.75);
  EXPECT_CLOSE(__hsubx2(make_half2(1, 2), make_half2(h, 7)).y, -5);
  EXPECT_CLOSE(__hmax(h, half(NAN)) + __habs(__hneg(h)), 2 * x);
  EXPECT_TRUE(__hlt(h, half(1)) && __hge(h, h) && !__hne(h, half(NAN)) && __hisnan(half(NAN)));
  EXPECT_EQ(__saturatef(NAN) + __saturatef(7), 1);
  // The product is a tie between two halves, and a sum in float would lose what breaks it.
  EXPECT_EQ(Simt::Fma(half(3), half(683), half(0x1p-20)), 2050.0F);
}

void use_older_names(int32_t* out) {
  const int32_t lane = laneid();
  atomicMax(out, __shfl_xor(lane, 1) + __reduce_min(lane + 100));
  atomicAdd(out + 1, __popc(__ballot(lane % 2) & lanemask_gt()));
  atomicCAS(out + 2, lane, lane + 1);
  asc_syncwarp();
  atomicXor(out + 3, lanemask_le() ^ lanemask_ge() ^ lanemask_eq() ^ __activemask());
}

TEST(SimtBuiltIns, HaveTheirOlderNamesToo) {
  const GmArray<int32_t> out(std::vector<int32_t>(4));
  EXPECT_TRUE(succeeded(run_on_950([&] { asc_call_vf<use_older_names>(dim3{32}, out.data()); })));
  EXPECT_EQ(out.values(), (std::vector{131, 256, 32, 0}));
}

}  // namespace
}  // namespace hostcore::testing
