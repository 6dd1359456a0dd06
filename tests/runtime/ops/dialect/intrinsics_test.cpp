#include <cmath>

#include "support/kernel_test.h"

// The raw vector, copy and state intrinsics, each against scalar arithmetic.
namespace hostcore::testing {
namespace {

using namespace AscendC;

// A repeat of T in UB, every lane of which holds `value`.
template <class T>
T* repeat_of(TPipe& pipe, double value = 0) {
  T* lanes = make_local<T>(pipe, 256 / sizeof(T)).GetPhyAddr();
  std::fill_n(lanes, 256 / sizeof(T), static_cast<T>(value));
  return lanes;
}

// Runs the intrinsic on one dense repeat, and looks at a lane in the middle of it.
#define EXPECT_UNARY(name, dst, expected, ...) \
  name(dst, __VA_ARGS__, 1, 1, 1, 8, 8);       \
  EXPECT_NEAR((dst)[9], expected, 0.004 * std::abs(expected)) << #name
#define EXPECT_BINARY(name, dst, expected, a, b) \
  name(dst, a, b, 1, 1, 1, 1, 8, 8, 8);          \
  EXPECT_EQ((dst)[9], expected) << #name

TEST(VectorIntrinsics, ComputeWhatTheirNamesSay) {
  EXPECT_TRUE(succeeded(run_kernel([] {
    TPipe pipe;
    float *z = repeat_of<float>(pipe), *four = repeat_of<float>(pipe, 4),
          *minus = repeat_of<float>(pipe, -3);
    EXPECT_BINARY(vsub, z, 7, four, minus);
    EXPECT_BINARY(vmul, z, -12, four, minus);
    EXPECT_BINARY(vmax, z, 4, four, minus);
    EXPECT_BINARY(vmin, z, -3, four, minus);
    EXPECT_BINARY(vmadd, z, -3 * 4 - 3, four, minus);
    EXPECT_UNARY(vabs, z, 3, minus);
    EXPECT_UNARY(vrelu, z, 0, minus);
    EXPECT_UNARY(vln, z, std::log(4), four);
    EXPECT_UNARY(vrec, z, 0.25, four);
    EXPECT_UNARY(vsqrt, z, 2, four);
    EXPECT_UNARY(vrsqrt, z, 0.5, four);
    EXPECT_UNARY(vadds, z, 5, four, 1);
    EXPECT_UNARY(vmins, z, 1, four, 1);
    EXPECT_UNARY(vlrelu, z, -1.5, minus, 0.5);
    EXPECT_UNARY(vaxpy, z, -1.5 + 2 * 4, four, 2);
    EXPECT_BINARY(vmla, z, 6.5 - 12, four, minus);
    EXPECT_BINARY(vmaddrelu, z, -5.5 * -3 + 4, minus, four);
    EXPECT_BINARY(vaddrelu, z, 0, minus, minus);
    EXPECT_BINARY(vsubrelu, z, 7, four, minus);
    EXPECT_UNARY(vcopy, z, -3, minus);
    EXPECT_UNARY(vlrelu, z, -1.5, minus, 0.5);
    int16_t *bits = repeat_of<int16_t>(pipe), *five = repeat_of<int16_t>(pipe, 5);
    EXPECT_BINARY(vor, bits, 7, five, repeat_of<int16_t>(pipe, 3));
    EXPECT_UNARY(vnot, bits, -6, five);
    EXPECT_UNARY(vshl, bits, 20, five, 2);
    EXPECT_UNARY(vshr, bits, 2, five, 1);

    set_mask_count();
    set_vector_mask(0, 9);
    vadds(z, four, 1, 1, 1, 1, 8, 8);
    set_mask_norm();
    EXPECT_EQ(z[8] + z[9], 5 - 1.5);
  })));
}

// Each of the five on a tie below zero and on what is no tie, which together tell them apart.
#define EXPECT_ROUNDINGS(...) EXPECT_ROUNDINGS_BY(1, __VA_ARGS__)
#define EXPECT_ROUNDINGS_BY(unit, To, From, base, r, f, c, a, z)                           \
  for (const double x : {-2.5, 2.75}) {                                                    \
    pipe.Reset();                                                                          \
    const double start = std::copysign(base, x);                                           \
    To* dst = repeat_of<To>(pipe);                                                         \
    const From* src = repeat_of<From>(pipe, (start + x) * (unit));                         \
    std::vector<double> seen;                                                              \
    const auto look = [&] { seen.push_back(dst[9] / double{unit} - start); };              \
    r(dst, src, 1, 1, 1, 8, 8), look(), f(dst, src, 1, 1, 1, 8, 8), look(),                \
        c(dst, src, 1, 1, 1, 8, 8), look();                                                \
    a(dst, src, 1, 1, 1, 8, 8), look(), z(dst, src, 1, 1, 1, 8, 8), look();                \
    EXPECT_EQ(seen, (std::vector{std::rint(x), std::floor(x), std::ceil(x), std::round(x), \
                                 std::trunc(x)}))                                          \
        << #r;                                                                             \
  }

TEST(VectorIntrinsics, ConvertWithTheRoundingOfTheirLastLetter) {
  EXPECT_TRUE(succeeded(run_kernel([] {
    TPipe pipe;
    EXPECT_ROUNDINGS(half, float, 1024, vconv_f322f16r, vconv_f322f16f, vconv_f322f16c,
                     vconv_f322f16a, vconv_f322f16z)
    EXPECT_ROUNDINGS(bfloat16_t, float, 128, vconv_f322bf16r, vconv_f322bf16f, vconv_f322bf16c,
                     vconv_f322bf16a, vconv_f322bf16z)
    EXPECT_ROUNDINGS(float, float, 0, vconv_f322f32r, vconv_f322f32f, vconv_f322f32c,
                     vconv_f322f32a, vconv_f322f32z)
    EXPECT_ROUNDINGS(int32_t, float, 0, vconv_f322s32r, vconv_f322s32f, vconv_f322s32c,
                     vconv_f322s32a, vconv_f322s32z)
    EXPECT_ROUNDINGS(int8_t, half, 0, vconv_f162s8r, vconv_f162s8f, vconv_f162s8c, vconv_f162s8a,
                     vconv_f162s8z)
    EXPECT_ROUNDINGS(int32_t, half, 0, vconv_f162s32r, vconv_f162s32f, vconv_f162s32c,
                     vconv_f162s32a, vconv_f162s32z)
    EXPECT_ROUNDINGS(int16_t, half, 0, vconv_f162s16r, vconv_f162s16f, vconv_f162s16c,
                     vconv_f162s16a, vconv_f162s16z)
    EXPECT_ROUNDINGS(int16_t, float, 0, vconv_f322s16r, vconv_f322s16f, vconv_f322s16c,
                     vconv_f322s16a, vconv_f322s16z)
    EXPECT_ROUNDINGS(int64_t, float, 0, vconv_f322s64r, vconv_f322s64f, vconv_f322s64c,
                     vconv_f322s64a, vconv_f322s64z)
    EXPECT_ROUNDINGS(int32_t, bfloat16_t, 0, vconv_bf162s32r, vconv_bf162s32f, vconv_bf162s32c,
                     vconv_bf162s32a, vconv_bf162s32z)
    // Above these, each type holds only every fourth integer.
    EXPECT_ROUNDINGS_BY(4, half, int16_t, 1024, vconv_s162f16r, vconv_s162f16f, vconv_s162f16c,
                        vconv_s162f16a, vconv_s162f16z)
    EXPECT_ROUNDINGS_BY(4, float, int32_t, 1 << 23, vconv_s322f32r, vconv_s322f32f, vconv_s322f32c,
                        vconv_s322f32a, vconv_s322f32z)
    EXPECT_ROUNDINGS_BY(4, float, int64_t, 1 << 23, vconv_s642f32r, vconv_s642f32f, vconv_s642f32c,
                        vconv_s642f32a, vconv_s642f32z)
    float* z = repeat_of<float>(pipe);
    half* h = repeat_of<half>(pipe);
    int8_t* bytes = repeat_of<int8_t>(pipe);
    uint8_t* unsigned_bytes = repeat_of<uint8_t>(pipe);
    int16_t* shorts = repeat_of<int16_t>(pipe);
    int32_t* whole = repeat_of<int32_t>(pipe, 7);
    int64_t* longs = repeat_of<int64_t>(pipe);
    EXPECT_UNARY(vconv_s322s64, longs, 7, whole);
    EXPECT_UNARY(vconv_s642s32, whole, 6, repeat_of<int64_t>(pipe, 6));
    EXPECT_UNARY(vconv_s322s16, shorts, 6, whole);
    EXPECT_UNARY(vconv_s322f32, z, 6, whole);
    EXPECT_UNARY(vconv_s162f16, h, 6, shorts);
    EXPECT_UNARY(vconv_s162f32, z, 5, repeat_of<int16_t>(pipe, 5));
    EXPECT_UNARY(vconv_bf162f32, z, -2.75, repeat_of<bfloat16_t>(pipe, -2.75));
    EXPECT_UNARY(vconv_f322f16, h, -2.75, z);
    EXPECT_UNARY(vconv_f162s8, bytes, -3, h);
    EXPECT_UNARY(vconv_s82f16, h, -3, bytes);
    EXPECT_UNARY(vconv_f162f32, z, -3, h);
    EXPECT_UNARY(vconv_f162u8, unsigned_bytes, 200, repeat_of<half>(pipe, 200));
    EXPECT_UNARY(vconv_u82f16, h, 200, unsigned_bytes);
    const half* tie = repeat_of<half>(pipe, 2.5);
    EXPECT_UNARY(vconv_f162u8r, unsigned_bytes, 2, tie);
    EXPECT_UNARY(vconv_f162u8c, unsigned_bytes, 3, tie);
    EXPECT_UNARY(vconv_f162u8f, unsigned_bytes, 2, tie);
    EXPECT_UNARY(vconv_f162u8a, unsigned_bytes, 3, tie);
    EXPECT_UNARY(vconv_f162u8z, unsigned_bytes, 2, tie);
    EXPECT_EQ((std::vector{conv_f322s32r(2.5F), conv_f322s32f(-2.5F), conv_f322s32c(2.25F),
                           conv_f322s32a(2.5F)}),
              (std::vector{2, -3, 3, 3}));
    EXPECT_EQ(float(conv_f322f16o(1024.25F)), 1025);
    set_deqscale(half(0.25));
    EXPECT_UNARY(vconv_deq, h, 1.5, whole);
    vconv_f322f16o(h, repeat_of<float>(pipe, 1024.25), 1, 1, 1, 8, 8);
    EXPECT_EQ(float(h[9]), 1025);
  })));
}

// Lanes 0, 1 and 2 hold 1, 2 and 3, and are compared with 2.
#define EXPECT_COMPARES(expected, tensors, scalar, registered) \
  tensors(bits, x, two, 1, 1, 1, 1, 8, 8, 8);                  \
  scalar(bits + 32, x, 2, 1, 1, 1, 8, 8);                      \
  registered(x, two, 1, 1, 1, 1, 8, 8, 8);                     \
  get_cmpmask(bits + 64);                                      \
  for (const int at : {0, 32, 64}) EXPECT_EQ(bits[at] & 7, expected) << #tensors << at

TEST(VectorIntrinsics, CompareSelectAndReorder) {
  EXPECT_TRUE(succeeded(run_kernel([] {
    TPipe pipe;
    float *x = repeat_of<float>(pipe), *two = repeat_of<float>(pipe, 2),
          *z = repeat_of<float>(pipe);
    uint8_t* bits = repeat_of<uint8_t>(pipe);
    x[0] = 1, x[1] = 2, x[2] = 3;
    EXPECT_COMPARES(0b010, vcmpv_eq, vcmpvs_eq, vcmp_eq);
    EXPECT_COMPARES(0b101, vcmpv_ne, vcmpvs_ne, vcmp_ne);
    EXPECT_COMPARES(0b001, vcmpv_lt, vcmpvs_lt, vcmp_lt);
    EXPECT_COMPARES(0b011, vcmpv_le, vcmpvs_le, vcmp_le);
    EXPECT_COMPARES(0b110, vcmpv_ge, vcmpvs_ge, vcmp_ge);
    EXPECT_COMPARES(0b100, vcmpv_gt, vcmpvs_gt, vcmp_gt);
    vsel(z, x, two, 1, 1, 1, 1, 8, 8, 8);
    EXPECT_EQ(z[0] * 10 + z[2], 23);
    set_cmpmask(repeat_of<float>(pipe, 7));
    vsel(z, x, bits, 1, 1, 1, 1, 8, 8, 8, 1);
    EXPECT_EQ(z[0] * 10 + z[2], 73);

    uint32_t* indices = repeat_of<uint32_t>(pipe);
    vbitsort(z, x, indices, 1);
    EXPECT_EQ(z[0] * 10 + z[2], 32);
    half* matrix = make_local<half>(pipe, 256).GetPhyAddr();
    matrix[2] = 5;
    vtranspose(matrix, matrix);
    EXPECT_EQ(float(matrix[32]), 5);
  })));
}

TEST(CopyIntrinsics, MoveRaggedLengthsOfEveryWidth) {
  std::vector<uint8_t> counting(64);
  for (int i = 0; i < 64; ++i) counting[i] = i + 1;
  const GmArray<uint8_t> in(counting), out(64);
  EXPECT_TRUE(succeeded(run_kernel([&] {
    TPipe pipe;
    uint8_t *a = repeat_of<uint8_t>(pipe), *b = repeat_of<uint8_t>(pipe);
    set_mov_pad_val(77);
    copy_gm_to_ubuf_align_b8(a, in.data(), 0, 1, 3, 0, 1, 0, 0);
    EXPECT_EQ(a[3], 77);
    copy_gm_to_ubuf_align_b32(a + 32, in.data() + 8, 0, 1, 4, 0, 0, 0, 0);
    copy_ubuf_to_ubuf(b, a, 0, 1, 2, 0, 0);
    copy_ubuf_to_gm_align_b8(out.data(), b, 0, 1, 3, 0, 0, 0, 0);
    copy_ubuf_to_gm_align_b16(out.data() + 4, b + 32, 0, 1, 2, 0, 0, 0, 0);
    dcci(out.data(), cache_line_t::SINGLE_CACHE_LINE, dcci_dst_t::CACHELINE_OUT);
  })));
  EXPECT_EQ(std::vector(out.data(), out.data() + 7), (std::vector<uint8_t>{1, 2, 3, 0, 9, 10, 0}));
}

// What GM holds after 5 is copied onto 3 in the mode that `set` leaves.
template <class T>
float after_atomic(void (*set)()) {
  const GmArray<T> gm(std::vector<T>(32 / sizeof(T), T(3)));
  EXPECT_TRUE(succeeded(run_kernel([&] {
    TPipe pipe;
    set();
    copy_ubuf_to_gm(gm.data(), repeat_of<T>(pipe, 5), 0, 1, 1, 0, 0);
  })));
  return gm[0];
}

TEST(AtomicModes, CombineWhatIsCopiedWithWhatIsThere) {
  EXPECT_EQ(after_atomic<float>([] { set_atomic_f32(), set_atomic_add(); }), 8);
  EXPECT_EQ(after_atomic<bfloat16_t>([] { set_atomic_bf16(), set_atomic_add(); }), 8);
  EXPECT_EQ(after_atomic<int32_t>([] { set_atomic_s32(), set_atomic_min(); }), 3);
  EXPECT_EQ(after_atomic<int16_t>([] { set_atomic_s16(), set_atomic_max(); }), 5);
  EXPECT_EQ(after_atomic<int8_t>([] { set_atomic_s8(), set_atomic_add(); }), 8);
  EXPECT_EQ(after_atomic<float>([] { set_atomic_add(), set_atomic_none(); }), 5);
  EXPECT_EQ(after_atomic<half>([] { SetAtomicMin<float>(), SetAtomicType<half>(); }), 3);
  EXPECT_EQ(after_atomic<float>([] { SetAtomicMax<float>(); }), 5);
  EXPECT_EQ(after_atomic<float>([] { SetAtomicMin<float>(), DisableDmaAtomic(); }), 5);
}

TEST(ScalarIntrinsics, DescribeTheCoreAndItsWords) {
  static_assert(bcnt1(0b1011) == 3 && bcnt0(0b1011) == 61);
  static_assert(clz(1) == 63 && sflbits(-2) == 62);
  static_assert(sff0(0b0111) == 3 && sff1(0b0100) == 2 && sff1(0) == -1);
  EXPECT_TRUE(succeeded(launch({.block_dim = 3, .type = KernelType::Mix1To2}, [] {
    const bool is_cube = detail::this_core().kind == detail::CoreKind::Cube;
    EXPECT_EQ(int64_t{block_num}, 3);
    EXPECT_EQ(get_subblockdim(), is_cube ? 1 : 2);
    EXPECT_EQ(get_subblockid(), GetBlockIdx() % GetSubBlockNum());
    EXPECT_EQ(GetTaskRatio(), get_subblockdim());
    EXPECT_EQ(ASCEND_IS_AIV, !is_cube);
    EXPECT_EQ(ASCEND_IS_NOT_AIC, !is_cube);
    EXPECT_EQ(ASCEND_IS_NOT_AIV, is_cube);
    const int64_t before = get_sys_cnt();
    EXPECT_GE(get_sys_cnt(), before);
  })));
  EXPECT_TRUE(faulted(run_kernel([] { trap(); }), FaultId::Assertion));
}

}  // namespace
}  // namespace hostcore::testing
