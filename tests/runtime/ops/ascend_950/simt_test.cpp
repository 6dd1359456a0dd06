#include "on_950.h"

namespace hostcore::testing {
namespace {

using namespace AscendC;

// What each thread of one block left at its own place in GM.
template <auto kFunction>
std::vector<int32_t> run_block(dim3 size) {
  const GmArray<int32_t> out(std::vector<int32_t>(size.x * size.y * size.z, -1));
  EXPECT_TRUE(succeeded(run_on_950([&] { asc_vf_call<kFunction>(size, out.data()); })));
  return out.values();
}

#define EXPECT_THREADS(function, size, expression) \
  EXPECT_EQ(run_block<function>(size),             \
            values_of<int32_t>(size, [](uint32_t i) { return expression; }))

void coordinates(int32_t* out) {
  const uint32_t at = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  asc_syncthreads();
  out[at] = Simt::GetThreadIdx() + 10 * Simt::GetThreadIdx<1>() + 100 * Simt::GetThreadIdx<2>();
}

TEST(Simt, EachThreadKeepsItsCoordinates) {
  EXPECT_EQ(run_block<coordinates>({5, 3, 4}), values_of<int32_t>(60, [](uint32_t i) {
              return i % 5 + i / 5 % 3 * 10 + i / 15 * 100;
            }));
}

void prefix_sums(int32_t* out) {
  const uint32_t own = threadIdx.x;
  out[own] = own;
  for (uint32_t gap = 1; gap < blockDim.x; gap *= 2) {
    Simt::ThreadBarrier();
    const int32_t earlier = own >= gap ? out[own - gap] : 0;
    Simt::ThreadBarrier();
    out[own] += earlier;
  }
}

TEST(Simt, NoThreadPassesABarrierBeforeAllHaveReachedIt) {
  EXPECT_THREADS(prefix_sums, 2048, i * (i + 1) / 2);
}

void sum_of_lanes(int32_t* out) { out[threadIdx.x] = asc_reduce_add<int32_t>(threadIdx.x % 32); }
void ballot_of_lanes(int32_t* out) { out[threadIdx.x] = asc_ballot(threadIdx.x % 32); }
void shuffles(int32_t* out) {
  const int32_t own = threadIdx.x;
  out[own] = asc_shfl(own, 9, 8) + 100 * asc_shfl_down(own, 3, 16) + 10000 * asc_shfl_up(own, 2);
}
void diverging(int32_t* out) {
  int32_t value = 1;
  if (threadIdx.x % 4 == 0) value = Simt::WarpReduceAddSync(value);
  out[threadIdx.x] = Simt::WarpReduceAddSync(value);
}

TEST(Simt, AWarpsCallSeesTheLanesThatMakeIt) {
  EXPECT_THREADS(sum_of_lanes, 70, i < 64 ? 496 : 15);
  EXPECT_THREADS(ballot_of_lanes, 64, 0xFFFFFFFE + 0 * i);
  EXPECT_THREADS(
      shuffles, 64,
      i / 8 * 8 + 1 + 100 * (i % 16 < 13 ? i + 3 : i) + 10000 * (i % 32 < 2 ? i : i - 2));
  EXPECT_THREADS(diverging, 64, 8 * 8 + 24 + 0 * i);
}

void count(uint32_t* cells, float* total) {
  asc_atomic_add(cells, 2);
  Simt::AtomicMax(cells + 1, blockIdx.x * blockDim.x + threadIdx.x);
  asc_atomic_inc(cells + 2, 6);
  asc_atomic_add(total, gridDim.x);
}

TEST(Simt, AtomicsOfAllCoresAddUpAndAreNoRace) {
  for (const Mode mode : {Mode::Exact, Mode::Check}) {
    const GmArray<uint32_t> cells(std::vector<uint32_t>(3));
    const GmArray<float> total(std::vector<float>(1));
    EXPECT_TRUE(succeeded(run_on_950(
        [&] { Simt::VF_CALL<count>(Simt::Dim3(100), cells.data(), total.data()); }, mode, 8)));
    EXPECT_EQ(cells.values(), (std::vector<uint32_t>{1600, 799, 800 % 7}));
    EXPECT_EQ(total[0], 6400);
  }
}

void some_skip(int32_t*) {
  if (threadIdx.x < 10) asc_syncthreads();
}

TEST(Simt, ABarrierThatSomeThreadsSkipIsReported) {
  const LaunchResult result =
      run_on_950([] { asc_vf_call<some_skip>(dim3{64}, nullptr); }, Mode::Check);
  EXPECT_NE(find(result, FaultId::Deadlock, Severity::Warning, "10 of 64"), nullptr);
}

void counts(volatile int32_t* out) { Simt::AtomicAdd(out, 1); }

TEST(Simt, StartsUnqualifiedWithBothNamespacesOpen) {
  using namespace AscendC::Simt;
  const GmArray<int32_t> out(std::vector<int32_t>{-1});
  EXPECT_TRUE(succeeded(run_on_950([&] { VF_CALL<counts>(Dim3{5}, out.data()); })));
  EXPECT_EQ(out.values()[0], 4);
}

TEST(Simt, DividesByAMultiplier) {
  for (const uint32_t value : {0U, 6U, 7U, 1000U, 0x7FFFFFFFU})
    EXPECT_EQ(Simt::UintDiv(value, 0x24924925U, 3), value / 7);
  EXPECT_EQ(Simt::MulHi(int64_t{-1}, 5), -1);
  EXPECT_EQ(Simt::MulHi(-0x40000000, 8), -2);
}

TEST(Simt, ConvertsAndCountsBitsAsItsNamesSay) {
  EXPECT_EQ(__float2int_rn(2.5F) * 10 + __float2int_rna(2.5F), 23);
  EXPECT_EQ(__float2int_rd(-0.5F), -1);
  EXPECT_EQ(__float2uint_rz(-3), 0U);
  EXPECT_EQ(__float2half_ru(2049), 2050.0F);
  EXPECT_EQ(__int2float_rz(0x1FFFFFF), 0x1FFFFFEp0F);
  EXPECT_EQ((Simt::Cast<float, float, RoundMode::CAST_FLOOR>(-1.5F)), -2);
  EXPECT_EQ((Simt::Cast<half, float, RoundMode::CAST_RINT, SatMode::SAT>(1e9F)), 65504.0F);
  EXPECT_EQ(__brev(6), 0x60000000U);
  EXPECT_EQ(Simt::Clz(int16_t{1}) + __clzll(-1), 15);
  EXPECT_EQ(hsqrt(half(9)), 3.0F);
  half stored = 2;
  volatile half& output = stored;
  output += half(3);
  EXPECT_TRUE(output > half(4) && output <= 5.0F);
}

TEST(Simt, NeedsThirtyTwoKibOfUbForItsCache) {
  const GmArray<int32_t> out(std::vector<int32_t>{-1});
  for (const uint32_t kib : {216, 225}) {
    const auto kernel = [&] {
      TPipe pipe;
      make_local<uint8_t>(pipe, kib << 10);
      asc_vf_call<counts>(dim3{5}, out.data());
    };
    EXPECT_EQ(find(run_on_950(kernel, Mode::Check), FaultId::Capacity, Severity::Error, "cache") !=
                  nullptr,
              kib > 216);
  }
}

void adds_past_the_end(int32_t* out) {
  asc_syncthreads();
  asc_atomic_add(out + 1024 * threadIdx.x, 1);
}

TEST(Simt, AFaultInAThreadStopsTheLaunchAndNoLaterOne) {
  const GmArray<int32_t> out(8);
  EXPECT_TRUE(faulted(run_on_950([&] { asc_vf_call<adds_past_the_end>(dim3{2}, out.data()); }),
                      FaultId::GmBounds));
  EXPECT_TRUE(faulted(run_on_950([] {
                        asc_vf_call<some_skip>(dim3{64, 33}, nullptr);
                      }),
                      FaultId::ParameterRange, "2048"));
  EXPECT_THREADS(prefix_sums, 5, i * (i + 1) / 2);
}

}  // namespace
}  // namespace hostcore::testing
