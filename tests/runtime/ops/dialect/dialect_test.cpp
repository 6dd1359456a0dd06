#include <numeric>
#include <random>

#include "support/kernel_test.h"

namespace hostcore::testing {
namespace {

using namespace AscendC;

// A launch also writes what it printed, which would bury the test log.
class Printing : public ::testing::Test {
  void SetUp() override { ::testing::internal::CaptureStdout(); }
  void TearDown() override {
    const std::string written = ::testing::internal::GetCapturedStdout();
    if (HasFailure()) std::fputs(written.c_str(), stdout);
  }
};
using Printf = Printing;
using Dumping = Printing;
using Assert = Printing;
using KernelTaskType = Printing;
using PlacedTensors = Printing;

TEST_F(Printf, FollowsTheArgumentsTypeAndNotTheLengthInTheFormat) {
  const LaunchResult result = run_kernel([] {
    printf("%u %d %x|%5.2f %f|", uint64_t{1} << 40, int8_t{-3}, -1, half(1.5), bfloat16_t(-2));
    PRINTF("%-4s|%03ld|%*d|%d|%f|%c|%d %% %d", "ab", 7, 3, 5, 2.5f, 4, 'z', block_idx);
  });
  EXPECT_EQ(result.printed,
            "1099511627776 -3 ffffffff| 1.50 -2.000000|ab  |007|  5|2.5|4.000000|z|0 % %d");
}

TEST_F(Printf, ComesOutInCoreOrderUnmixed) {
  std::string expected;
  for (int core = 0; core < 48; ++core) expected += std::to_string(core) + " before, after\n";
  const auto kernel = [] {
    printf("%d before, ", GetBlockIdx());
    SyncAll();
    AscendC::printf("after\n");
  };
  EXPECT_EQ(run_kernel(kernel, {}, 48).printed, expected);
}

TEST_F(Printf, StopsAtOneMebibyteAndSaysSo) {
  const LaunchResult result = run_kernel([] {
    for (int i = 0; i < 600; ++i) printf("%4000d", i);
  });
  EXPECT_LT(result.printed.size(), (1U << 20) + 100);
  EXPECT_TRUE(result.printed.ends_with("the rest is dropped]\n"));
}

TEST(HostPrintf, IsTheCLibrarysOutsideAKernel) {
  ::testing::internal::CaptureStdout();
  printf("%2$s %1$.1f", half(0.5), "first");
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "first 0.5");
}

TEST_F(Dumping, PrintsAHeaderAndRows) {
  const GmArray<int16_t> gm({1, -2, 3, 4});
  const LaunchResult result = run_kernel([&] {
    TPipe pipe;
    const LocalTensor<half> local = make_local<half>(pipe, 16);
    local.SetValue(1, 0.25);
    DumpTensor(local, 5, 2);
    const uint32_t shape[] = {2, 2};
    DumpTensor(gm.tensor(), 6, 4, ShapeInfo(2, shape));
  });
  EXPECT_EQ(result.printed,
            "DumpHead: AIV-0\n"
            "DumpTensor: desc=5, addr=0, data_type=float16, position=UB, dump_size=2\n"
            "[0.000000, 0.250000]\n"
            "DumpTensor: desc=6, addr=0, data_type=int16, position=GM, dump_size=4\n"
            "[[1, -2],\n [3, 4]]\n");
  EXPECT_TRUE(faulted(run_kernel([&] { DumpTensor(gm.tensor(), 0, 4096); }), FaultId::GmBounds));
}

TEST_F(Assert, StopsTheLaunchAtItsLineAndKeepsWhatWasPrinted) {
  const uint32_t line = __LINE__ + 3;
  const auto kernel = [] {
    printf("%d", GetBlockIdx());
    ascendc_assert(GetBlockIdx() < 2, "core %d is one too many\n", GetBlockIdx());
  };
  const LaunchResult result = run_kernel(kernel, {.threads = 1}, 3);
  ASSERT_TRUE(faulted(result, FaultId::Assertion, "`GetBlockIdx() < 2' failed: core 2 is one"));
  EXPECT_EQ(result.error()->line, line);
  EXPECT_EQ(result.printed, "012");
  EXPECT_TRUE(faulted(run_kernel([] { Trap(); }), FaultId::Assertion, "Trap"));
}

TEST(ScalarHelpers, AgreeWithLoopsOverTheBits) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 500; ++round) {
    const uint64_t bits = round == 0 ? 0 : random() >> round % 64 << round % 13;
    int64_t ones = 0, lowest = -1, highest = -1;
    for (int bit = 0; bit < 64; ++bit) {
      if ((bits >> bit & 1) == 0) continue;
      ++ones;
      highest = bit;
      if (lowest < 0) lowest = bit;
    }
    EXPECT_EQ(ScalarGetSFFValue<1>(bits), lowest);
    EXPECT_EQ(ScalarGetSFFValue<0>(~bits), lowest);
    EXPECT_EQ(ScalarGetCountOfValue<0>(bits), 64 - ones);
    EXPECT_EQ(ScalarCountLeadingZero(bits), 63 - highest);
  }
  static_assert(CountBitsCntSameAsSignBit(0x0F00'0000'0000'0000) == 3);
  static_assert(AlignUp(33, 32) == 64 && DivCeil(UINT32_MAX, 2) == 1U << 31 && Ceil(7, 0) == 0);
  static_assert(min(3, 2.5f) == 2.5f && Std::max(half(1), half(2)) == 2 && abs(-1.5f) == 1.5f);
  static_assert([](half h) { return h++ == 2 && h-- == 3 && h == 2; }(2));
  static_assert(std::is_same_v<decltype(sqrt(2.0f)), float>);
}

void keyed_kernel() {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  KERNEL_TASK_TYPE(1, KERNEL_TYPE_MIX_AIC_1_2);
  KERNEL_TASK_TYPE(2, KERNEL_TYPE_AIC_ONLY);
  printf("%c%d/%d ", g_coreType == AIC ? 'c' : 'v', GetBlockIdx(), get_block_idx());
}

TEST_F(KernelTaskType, OverridesTheDefaultForItsKey) {
  EXPECT_EQ(launch({.block_dim = 2}, keyed_kernel).printed, "v0/0 v1/1 ");
  EXPECT_EQ(launch({.block_dim = 2, .tiling_key = 1}, keyed_kernel).printed,
            "c0/0 v0/0 v1/0 c1/1 v2/1 v3/1 ");
  EXPECT_EQ(launch({.block_dim = 2, .tiling_key = 2}, keyed_kernel).printed, "c0/0 c1/1 ");
}

TEST(Workspace, TheUserPartIsOffsetOnceOnly) {
  constexpr size_t kSystem = 16 << 20;
  const GmArray<uint8_t> whole(kSystem + 64), small(64);
  const auto user_part = [](uint8_t* argument, void* system) {
    uint8_t* found = nullptr;
    const auto kernel = [&](uint8_t* workspace) {
      SetSysWorkspace(workspace);
      found = GetUserWorkspace(workspace);
    };
    EXPECT_TRUE(succeeded(launch({.system_workspace = system}, kernel, argument)));
    return found;
  };
  EXPECT_EQ(user_part(whole.data(), nullptr), whole.data() + kSystem);
  EXPECT_EQ(user_part(whole.data() + kSystem, whole.data()), whole.data() + kSystem);
  EXPECT_EQ(user_part(small.data(), nullptr), small.data());
}

TEST(InitGlobalMemory, FillsExactlyTheCountAndIsBounded) {
  const GmArray<float> gm(3000);
  EXPECT_TRUE(succeeded(run_kernel([&] { InitGlobalMemory(gm.tensor()[1], 2997, 1.5f); })));
  std::vector<float> expected(3000, 1.5f);
  expected[0] = expected[2998] = expected[2999] = 0;
  EXPECT_EQ(gm.values(), expected);
  EXPECT_TRUE(faulted(run_kernel([&] { InitOutput(gm.tensor(), UINT64_MAX); }), FaultId::GmBounds));
}

TEST(RawIntrinsics, ComputeUnderTheMaskRegister) {
  std::vector<float> input(64);
  std::iota(input.begin(), input.end(), 0.0f);
  const GmArray<float> x(input), z(64);
  EXPECT_TRUE(succeeded(run_kernel([&] {
    auto* a = (__ubuf__ float*)get_imm(0);
    auto* b = (__ubuf__ float*)get_imm(256);
    copy_gm_to_ubuf(a, x.data(), 0, 1, 8, 0, 0);
    vector_dup(b, -1, 1, 1, 1, 8, 8);
    set_vector_mask(0, 0xFF);
    vmuls(b, a, 3, 1, 1, 1, 8, 8);
    vadd(b, b, a, 1, 1, 1, 1, 8, 8, 8);
    copy_ubuf_to_gm_align_b32(z.data(), b, 0, 1, 10 * sizeof(float), 0, 0, 0, 0);
    dcci(z.data(), ENTIRE_DATA_CACHE);
  })));
  std::vector<float> expected{0, 4, 8, 12, 16, 20, 24, 28, -1, -1};
  expected.resize(64);
  EXPECT_EQ(z.values(), expected);
}

TEST(RawIntrinsics, ReduceAndBroadcast) {
  std::vector<float> input(128);
  std::iota(input.begin(), input.end(), 0.0f);
  const GmArray<float> x(input), z(256);
  EXPECT_TRUE(succeeded(run_kernel([&] {
    auto* a = (__ubuf__ float*)get_imm(0);
    auto* b = a + 128;
    copy_gm_to_ubuf(a, x.data(), 0, 1, 16, 0, 0);
    vcadd(b, a, 2, 1, 1, 8, false);
    vcgadd(b + 16, a, 2, 1, 1, 8);
    vcgmax(b + 32, a, 2, 1, 1, 8);
    vcgmin(b + 48, a, 2, 1, 1, 8);
    vcpadd(b + 64, a, 2, 1, 1, 8);
    vbrcb(b + 128, a, 1, 8, 2);
    copy_ubuf_to_gm(z.data(), b, 0, 1, 32, 0, 0);
  })));
  std::vector<float> expected(256);
  for (int i = 0; i < 128; ++i) {
    expected[i / 64] += input[i];
    expected[16 + i / 8] += input[i];
    expected[32 + i / 8] = input[i | 7];
    expected[48 + i / 8] = input[i & ~7];
    expected[64 + i / 2] += input[i];
    expected[128 + i] = input[i / 8];
  }
  EXPECT_EQ(z.values(), expected);
}

TEST_F(PlacedTensors, AliasWhereTheirAddressesDo) {
  const LaunchResult result = run_kernel([] {
    LocalMemAllocator<Hardware::UB> allocator;
    allocator.Alloc<half, 3>();
    const LocalTensor<int32_t> second = allocator.Alloc<TPosition::VECIN, int32_t, 8>();
    second.SetValue(2, 77);
    LocalTensor<int32_t> same;
    same.SetAddr({.dataLen = 32, .bufferAddr = 32});
    const uint32_t shape[] = {2, 4};
    second.SetShapeInfo({2, shape});
    printf("%d %d", same.GetValue(2), GetShapeSize(second.GetShapeInfo()));
  });
  EXPECT_EQ(result.printed, "77 8");
}

}  // namespace
}  // namespace hostcore::testing
