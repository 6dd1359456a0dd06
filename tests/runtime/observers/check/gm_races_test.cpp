#include <random>
#include <set>

#include "runtime/observers/check/bench.h"

// Accesses to GM wait unchecked until a buffer is used in a second way. None may be lost meanwhile.
namespace hostcore::testing {
namespace {

using namespace AscendC;

TEST(GmRaces, ScatteredStoresRaceExactlyIfTwoCoresShareAnElement) {
  std::mt19937 random(19);
  int races = 0;
  constexpr int kRounds = 200;
  for (int round = 0; round < kRounds; ++round) {
    const std::uint32_t length = round % 2 == 0 ? 8 : 5;
    std::uint32_t starts[2][8];
    std::set<std::uint32_t> first_cores;
    bool shares = false;
    for (const int core : {0, 1}) {
      for (std::uint32_t& start : starts[core]) {
        start = random() % (kCount / 8) * (length == 8 ? 8 : 7);
        for (std::uint32_t i = start; i < start + length; ++i) {
          if (core == 0) first_cores.insert(i);
          shares = shares || (core == 1 && first_cores.contains(i));
        }
      }
    }
    races += shares ? 1 : 0;
    const auto scatter = [&](Bench& k) {
      Duplicate(k.a, k.core + 1.0F, 8);
      for (const std::uint32_t start : starts[k.core]) {
        k.drain();
        DataCopyPad(k.z[start], k.a, {1, length * 4, 0, 0, 0});
      }
    };
    expect_verdict(shares ? Verdict{{FaultId::CoreRace, Severity::Error}} : Verdict{}, scatter, 2);
  }
  EXPECT_GT(races, 20);
  EXPECT_LT(races, kRounds - 20);
}

TEST(GmRaces, ALoopsAccessesKeepTheirOwnTimes) {
  for (const bool loop_stores : {false, true}) {
    for (std::uint32_t tile = 0; tile < 8; ++tile) {
      const auto kernel = [&](Bench& k) {
        k.load();
        for (std::uint32_t i = 0; i < 8; ++i) {
          loop_stores ? DataCopy(k.z[i * 8], k.a, 8) : DataCopy(k.b[i * 8], k.z[i * 8], 8);
          // Each turn ends an epoch, but the other pipe hears only of the first five.
          if (i < 5) {
            loop_stores ? k.order<HardEvent::MTE3_MTE2>() : k.order<HardEvent::MTE2_MTE3>();
          } else {
            loop_stores ? k.order<HardEvent::MTE3_V>() : k.order<HardEvent::MTE2_V>();
          }
        }
        loop_stores ? DataCopy(k.b, k.z[tile * 8], 8) : DataCopy(k.z[tile * 8], k.a, 8);
      };
      expect_verdict(tile < 5 ? Verdict{} : Verdict{{FaultId::PipeRace, Severity::Error}}, kernel);
    }
  }
}

}  // namespace
}  // namespace hostcore::testing
