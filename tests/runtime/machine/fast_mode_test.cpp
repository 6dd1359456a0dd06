#include <sys/mman.h>
#include <unistd.h>

#include <random>

#include "support/kernel_test.h"

// Random programs must leave the same GM bytes in fast mode as in exact mode.
namespace hostcore::testing {
namespace {

using namespace AscendC;

constexpr std::uint32_t kCores = 3;
constexpr std::uint32_t kTile = 128;     // elements in a buffer
constexpr std::uint32_t kRegion = 1024;  // of GM for each core

// Two regions for each core. Each ends at a guard page, so that no loop may read past a view.
class Regions {
 public:
  Regions() {
    for (std::uint32_t i = 0; i < 2 * kCores; ++i)
      EXPECT_EQ(mprotect(memory_ + 2 * i * page_, page_, PROT_READ | PROT_WRITE), 0);
  }
  Regions(const Regions&) = delete;
  ~Regions() { munmap(memory_, bytes_); }

  float* data(std::size_t index) const {
    return reinterpret_cast<float*>(memory_ + (2 * index + 1) * page_) - kRegion;
  }
  GlobalTensor<float> tensor(std::size_t index) const {
    GlobalTensor<float> tensor;
    tensor.SetGlobalBuffer(data(index));
    return tensor;
  }

