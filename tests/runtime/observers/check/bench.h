#pragma once

#include <algorithm>
#include <numeric>

#include "hostcore/check.h"
#include "support/kernel_test.h"

namespace hostcore::testing {

inline constexpr std::uint32_t kCount = 1024;

// The buffers of a test kernel: x holds 1, 2, 3..., z and the flags are cleared by the host, and
// `fresh` is as it was allocated.
struct Buffers {
  Buffers() {
    std::iota(x.data(), x.data() + kCount, 1.0F);
    std::fill_n(z.data(), kCount, 0.0F);
    std::fill_n(flags.data(), kCount, 0);
  }

  GmArray<float> x{kCount};
  GmArray<float> z{kCount};
  GmArray<float> fresh{kCount};
  GmArray<std::int32_t> flags{kCount};
};

// What a test kernel starts with, on each core.
struct Bench {
  explicit Bench(const Buffers& buffers)
      : x(buffers.x.tensor()),
        z(buffers.z.tensor()),
        fresh(buffers.fresh.tensor()),
        flags(buffers.flags.tensor()) {}

  template <AscendC::HardEvent kEvent>
  void order() {
    const AscendC::TEventID id = pipe.FetchEventID(kEvent);
    AscendC::SetFlag<kEvent>(id);
    AscendC::WaitFlag<kEvent>(id);
  }
  static void drain() { AscendC::PipeBarrier<PIPE_ALL>(); }
  // Fills `a` from x.
  void load() {
    AscendC::DataCopy(a, x, kCount);
    drain();
  }
  template <class T>
  static void flush(const AscendC::GlobalTensor<T>& tensor) {
    AscendC::DataCacheCleanAndInvalid<T, AscendC::CacheLine::SINGLE_CACHE_LINE>(tensor);
  }

  AscendC::GlobalTensor<float> x, z, fresh;
  AscendC::GlobalTensor<std::int32_t> flags;
  AscendC::TPipe pipe;
  AscendC::LocalTensor<float> a = make_local<float>(pipe, kCount);
  AscendC::LocalTensor<float> b = make_local<float>(pipe, kCount);
  const std::uint32_t core = static_cast<std::uint32_t>(AscendC::GetBlockIdx());
};

inline LaunchResult run_checked(const Buffers& buffers, const std::function<void(Bench&)>& kernel,
                                std::uint32_t cores = 1, const CheckOptions& options = {},
                                std::span<const GmBuffer> declared = {}) {
  return launch(
      {.block_dim = cores,
       .buffers = declared,
       .options = {.mode = Mode::Check, .check = &options}},
      [&](auto*...) {
        Bench bench(buffers);
        kernel(bench);
      },
      buffers.x.address(), buffers.z.address(), buffers.fresh.address(), buffers.flags.address());
}

inline std::string text_of(const LaunchResult& result) {
  std::string text;
  for (const Fault& fault : result.findings) text += to_string(fault);
  return text;
}

using Verdict = std::vector<std::pair<FaultId, Severity>>;

inline void expect_verdict(const Verdict& expected, const std::function<void(Bench&)>& kernel,
                           std::uint32_t cores = 1) {
  const LaunchResult result = run_checked(Buffers(), kernel, cores);
  Verdict found;
  for (const Fault& fault : result.findings) found.emplace_back(fault.id, fault.severity);
  EXPECT_EQ(found, expected) << text_of(result);
}

inline void store(Bench& k, const AscendC::LocalTensor<float>& from, std::uint32_t count) {
  k.drain();
  AscendC::DataCopy(k.z, from, count);
}

}  // namespace hostcore::testing
