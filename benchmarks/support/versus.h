#pragma once

#include <benchmark/benchmark.h>

#include <functional>

namespace hostcore::bench {

// Runs the two in turn, so that noise falls on both. The row's time is ours; its counters are each
// side's median in microseconds, and `speed`: the median of the peer's time over ours.
// Register the benchmark with ->UseManualTime(). Each sample is `calls` calls.
void versus(benchmark::State& state, const std::function<void()>& ours,
            const std::function<void()>& peer, int calls = 1);

}  // namespace hostcore::bench