 private:
  const std::size_t page_ = sysconf(_SC_PAGESIZE);
  const std::size_t bytes_ = page_ * 4 * kCores;
  char* const memory_ =
      static_cast<char*>(mmap(nullptr, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
};

class RandomProgram {
 public:
  RandomProgram(unsigned seed, const Regions& regions)
      : random_(seed * kCores + GetBlockIdx()), regions_(regions) {
    for (int i = 0; i < 2; ++i) {
      pipe_.InitBuffer(inputs_[i], kTile * sizeof(float));
      pipe_.InitBuffer(outputs_[i], kTile * sizeof(float));
      buffers_[i] = inputs_[i].Get<float>();
      buffers_[2 + i] = outputs_[i].Get<float>();
    }
    offsets_ = make_local<std::uint32_t>(pipe_, kTile);
    scratch_ = make_local<float>(pipe_, 8 * kTile);
  }

  // After each wait the cores swap regions, and so overwrite what others have views of.
  void run() {
    for (std::uint32_t phase = 0; phase < 3; ++phase) {
      gm_ = regions_.tensor((GetBlockIdx() + phase) % kCores);
      for (std::uint32_t steps = pick(40); steps > 0; --steps) pick(3) == 0 ? other_unit() : step();
      SyncAll();
    }
    gm_ = regions_.tensor(kCores + GetBlockIdx());
    for (int i = 0; i < 4; ++i) DataCopy(gm_[i * kTile], buffers_[i], kTile);
  }

 private:
  std::uint32_t pick(std::uint32_t choices) { return random_() % choices; }
  // Few distinct places, so that they often meet.
  GlobalTensor<float> somewhere() { return gm_[pick(7) * 64 + (pick(4) == 0 ? pick(60) : 0)]; }
  LocalTensor<float> buffer() { return buffers_[pick(4)]; }

  void step() {
    const std::uint32_t count = pick(2) == 0 ? kTile : 8 * (1 + pick(16));
    const std::uint32_t offset = pick(4) == 0 ? 8 * pick((kTile - count) / 8 + 1) : 0;
    const LocalTensor<float> dst = buffer()[offset];
    const LocalTensor<float> src0 = buffer()[offset];
    const LocalTensor<float> src1 = buffer()[offset];
    const GlobalTensor<float> place = somewhere();
    const std::uint32_t index = pick(count);
    switch (pick(16)) {
      case 0:
      case 1:
      case 2:
      case 3:
        return DataCopy(dst, place, count);
      case 4:
      case 5:
        return DataCopy(place, src0, count);
      case 6:
      case 7:
      case 8:
        Add(dst, src0, src1, static_cast<std::int32_t>(count));
        return DataCopy(place, dst, count);
      case 9:
        return Add(dst, src0, src1, static_cast<std::int32_t>(index));
      case 10:
        return Add(buffers_[pick(4)], buffers_[0], buffers_[3], 1 + pick(64), 2, {});
      case 11:
        SetAtomicAdd<float>();
        DataCopy(place, src0, count);
        return SetAtomicNone();
      case 12:
        return pick(2) == 0 ? dst.SetValue(index, place.GetValue(index))
                            : place.SetValue(index, src0.GetValue(index));
      case 13:
        return pick(2) == 0 ? DataCopyPad(dst, place, {1, 4 * index + 4, 0, 0, 0}, {})
                            : DataCopyPad(place, src0, {1, 4 * index + 4, 0, 0, 0});
      case 14:
        return DataCopy(dst, src0, count);
      default:
        if (pick(20) == 0) dst.GetPhyAddr()[index] += 1;
        Cast(buffers_[2].ReinterpretCast<half>(), buffers_[pick(2)], RoundMode::CAST_NONE, kTile);
        if (pick(2) == 0) DataCopy(place, buffers_[2], kTile / 2);
    }
  }

  // A call outside the copies and Add. Its source is often a view that ends at the guard page.
  void other_unit() {
    const std::uint32_t whole = pick(2) == 0 ? kTile : 8 * (1 + pick(16));
    const std::uint32_t count = whole - pick(2) * pick(8);
    const auto signed_count = static_cast<std::int32_t>(count);
    const std::uint32_t first = pick(4);
    const LocalTensor<float> src = buffers_[first];
    const LocalTensor<float> apart = buffers_[(first + 1 + pick(3)) % 4];
    const LocalTensor<float> dst = buffer();
    const LocalTensor<float> other = buffer();
    const auto bytes = scratch_.ReinterpretCast<std::uint8_t>();
    const std::uint32_t lanes = 1 + pick(64);
    const std::uint32_t times = 1 + pick(2);
    const std::uint64_t bits[2] = {random_() << 32 | random_(), 0};
    std::uint64_t kept = 0;
    if (pick(2) == 0) DataCopy(src, pick(2) == 0 ? gm_[kRegion - whole] : somewhere(), whole);
    switch (pick(24)) {
      case 0:
        ReduceSum(dst, src, scratch_, signed_count);
        break;
      case 1:
        ReduceMax(dst[8], src, scratch_, signed_count, lanes % 2 == 0);
        break;
      case 2:
        WholeReduceMin(apart, src, lanes, times, 1, 1, 8);
        break;
      case 3:
        BlockReduceSum(apart, src, times, lanes, 1, 1, 8);
        break;
      case 4:
        Compare(apart.ReinterpretCast<std::uint8_t>(), src, other, CMPMODE::LT, 64 * times);
        break;
      case 5:
        CompareScalar(apart.ReinterpretCast<std::uint8_t>(), src, 500.0F, CMPMODE::GT, lanes, times,
                      {});
        break;
      case 6:
        Select(dst, buffer().ReinterpretCast<std::uint8_t>(), src, other,
               SELMODE::VSEL_TENSOR_TENSOR_MODE, count);
        break;
      case 7:
        Duplicate(dst, 3.0F, signed_count);
        break;
      case 8:
        Duplicate(dst, 5.0F, bits, times, 1, 8);
        break;
      case 9:
      case 10:
        for (std::uint32_t i = 0; i < count; ++i) offsets_.SetValue(i, 4 * pick(count));
        times == 1 ? Gather(dst, src, offsets_, 0, count)
                   : Gather(apart, src, offsets_, 0, bits, count / 64, 8);
        break;
      case 11:
        GatherMask(dst, src, static_cast<std::uint8_t>(1 + pick(2)), true, count, {1, 1, 8, 0},
                   kept);
        break;
      case 12:
        Brcb(apart, src, times, {1, 8});
        break;
      case 13:
        Ceil(apart, src, bytes, count);
        break;
      case 14:
        Sigmoid(apart, src, count);
        break;
      case 15:
        SoftMax(dst, src, SoftMaxTiling{}, {1, whole, 1, count});
        break;
      case 16:
        Sum(apart, src, bytes, {1, whole, count});
        break;
      case 17:
        Axpy(dst, src, 0.5F, signed_count);
        break;
      case 18:
        Muls(dst, src, 0.5F, bits, times, {});
        break;
      case 19:
        Sub(apart, src, src, lanes, times, {1, 1, 0, 8, 8, 1});
        break;
      case 20:
        Sort32(scratch_, src, other.ReinterpretCast<std::uint32_t>(), times);
        DataCopy(dst, scratch_, 64);
        break;
      case 21:
        CreateVecIndex(dst, 1.0F, count);
        break;
      case 22:
        Cast(apart, src.ReinterpretCast<half>(), RoundMode::CAST_NONE, count);
        break;
      default:
        Exp(dst, src, signed_count);
    }
    if (pick(2) == 0) DataCopy(somewhere(), pick(2) == 0 ? dst : apart, whole);
  }

  std::mt19937 random_;
  const Regions& regions_;
  TPipe pipe_;
  TBuf<TPosition::VECIN> inputs_[2];
  TBuf<TPosition::VECOUT> outputs_[2];
  LocalTensor<float> buffers_[4];
  LocalTensor<std::uint32_t> offsets_;
  LocalTensor<float> scratch_;
  GlobalTensor<float> gm_;
};

std::vector<std::uint32_t> run_program(unsigned seed, Mode mode) {
  const Regions regions;
  for (std::uint32_t i = 0; i < kCores * kRegion; ++i)
    regions.data(i / kRegion)[i % kRegion] = static_cast<float>(i) / 4;
  EXPECT_TRUE(
      succeeded(run_kernel([&] { RandomProgram(seed, regions).run(); }, {.mode = mode}, kCores)))
      << seed;
  std::vector<std::uint32_t> words(std::size_t{2} * kCores * kRegion);
  for (std::size_t i = 0; i < 2 * kCores; ++i)
    std::memcpy(&words[i * kRegion], regions.data(i), kRegion * sizeof(float));
  return words;
}

void compare_modes(unsigned first_seed, unsigned seeds) {
  for (unsigned seed = first_seed; seed < first_seed + seeds; ++seed) {
    ASSERT_TRUE(run_program(seed, Mode::Fast) == run_program(seed, Mode::Exact)) << "seed " << seed;
  }
}

TEST(FastMode, LeavesTheSameBytesAsExactMode) { compare_modes(0, 300); }
TEST(SlowFastMode, LeavesTheSameBytesAsExactMode) { compare_modes(1000, 5000); }

}  // namespace
}  // namespace hostcore::testing
