#include <algorithm>
#include <cstring>
#include <random>
#include <xsimd/xsimd.hpp>

#include "hostcore/launch.h"
#include "kernel_operator.h"
#include "support/versus.h"

// Dense reductions, Gather and Brcb on a 16 KiB tile, each beside a plain loop over as many bytes
// of floats. The plain sum adds in whatever order is fastest.
namespace {

using namespace AscendC;
using Floats = xsimd::batch<float>;

constexpr uint32_t kTileBytes = 16384;
constexpr uint32_t kFloats = kTileBytes / sizeof(float);
constexpr int kCalls = 200;

struct Plain {
  alignas(64) float x[kFloats];
  alignas(64) float y[kFloats + 16];
  alignas(64) uint32_t offsets[kFloats];
};

template <class T>
struct Tiles {
  static constexpr uint32_t kCount = kTileBytes / sizeof(T);
  LocalTensor<T> x, y;
  LocalTensor<uint32_t> offsets;
};

template <class Combine>
void plain_fold(Plain& plain, Combine combine) {
  Floats parts[4];
  for (size_t j = 0; j < 4; ++j) parts[j] = Floats::load_aligned(plain.x + j * Floats::size);
  for (size_t i = 4 * Floats::size; i < kFloats; i += 4 * Floats::size) {
#pragma GCC unroll 4
    for (size_t j = 0; j < 4; ++j) {
      parts[j] = combine(parts[j], Floats::load_aligned(plain.x + i + j * Floats::size));
    }
  }
  combine(combine(parts[0], parts[1]), combine(parts[2], parts[3])).store_aligned(plain.y);
}

void plain_sum(Plain& plain) {
  plain_fold(plain, [](Floats a, Floats b) { return a + b; });
}

void plain_max(Plain& plain) {
  plain_fold(plain, [](Floats a, Floats b) { return xsimd::max(a, b); });
}

void plain_gather(Plain& plain) {
  for (uint32_t i = 0; i < kFloats; ++i) plain.y[i] = plain.x[plain.offsets[i]];
}

void plain_brcb(Plain& plain) {
  for (uint32_t i = 0; i < kFloats / 8; ++i) std::fill_n(plain.y + 8 * i, 8, float{plain.x[i]});
}

template <class T>
void measure(benchmark::State& state, void (*ours)(const Tiles<T>&), void (*peer)(Plain&)) {
  static Plain plain;
  const auto kernel = [&] {
    constexpr uint32_t kCount = Tiles<T>::kCount;
    TPipe pipe;
    TBuf<> x, y, offsets;
    pipe.InitBuffer(x, kTileBytes);
    pipe.InitBuffer(y, kTileBytes);
    pipe.InitBuffer(offsets, kCount * sizeof(uint32_t));
    const Tiles<T> tiles{x.Get<T>(), y.Get<T>(), offsets.Get<uint32_t>()};
    std::mt19937 random(1);
    for (uint32_t i = 0; i < kCount; ++i) {
      tiles.x.SetValue(i, plain.x[i % kFloats] = static_cast<float>(random() % 1000) / 512 - 1);
      tiles.offsets.SetValue(i, (plain.offsets[i % kFloats] = random() % kFloats) * sizeof(T));
    }
    const auto plain_call = [&] {
      peer(plain);
      benchmark::ClobberMemory();
    };
    hostcore::bench::versus(
        state, [&] { ours(tiles); }, plain_call, kCalls);
  };
  const hostcore::LaunchResult result = hostcore::launch({}, kernel);
  if (!result.ok()) state.SkipWithError(result.error()->message.c_str());
}

template <class T>
bool add_rows() {
  using In = const Tiles<T>&;
  const auto add = [](const char* name, void (*ours)(In), void (*peer)(Plain&)) {
    const std::string row = std::string(name) + "/" + name_of(hostcore::dtype_of<T>);
    benchmark::RegisterBenchmark(row.c_str(), measure<T>, ours, peer)->UseManualTime();
  };
  constexpr uint32_t kRepeats = kTileBytes / 256;
  constexpr uint32_t kLanes = 256 / sizeof(T);
  add(
      "ReduceSum", [](In t) { ReduceSum(t.y, t.x, t.y, t.kCount); }, plain_sum);
  add(
      "ReduceMax", [](In t) { ReduceMax(t.y, t.x, t.y, t.kCount); }, plain_max);
  add(
      "WholeReduceSum", [](In t) { WholeReduceSum(t.y, t.x, kLanes, kRepeats, 1, 1, 8); },
      plain_sum);
  add(
      "BlockReduceMax", [](In t) { BlockReduceMax(t.y, t.x, kRepeats, kLanes, 1, 1, 8); },
      plain_max);
  add(
      "Gather", [](In t) { Gather(t.y, t.x, t.offsets, 0, t.kCount); }, plain_gather);
  add(
      "Brcb",
      [](In t) {
        Brcb(t.y, t.x, kRepeats, {1, 8});
      },
      plain_brcb);
  return true;
}

[[maybe_unused]] const bool registered = add_rows<float>() && add_rows<half>();

}  // namespace
