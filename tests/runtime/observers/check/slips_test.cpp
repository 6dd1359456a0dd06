#include "runtime/observers/check/bench.h"

// What breaks only a rule that no source confirms is one warning, and its legal twin is silent.
namespace hostcore::testing {
namespace {

using namespace AscendC;
using enum FaultId;
using InQueue = TQue<TPosition::VECIN, 1>;

void expect_slip(FaultId id, void (*kernel)(Bench& k, bool bad)) {
  expect_verdict({{id, Severity::Warning}}, [&](Bench& k) { kernel(k, true); });
  expect_verdict({}, [&](Bench& k) { kernel(k, false); });
}

void pass_a_tile(InQueue& in, InQueue& out) {
  in.EnQue(in.AllocTensor<float>());
  out.FreeTensor(out.DeQue<float>());
}

TEST(Slips, ASecondPipeWhileTheFirstLives) {
  expect_slip(BufferProtocol, [](Bench& k, bool bad) {
    if (!bad) k.pipe.Destroy();
    const TPipe second;
  });
}

TEST(Slips, AQueueThatIsFilledThroughACopy) {
  expect_slip(BufferProtocol, [](Bench& k, bool bad) {
    InQueue queue;
    k.pipe.InitBuffer(queue, 1, 256);
    InQueue copy = queue;
    pass_a_tile(copy, bad ? queue : copy);
  });
}

TEST(Slips, AQueueThatOutlivesItsBuffers) {
  expect_slip(BufferProtocol, [](Bench& k, bool bad) {
    InQueue queue;
    k.pipe.InitBuffer(queue, 1, 256);
    k.pipe.Reset();
    if (!bad) k.pipe.InitBuffer(queue, 1, 256);
    pass_a_tile(queue, queue);
  });
}

TEST(Slips, ATensorFromBeforeAResetThatANewBufferOverwrites) {
  expect_slip(LocalBounds, [](Bench& k, bool bad) {
    k.load();
    k.pipe.Reset();
    const auto fresh = make_local<float>(k.pipe, 64);
    Duplicate(fresh, 1.0F, 64);
    store(k, bad ? k.a : fresh, 64);
  });
}

TEST(Slips, ASliceWhoseStartItsNeighbourOverwrites) {
  expect_slip(LocalBounds, [](Bench& k, bool bad) {
    const auto second = k.b[bad ? 96 : 128];
    k.load();
    Abs(second, k.a, 128);
    Sqrt(k.b, k.a, 128);
    Mul(k.a, k.b, second, 128);
  });
}

TEST(Slips, SlicesMayBeReusedAndReadInParts) {
  expect_verdict({}, [](Bench& k) {
    k.load();
    Abs(k.b[64], k.a, 128);
    Sqrt(k.b, k.a, 128);
    Add(k.b, k.b, k.b[64], 64);
  });
}

TEST(Slips, AWorkTensorInsideALaterRepeatOfTheSource) {
  expect_slip(Overlap, [](Bench& k, bool bad) {
    k.load();
    ReduceMax(k.b, k.a, k.a[bad ? 128 : 0], 512);
  });
}

TEST(Slips, ASourceThatIsReadAfterServingAsWork) {
  expect_slip(UndefinedData, [](Bench& k, bool bad) {
    k.load();
    ReduceMax(k.b, k.a, bad ? k.a : k.b, 512);
    store(k, k.a, 512);
  });
}

TEST(Slips, AHighLevelCallInPlaceOrWithAnOperandForScratch) {
  expect_slip(Overlap, [](Bench& k, bool bad) {
    k.load();
    Sigmoid(bad ? k.a : k.b, k.a, 64);
  });
  expect_slip(Overlap, [](Bench& k, bool bad) {
    k.load();
    Tanh(k.b, k.a, k.a[bad ? 0 : 64].ReinterpretCast<std::uint8_t>(), 64);
  });
}

TEST(Slips, ALocalCopyUpIntoItsOwnSource) {
  expect_slip(Overlap, [](Bench& k, bool bad) {
    k.load();
    DataCopy(k.a[bad ? 8 : 0], k.a[bad ? 0 : 8], 256);
  });
}

TEST(Slips, AnElementOffItsBoundary) {
  expect_slip(Alignment, [](Bench& k, bool bad) {
    k.x.ReinterpretCast<std::uint8_t>()[bad ? 2 : 4].ReinterpretCast<float>().GetValue(0);
  });
}

}  // namespace
}  // namespace hostcore::testing
