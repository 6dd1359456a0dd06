#include <algorithm>

#include "support/kernel_test.h"

// The device knows its local memories, and nothing of the buffers in them.
namespace hostcore::testing {
namespace {

using namespace AscendC;

// Runs in every mode and on every instruction set. Only the checker may object, and with `id`.
void expect_everywhere(void (*kernel)(TPipe&, GlobalTensor<float>),
                       const std::vector<float>& expected, FaultId id, const char* text,
                       Severity severity = Severity::Error) {
  for (const Mode mode : {Mode::Exact, Mode::Fast, Mode::Check}) {
    for (const Isa isa : available_isas()) {
      SCOPED_TRACE(std::string(name_of(mode)) + " on " + name_of(isa));
      const GmArray<float> gm(256);
      for (std::size_t i = 0; i < gm.size(); ++i) gm[i] = static_cast<float>(i);
      const LaunchResult result = run_kernel(
          [&] {
            TPipe pipe;
            kernel(pipe, gm.tensor());
          },
          {.mode = mode, .isa = isa});
      EXPECT_EQ(result.ok(), mode != Mode::Check || severity != Severity::Error);
      EXPECT_EQ(std::ranges::any_of(result.findings,
                                    [&](const Fault& fault) {
                                      return fault.id == id &&
                                             fault.message.find(text) != std::string::npos;
                                    }),
                mode == Mode::Check);
      EXPECT_EQ(std::vector(gm.data(), gm.data() + expected.size()), expected);
    }
  }
}

TEST(Overrun, LandsInTheNextBufferEvenIfThatIsAViewOfGm) {
  expect_everywhere(
      [](TPipe& pipe, GlobalTensor<float> gm) {
        const auto first = make_local<float>(pipe, 8);
        const auto second = make_local<float>(pipe, 64);
        DataCopy(second, gm[100], 64);
        PipeBarrier<PIPE_ALL>();
        Duplicate(first, -1.0F, 10);
        PipeBarrier<PIPE_ALL>();
        DataCopy(gm, second, 64);
      },
      {-1, -1, 102, 103}, FaultId::LocalBounds, "8 bytes past the end of its buffer");
}

TEST(Overrun, ReadsTheBufferBefore) {
  expect_everywhere(
      [](TPipe& pipe, GlobalTensor<float> gm) {
        const auto first = make_local<float>(pipe, 64);
        const auto second = make_local<float>(pipe, 8);
        DataCopy(first, gm, 64);
        PipeBarrier<PIPE_ALL>();
        Adds(second, second[-8], 0.0F, 8);
        PipeBarrier<PIPE_ALL>();
        DataCopy(gm, second, 8);
      },
      {56, 57, 58}, FaultId::LocalBounds, "32 bytes before its buffer");
}

TEST(Overrun, AWholeRepeatOverShortNeighboursReadsBeforeItWrites) {
  expect_everywhere(
      [](TPipe& pipe, GlobalTensor<float> gm) {
        const auto x = make_local<float>(pipe, 8);
        const auto y = make_local<float>(pipe, 8);
        const auto sum = make_local<float>(pipe, 8);
        DataCopy(x, gm[10], 8);
        DataCopy(y, gm[20], 8);
        PipeBarrier<PIPE_ALL>();
        Add(sum, x, y, 64);
        PipeBarrier<PIPE_ALL>();
        DataCopy(gm, sum, 8);
      },
      {30, 32, 34, 36, 38, 40, 42, 44}, FaultId::LocalBounds, "Add's", Severity::Warning);
}

TEST(Overrun, BuffersPastTheEndOfUbAreHarmlessWhileUntouched) {
  expect_everywhere(
      [](TPipe& pipe, GlobalTensor<float> gm) {
        make_local<float>(pipe, 40960);
        const auto straddling = make_local<float>(pipe, 16384);
        EXPECT_EQ(make_local<float>(pipe, 64).GetSize(), 64U);
        Duplicate(straddling, 3.0F, 8192);
        PipeBarrier<PIPE_ALL>();
        DataCopy(gm, straddling[8184], 8);
      },
      {3, 3}, FaultId::Capacity, "InitBuffer overflows UB", Severity::Warning);
}

}  // namespace
}  // namespace hostcore::testing
