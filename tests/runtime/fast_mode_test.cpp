#include <random>

#include "support/kernel_test.h"

// Random programs must leave the same GM bytes in fast mode as in exact mode.
namespace hostcore::testing {
namespace {

using namespace AscendC;

constexpr std::uint32_t kCores = 3;
constexpr std::uint32_t kTile = 128;     // elements in a buffer
constexpr std::uint32_t kRegion = 1024;  // of GM for each core

class RandomProgram {
 public:
  RandomProgram(unsigned seed, GlobalTensor<float> gm)
      : random_(seed * kCores + GetBlockIdx()), all_gm_(gm) {
    for (int i = 0; i < 2; ++i) {
      pipe_.InitBuffer(inputs_[i], kTile * sizeof(float));
      pipe_.InitBuffer(outputs_[i], kTile * sizeof(float));
      buffers_[i] = inputs_[i].Get<float>();
      buffers_[2 + i] = outputs_[i].Get<float>();
    }
  }

  // After each wait the cores swap regions, and so overwrite what others have views of.
  void run() {
    for (std::uint32_t phase = 0; phase < 3; ++phase) {
      gm_ = all_gm_[(GetBlockIdx() + phase) % kCores * kRegion];
      for (std::uint32_t steps = pick(40); steps > 0; --steps) step();
      SyncAll();
    }
    gm_ = all_gm_[(kCores + GetBlockIdx()) * kRegion];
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

  std::mt19937 random_;
  TPipe pipe_;
  TBuf<TPosition::VECIN> inputs_[2];
  TBuf<TPosition::VECOUT> outputs_[2];
  LocalTensor<float> buffers_[4];
  GlobalTensor<float> all_gm_;
  GlobalTensor<float> gm_;
};

std::vector<std::uint32_t> run_program(unsigned seed, Mode mode) {
  const GmArray<std::uint32_t> gm(2 * kCores * kRegion);
  float* values = reinterpret_cast<float*>(gm.data());
  for (std::uint32_t i = 0; i < kCores * kRegion; ++i) values[i] = static_cast<float>(i);
  EXPECT_TRUE(
      succeeded(run_kernel([&] { RandomProgram(seed, gm.tensor().ReinterpretCast<float>()).run(); },
                           {.mode = mode}, kCores)))
      << seed;
  return gm.values();
}

void compare_modes(unsigned first_seed, unsigned seeds) {
  for (unsigned seed = first_seed; seed < first_seed + seeds; ++seed) {
    ASSERT_TRUE(run_program(seed, Mode::Fast) == run_program(seed, Mode::Exact)) << "seed " << seed;
  }
}

TEST(FastMode, LeavesTheSameBytesAsExactMode) { compare_modes(0, 500); }
TEST(SlowFastMode, LeavesTheSameBytesAsExactMode) { compare_modes(1000, 10000); }

}  // namespace
}  // namespace hostcore::testing
