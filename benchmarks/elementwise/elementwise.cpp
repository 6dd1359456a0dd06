#include "hostcore/elementwise.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "support/plain_loops.h"
#include "support/versus.h"

// Add and Ceil beside a plain loop: in exact mode, one with ordinary stores, and in fast mode, the
// limit. Rows are named group/operator/dtype/setting.
namespace hostcore::bench {
namespace {

constexpr std::uint64_t kLarge = 32 << 20;

struct Case {
  bool is_add;
  DType type;
  std::uint64_t count;
  Mode mode;
  TilingChoice tiling;
};

GmPointer filled(const Case& work) {
  GmPointer memory(static_cast<std::uint8_t*>(gm_allocate(bytes_of(work.type, work.count))));
  if (work.type == DType::Float16) {
    std::fill_n(reinterpret_cast<Half*>(memory.get()), work.count, Half(1.25F));
  } else {
    std::fill_n(reinterpret_cast<float*>(memory.get()), work.count, 1.25F);
  }
  return memory;
}

void require_ok(const LaunchResult& result) {
  if (result.ok()) return;
  std::fputs(to_string(*result.error()).c_str(), stderr);
  std::exit(1);
}

void measure(benchmark::State& state, const Case& work) {
  const GmPointer x = filled(work);
  const GmPointer y = filled(work);
  const GmPointer z = filled(work);
  const RunOptions options{.mode = work.mode};
  const bool stream = work.mode == Mode::Fast && work.count >= kLarge / 4;
  versus(
      state,
      [&] {
        require_ok(work.is_add
                       ? add(work.type, x.get(), y.get(), z.get(), work.count, work.tiling, options)
                       : ceil(work.type, x.get(), z.get(), work.count, work.tiling, options));
      },
      [&] {
        work.is_add ? plain_add(work.type, x.get(), y.get(), z.get(), work.count, stream)
                    : plain_ceil(work.type, x.get(), z.get(), work.count, stream);
      },
      static_cast<int>(std::clamp<std::uint64_t>((4 << 20) / work.count, 1, 200)));
}

void add_row(const std::string& group, const std::string& setting, const Case& work) {
  const std::string name =
      group + (work.is_add ? "/add/" : "/ceil/") + name_of(work.type) + "/" + setting;
  benchmark::RegisterBenchmark(name.c_str(), measure, work)
      ->UseManualTime()
      ->Iterations(work.count > kLarge ? 5 : 15)
      ->Unit(benchmark::kMillisecond);
}

void add_rows(bool is_add, DType type) {
  const Chip* chip = &default_chip();
  const auto size = static_cast<std::uint32_t>(bytes_of(type));
  add_row("exact", "910B", {is_add, type, kLarge, Mode::Exact, {chip}});
  add_row("fast", "910B", {is_add, type, kLarge, Mode::Fast, {chip}});
  add_row("fast", "one-call", {is_add, type, kLarge, Mode::Fast, {}});
  for (const std::uint32_t bytes : {512, 1024, 2048, 4096, 16384}) {
    for (const std::uint32_t buffers : {1, 2}) {
      add_row("tile", std::to_string(bytes) + "B/buffers:" + std::to_string(buffers),
              {is_add,
               type,
               kLarge,
               Mode::Exact,
               {.chip = chip, .tile_elements = bytes / size, .buffers = buffers}});
    }
  }
  for (const std::uint32_t cores : {1, 2, 8, 48, 1024}) {
    add_row("cores", std::to_string(cores), {is_add, type, kLarge, Mode::Exact, {chip, cores}});
  }
  for (const std::uint64_t count : {std::uint64_t{1} << 10, std::uint64_t{1} << 15,
                                    std::uint64_t{1} << 20, kLarge, 10 * kLarge}) {
    add_row("size", std::to_string(count), {is_add, type, count, Mode::Fast, {}});
  }
}

void empty_launch(benchmark::State& state) {
  // An unknown pointer keeps the launch from being judged small and staying on this thread.
  static const char kUnknown = 0;
  const void* argument = state.range(0) != 0 ? &kUnknown : nullptr;
  versus(
      state,
      [&] {
        require_ok(launch(
            {.block_dim = 48}, [](const void*) {}, argument));
      },
      [] {
        tbb::parallel_for(
            0, 48, [](int task) { benchmark::DoNotOptimize(task); }, tbb::simple_partitioner());
      },
      200);
}

const bool kRegistered = [] {
  for (const bool is_add : {true, false}) {
    for (const DType type : {DType::Float32, DType::Float16}) add_rows(is_add, type);
  }
  benchmark::RegisterBenchmark("launch/48", empty_launch)
      ->ArgName("spread")
      ->Arg(0)
      ->Arg(1)
      ->UseManualTime()
      ->Iterations(101);
  return true;
}();

}  // namespace
}  // namespace hostcore::bench
