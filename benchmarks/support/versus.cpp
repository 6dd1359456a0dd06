#include "support/versus.h"

#include <algorithm>
#include <chrono>
#include <vector>

namespace hostcore::bench {
namespace {

double seconds_for(const std::function<void()>& work, int calls) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

}  // namespace

void versus(benchmark::State& state, const std::function<void()>& ours,
            const std::function<void()>& peer, int calls) {
  ours();
  peer();
  std::vector<double> our_times;
  std::vector<double> peer_times;
  std::vector<double> speeds;
  while (state.KeepRunning()) {
    peer_times.push_back(seconds_for(peer, calls));
    our_times.push_back(seconds_for(ours, calls));
    speeds.push_back(peer_times.back() / our_times.back());
    state.SetIterationTime(our_times.back());
  }
  state.counters["ours_us"] = median(our_times) * 1e6 / calls;
  state.counters["peer_us"] = median(peer_times) * 1e6 / calls;
  state.counters["speed"] = median(speeds);
}

}  // namespace hostcore::bench
