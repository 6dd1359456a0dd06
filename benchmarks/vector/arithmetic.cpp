// Dense instructions on 16 KiB of floats, beside a plain xsimd loop over the same bytes. In the
// half rows the peer is our own float instruction on as many elements.
#include <xsimd/xsimd.hpp>

#include "hostcore/launch.h"
#include "kernel_operator.h"
#include "support/versus.h"

namespace {

using AscendC::LocalTensor;
using Floats = xsimd::batch<float>;

constexpr int kCount = 4096;
constexpr int kCallsPerSample = 50;

template <class T>
struct Tile {
  explicit Tile(AscendC::TPipe& pipe) {
    for (LocalTensor<T>* tensor : {&y, &a, &b}) {
      AscendC::TBuf<> buffer;
      pipe.InitBuffer(buffer, kCount * sizeof(T));
      *tensor = buffer.Get<T>();
      AscendC::ArithProgression(*tensor, 0.25, 0.001, kCount);
      // Results that nothing could read would never be computed.
      benchmark::DoNotOptimize(tensor->GetPhyAddr());
    }
  }
  LocalTensor<T> y, a, b;
};

template <class Body>
void on_a_core(benchmark::State& state, Body body) {
  const auto result = hostcore::launch({}, [&] {
    AscendC::TPipe pipe;
    body(pipe);
  });
  if (!result.ok()) state.SkipWithError(to_string(*result.error()).c_str());
}

template <class Ours, class Plain>
void add_rows(const std::string& name, Ours ours, Plain plain) {
  const auto against_xsimd = [=](benchmark::State& state) {
    on_a_core(state, [&](AscendC::TPipe& pipe) {
      const Tile<float> tile(pipe);
      const auto loop = [=, y = tile.y.GetPhyAddr(), a = tile.a.GetPhyAddr(),
                         b = tile.b.GetPhyAddr()] {
        // Copies, which the stores cannot alias.
        float* const to = y;
        const float* const first = a;
        const float* const second = b;
        for (std::size_t i = 0; i < kCount; i += Floats::size)
          plain(Floats::load_unaligned(first + i), Floats::load_unaligned(second + i))
              .store_unaligned(to + i);
      };
      hostcore::bench::versus(
          state, [&] { ours(tile); }, loop, kCallsPerSample);
    });
  };
  const auto against_float = [=](benchmark::State& state) {
    on_a_core(state, [&](AscendC::TPipe& pipe) {
      const Tile<half> halves(pipe);
      const Tile<float> floats(pipe);
      hostcore::bench::versus(
          state, [&] { ours(halves); }, [&] { ours(floats); }, kCallsPerSample);
    });
  };
  benchmark::RegisterBenchmark((name + "/float_vs_xsimd").c_str(), against_xsimd)->UseManualTime();
  benchmark::RegisterBenchmark((name + "/half_vs_float").c_str(), against_float)->UseManualTime();
}

#define ROWS(Name, plain, ...)                                               \
  add_rows(                                                                  \
      #Name, [](const auto& t) { AscendC::Name(t.y, __VA_ARGS__, kCount); }, \
      [](Floats a, [[maybe_unused]] Floats b) { return plain; })

const bool kRegistered = [] {
  ROWS(Add, a + b, t.a, t.b);
  ROWS(Mul, a * b, t.a, t.b);
  ROWS(Div, a / b, t.a, t.b);
  ROWS(Max, xsimd::max(a, b), t.a, t.b);
  ROWS(Muls, a * 1.5F, t.a, 1.5F);
  ROWS(Maxs, xsimd::max(a, Floats(1.5F)), t.a, 1.5F);
  ROWS(Relu, xsimd::max(a, Floats(0.0F)), t.a);
  ROWS(Abs, xsimd::abs(a), t.a);
  ROWS(Sqrt, xsimd::sqrt(a), t.a);
  ROWS(Exp, xsimd::exp(a), t.a);
  ROWS(Ln, xsimd::log(a), t.a);
  ROWS(Sigmoid, 1.0F / (1.0F + xsimd::exp(-a)), t.a);
  ROWS(Gelu, a / (1.0F + xsimd::exp(a * (-1.5957691F - 0.0713548F * a * a))), t.a);
  ROWS(Tanh, xsimd::tanh(a), t.a);
  ROWS(Erf, xsimd::erf(a), t.a);
  ROWS(Sin, xsimd::sin(a), t.a);
  return true;
}();

}  // namespace
