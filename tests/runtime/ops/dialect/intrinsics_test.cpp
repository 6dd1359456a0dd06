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
    int16_t *bits = repeat_of<int16_t>(pipe), *five = repeat_of<int16_t>(pipe, 5);
    EXPECT_BINARY(vor, bits, 7, five, repeat_of<int16_t>(pipe, 3));
    EXPECT_UNARY(vnot, bits, -6, five);

    set_mask_count();
    set_vector_mask(0, 9);
    vadds(z, four, 1, 1, 1, 1, 8, 8);
    set_mask_norm();
    EXPECT_EQ(z[8] + z[9], 5 - 1.5);
  })));
}

TEST(VectorIntrinsics, ConvertWithTheRoundingOfTheirLastLetter) {
  EXPECT_TRUE(succeeded(run_kernel([] {
    TPipe pipe;
    float *z = repeat_of<float>(pipe), *x = repeat_of<float>(pipe, -2.75);
    int32_t* whole = repeat_of<int32_t>(pipe);
    half* h = repeat_of<half>(pipe);
    bfloat16_t* b = repeat_of<bfloat16_t>(pipe);
    int8_t* bytes = repeat_of<int8_t>(pipe);
    EXPECT_UNARY(vconv_f322s32r, whole, -3, x);
    EXPECT_UNARY(vconv_f322s32c, whole, -2, x);
    EXPECT_UNARY(vconv_f322s32f, whole, -3, x);
    EXPECT_UNARY(vconv_f322s32z, whole, -2, x);
    EXPECT_UNARY(vconv_s322f32, z, -2, whole);
    EXPECT_UNARY(vconv_f322bf16r, b, -2.75, x);
    EXPECT_UNARY(vconv_bf162f32, z, -2.75, b);
    EXPECT_UNARY(vconv_f322f16, h, -2.75, x);
    EXPECT_UNARY(vconv_f162s8, bytes, -3, h);
    EXPECT_UNARY(vconv_s82f16, h, -3, bytes);
    EXPECT_UNARY(vconv_f322f16r, h, 4.5, repeat_of<float>(pipe, 4.5));
    EXPECT_UNARY(vconv_f162s8r, bytes, 4, h);
  })));
}

TEST(CopyIntrinsics, MoveRaggedLengthsOfEveryWidth) {
  std::vector<uint8_t> counting(64);
  for (int i = 0; i < 64; ++i) counting[i] = i + 1;
  const GmArray<uint8_t> in(counting), out(64);
  EXPECT_TRUE(succeeded(run_kernel([&] {
    TPipe pipe;
    uint8_t *a = repeat_of<uint8_t>(pipe), *b = repeat_of<uint8_t>(pipe);
    copy_gm_to_ubuf_align_b8(a, in.data(), 0, 1, 3, 0, 0, 0, 0);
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
