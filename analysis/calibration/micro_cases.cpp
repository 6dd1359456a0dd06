#include <fmt/core.h>

#include "calibration/cases.h"
#include "kernel_operator.h"
#include "tensors/tensor.h"

namespace hostcore::tools::calibration {
namespace {

using namespace AscendC;

constexpr uint32_t kKiB = 1024;
constexpr uint32_t kMiB = 1 << 20;

// What each turn of a benchmark's loop works on: the core's own piece of GM, and all of its UB.
struct Bench {
  GlobalTensor<uint8_t> gm;
  LocalTensor<uint8_t> ub;
  uint32_t turn;
};

struct Loop {
  uint32_t cores = 1;
  uint32_t piece_bytes = 256 * kKiB;
  uint32_t turns = 16;
};

template <HardEvent kEvent>
void wait_for() {
  SetFlag<kEvent>(0);
  WaitFlag<kEvent>(0);
}

MeasuredPoint looped(std::string setup, double ns, Loop loop,
                     const std::function<void(Bench&)>& body) {
  const auto with_turns = [=](uint32_t turns) {
    return [=](const RunOptions& options) {
      const Tensor gm = allocate_tensor({DType::UInt8, {loop.cores, loop.piece_bytes}});
      const auto kernel = [&](std::uint8_t* start) {
        TPipe pipe;
        TBuf<TPosition::VECCALC> buffer;
        pipe.InitBuffer(buffer, 160 * kKiB);
        Bench bench{{}, buffer.Get<uint8_t>(), 0};
        bench.gm.SetGlobalBuffer(start + GetBlockIdx() * loop.piece_bytes);
        for (; bench.turn < turns; ++bench.turn) body(bench);
      };
      return launch({.block_dim = loop.cores, .type = KernelType::VectorOnly, .options = options},
                    kernel, gm.data);
    };
  };
  return {std::move(setup), ns / 1000, with_turns(2 * loop.turns), with_turns(loop.turns),
          static_cast<double>(loop.turns)};
}

// One copy, and a wait for it.
MeasuredPoint copy(bool loads, uint16_t rows, uint32_t row_bytes, uint32_t gap, uint32_t cores,
                   double ns) {
  return looped(fmt::format("{} x {} {} x {} B, gap {}", cores, loads ? "load" : "store", rows,
                            row_bytes, gap),
                ns, {.cores = cores}, [=](Bench& bench) {
                  if (loads) {
                    DataCopyPad(bench.ub, bench.gm, DataCopyExtParams(rows, row_bytes, gap, 0, 0),
                                {});
                    return wait_for<HardEvent::MTE2_S>();
                  }
                  DataCopyPad(bench.gm, bench.ub, DataCopyExtParams(rows, row_bytes, 0, gap, 0));
                  wait_for<HardEvent::MTE3_S>();
                });
}

// Each core goes round its piece in copies of 32 KiB, with several under way.
MeasuredPoint stream(bool loads, uint32_t cores, uint32_t mib, double gb_per_s) {
  constexpr uint32_t kCopy = 32 * kKiB;
  const auto piece = static_cast<uint32_t>(uint64_t{mib} * kMiB / cores / kCopy * kCopy);
  return looped(fmt::format("{} x {}, {} MiB in all", cores, loads ? "loads" : "stores", mib),
                static_cast<double>(kCopy) * cores / gb_per_s, {cores, piece, piece / kCopy},
                [=](Bench& bench) {
                  const GlobalTensor<uint8_t> place =
                      bench.gm[uint64_t{bench.turn} * kCopy % piece];
                  loads ? DataCopy(bench.ub, place, kCopy) : DataCopy(place, bench.ub, kCopy);
                });
}

MeasuredPoint adds(uint32_t count, int32_t floats, bool waits, double ns) {
  return looped(fmt::format("{} Add{} of {} floats", count, count == 1 ? "" : "s", floats), ns, {},
                [=](Bench& bench) {
                  const LocalTensor<float> all = bench.ub.ReinterpretCast<float>();
                  for (uint32_t i = 0; i < count; ++i) {
                    Add(all[i * floats], all[i * floats], all[count * floats], floats);
                  }
                  if (waits) wait_for<HardEvent::V_S>();
                });
}

MeasuredPoint scalar_loop(double ns) {
  return looped("GetValue and SetValue in UB", ns, {}, [](Bench& bench) {
    const LocalTensor<float> values = bench.ub.ReinterpretCast<float>();
    values.SetValue(bench.turn, values.GetValue(bench.turn) * 2);
  });
}

MeasuredPoint empty_launch(uint32_t blocks, double us) {
  return {fmt::format("{} blocks", blocks), us, [=](const RunOptions& options) {
            return launch({.block_dim = blocks, .type = KernelType::VectorOnly, .options = options},
                          [] {});
          }};
}

std::vector<MeasuredPoint> strided_copies() {
  struct Row {
    uint16_t rows;
    uint32_t bytes;
    uint32_t gap;
    double ns[2][3];  // stores and then loads, on 1, 8 and 48 cores; 0 if not measured
  };
  constexpr Row kRows[] = {{16, 32, 0, {{131, 150, 165}, {106, 135, 143}}},
                           {16, 32, 480, {{155, 171, 179}, {137, 147, 163}}},
                           {16, 480, 32, {{252, 515, 534}, {238, 327, 420}}},
                           {16, 512, 512, {{162, 179, 194}, {145, 162, 175}}},
                           {16, 1024, 0, {{204, 202, 221}, {192, 217, 246}}},
                           {64, 512, 0, {{0, 0, 364}, {0, 0, 347}}}};
  constexpr uint32_t kCores[] = {1, 8, 48};
  std::vector<MeasuredPoint> points;
  for (const Row& row : kRows) {
    for (const bool loads : {true, false}) {
      for (std::size_t i = 0; i < std::size(kCores); ++i) {
        const double ns = row.ns[loads ? 1 : 0][i];
        if (ns != 0) points.push_back(copy(loads, row.rows, row.bytes, row.gap, kCores[i], ns));
      }
    }
  }
  return points;
}

}  // namespace

std::vector<MeasuredCase> micro_cases() {
  constexpr double kCycle = 1000.0 / 1650;
  std::vector<MeasuredCase> cases = {
      {"M1",
       "One turn of a loop",
       "Ascend910_9362",
       {adds(1, 64, false, 27 * kCycle), adds(1, 128, false, 30 * kCycle),
        adds(8, 64, false, 188 * kCycle), copy(true, 1, 4 * kKiB, 0, 1, 138),
        copy(true, 1, 32 * kKiB, 0, 1, 279), copy(true, 1, 128 * kKiB, 0, 1, 744),
        copy(false, 1, 4 * kKiB, 0, 1, 156), copy(false, 1, 32 * kKiB, 0, 1, 289),
        copy(false, 1, 128 * kKiB, 0, 1, 809)}},
      {"M2a", "One strided copy and its wait", "Ascend910_9382", strided_copies()},
      {"M2b",
       "One 32 KiB copy of a stream",
       "Ascend910_9382",
       {stream(true, 1, 1, 230.4), stream(false, 1, 1, 200), stream(true, 1, 64, 35),
        stream(false, 1, 64, 35)}},
      {"M3a",
       "One 32 KiB copy of a stream",
       "Ascend950",
       {stream(true, 1, 4, 162), stream(true, 16, 8, 1309), stream(true, 64, 8, 5078),
        stream(false, 1, 4, 204), stream(false, 16, 8, 1515), stream(false, 64, 8, 4973),
        stream(true, 64, 120, 4470), stream(true, 64, 192, 3200), stream(true, 64, 384, 2440),
        stream(true, 4, 1024, 144), stream(true, 64, 1024, 2074), stream(false, 64, 1024, 2098)}},
      {"M3b",
       "One call and its wait",
       "Ascend950",
       {copy(true, 1, 256, 0, 1, 156), copy(true, 1, kKiB, 0, 1, 172),
        copy(false, 1, 256, 0, 1, 125), copy(false, 1, kKiB, 0, 1, 131), adds(1, 32, true, 58),
        adds(1, 2048, true, 85), adds(1, 8192, true, 208), scalar_loop(21)}},
      {"M4",
       "An empty kernel",
       "Ascend910B4",
       {empty_launch(1, 0.73), empty_launch(4, 0.68), empty_launch(8, 0.85), empty_launch(16, 1.20),
        empty_launch(32, 1.90), empty_launch(40, 2.25)}}};
  for (MeasuredCase& each : cases) each.is_sweep = false;
  return cases;
}

}  // namespace hostcore::tools::calibration
