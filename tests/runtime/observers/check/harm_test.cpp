#include "runtime/observers/check/bench.h"

// A mistake is one finding, and an error only if the device could come to harm.
namespace hostcore::testing {
namespace {

using namespace AscendC;
using enum FaultId;
using enum Severity;

TEST(Harm, AnOverrunIntoFreeMemoryIsAWarning) {
  expect_verdict({{LocalBounds, Warning}}, [](Bench& k) {
    Duplicate(k.b[kCount - 8], 1.0F, 64);
    Adds(k.b[kCount - 8], k.b[kCount - 8], 1.0F, 64);
    store(k, k.b[kCount - 8], 64);
  });
}

TEST(Harm, AnOverrunThatSpoilsANeighboursOutputIsAnError) {
  expect_verdict({{LocalBounds, Error}}, [](Bench& k) {
    Duplicate(k.b, 2.0F, 64);
    Duplicate(k.a[kCount - 8], 1.0F, 16);
    store(k, k.b, 64);
  });
}

TEST(Harm, OneSyncThatWouldEndTwoRacesIsOneFinding) {
  const LaunchResult result = run_checked(Buffers(), [](Bench& k) {
    DataCopy(k.a, k.x, 64);
    k.order<HardEvent::MTE2_V>();
    Abs(k.a, k.a, 64);
    DataCopy(k.z, k.a, 64);
  });
  ASSERT_EQ(result.findings.size(), 1U) << text_of(result);
  EXPECT_NE(text_of(result).find("V_MTE3"), std::string::npos);
}

TEST(Harm, AnAtomicModeOfAnotherTypeIsAnError) {
  expect_verdict({{ParameterRange, Error}}, [](Bench& k) {
    k.load();
    SetAtomicAdd<half>();
    store(k, k.a, 64);
    SetAtomicNone();
  });
}

TEST(Harm, AnOverrunThatGoesOnToLeaveUbIsOneFinding) {
  expect_verdict({{LocalBounds, Error}}, [](Bench& k) {
    for (std::uint32_t i = 0; i < 100'000; i += 512) k.b.SetValue(i, 1.0F);
  });
}

TEST(Harm, AViewMayCoverItsNeighbourButNotDestroyItsData) {
  for (const bool destroys : {false, true}) {
    expect_verdict(destroys ? Verdict{{LocalBounds, Error}} : Verdict{}, [&](Bench& k) {
      LocalTensor<float> first = k.b;
      first.SetSize(64);
      k.load();
      Abs(k.b[64], k.a, 64);
      Abs(first, k.a, destroys ? 128 : 64);
      Adds(first, first, 1.0F, destroys ? 64 : 128);
      store(k, k.b[64], 64);
    });
  }
}

TEST(Harm, TensorsLaidOverEachOtherAreAnError) {
  for (const std::uint32_t second_at : {128U, 256U}) {
    expect_verdict(second_at < 256 ? Verdict{{LocalBounds, Error}} : Verdict{}, [&](Bench& k) {
      const LocalTensor<float> first(TPosition::VECCALC, 16384, 64);
      const LocalTensor<float> second(TPosition::VECCALC, 16384 + second_at, 64);
      DataCopy(first, k.x, 64);
      k.drain();
      DataCopy(second, k.x, 64);
      k.drain();
      Add(k.a, first, second, 64);
    });
  }
}

TEST(Harm, AUseAfterFreeIsAnErrorOnceTheNextOwnerRacesWithIt) {
  expect_verdict({{BufferProtocol, Error}}, [](Bench& k) {
    TQue<TPosition::VECIN, 1> queue;
    k.pipe.InitBuffer(queue, 1, 256);
    for (int i = 0; i < 2; ++i) {
      LocalTensor<float> tile = queue.AllocTensor<float>();
      DataCopy(tile, k.x, 64);
      queue.EnQue(tile);
      queue.FreeTensor(tile = queue.DeQue<float>());
      Abs(k.a, tile, 64);
    }
  });
}

TEST(Harm, ATensorHeldToTheEndAndAnUntouchedTopOfUbAreSilent) {
  expect_verdict({}, [](Bench& k) {
    TQue<TPosition::VECIN, 1> queue;
    k.pipe.InitBuffer(queue, 1, 183 * 1024);
    Duplicate(queue.AllocTensor<float>(), 1.0F, 64);
  });
}

TEST(OneFinding, ForAllThatOneFlagWouldOrder) {
  expect_verdict({{PipeRace, Error}}, [](Bench& k) {
    DataCopy(k.a, k.x, 64);
    DataCopy(k.a[64], k.x, 64);
    Add(k.b, k.a, k.a[64], 64);
    Abs(k.b, k.a, 64);
  });
}

TEST(OneFinding, ForEveryUseOfWhatNothingWrote) {
  expect_verdict({{UndefinedData, Error}}, [](Bench& k) {
    k.a.GetValue(0);
    k.a.GetValue(1);
    store(k, k.a, 64);
  });
}

TEST(OneFinding, ForAShortCopyAndTheDataThatItLeavesOut) {
  expect_verdict({{CopyLength, Error}}, [](Bench& k) {
    DataCopy(k.a, k.x, 13);
    store(k, k.a, 16);
  });
}

TEST(OneFinding, ForCoresThatStoreToOneElement) {
  expect_verdict(
      {{CoreRace, Error}}, [](Bench& k) { k.z.SetValue(0, k.core + 1.0F); }, 4);
}

TEST(OneFinding, ForCoresThatLoadAndStoreOneElement) {
  const auto count_up = [](Bench& k) {
    const float old = k.z.GetValue(0);
    k.z.SetValue(0, old + 1);
  };
  expect_verdict({{CoreRace, Error}}, count_up, 4);
}

TEST(OneFinding, ForAReadPastTheEndAndTheOutputThatItSpoils) {
  expect_verdict({{GmBounds, Error}}, [](Bench& k) {
    DataCopy(k.a, k.x[kCount - 5], 8);
    k.drain();
    ReduceSum(k.b, k.a, k.b, 8);
    k.b.GetValue(0);
  });
}

TEST(OneFinding, ForCounterModeAndTheRepeatsThatItLeavesOut) {
  expect_verdict({{ParameterRange, Error}}, [](Bench& k) {
    k.load();
    SetMaskCount();
    Abs(k.b, k.a, 64, 4, {1, 1, 8, 8});
    SetMaskNorm();
    store(k, k.b, 256);
  });
}

TEST(OneFinding, ForALengthOutOfRangeAndTheStopThatItLeadsTo) {
  expect_verdict({{ParameterRange, Error}}, [](Bench& k) {
    DataCopyPad(k.a, k.x, DataCopyExtParams{1, 0U - 32, 0, 0, 0}, {});
  });
}

TEST(Padding, MayFillUpAnOutputsBlockButNotStandInForData) {
  for (const bool is_spread : {false, true}) {
    expect_verdict(is_spread ? Verdict{{UndefinedData, Warning}} : Verdict{}, [&](Bench& k) {
      DataCopyPad(k.a, k.x, DataCopyExtParams{1, 4, 0, 0, 0}, DataCopyPadExtParams<float>());
      k.drain();
      if (is_spread) Brcb(k.b, k.a, 1, {1, 8});
      store(k, is_spread ? k.b : k.a, is_spread ? 64 : 8);
    });
  }
}

TEST(Sizes, OfAGlobalTensorThatWasGivenNoneAreUndefined) {
  expect_verdict({{UndefinedData, Error}}, [](Bench& k) {
    k.x.SetGlobalBuffer(k.x.GetPhyAddr());
    k.x.GetSize();
  });
}

TEST(Sizes, AWorkspaceNeedsTheSystemsPartOnlyIfItIsUsed) {
  for (const bool is_used : {false, true}) {
    expect_verdict(is_used ? Verdict{{GmBounds, Error}} : Verdict{}, [&](Bench& k) {
      k.z.SetGlobalBuffer(
          reinterpret_cast<float*>(GetUserWorkspace(reinterpret_cast<GM_ADDR>(k.z.GetPhyAddr()))));
      if (is_used) k.z.SetValue(0, 1);
    });
  }
}

TEST(Sizes, ATilingStructLongerThanItsBufferIsReported) {
  const GmArray<std::uint32_t> tiling(3);
  expect_verdict({{GmBounds, Warning}}, [&](Bench&) {
    using Four = std::array<std::uint32_t, 4>;
    GET_TILING_DATA_WITH_STRUCT(Four, fields, tiling.address());
  });
}

TEST(UnitFlags, FixpipeWaitsForAnMmadThatHandsOver) {
  for (const std::uint8_t flag : {2, 3}) {
    const Buffers buffers;
    const LaunchResult result =
        launch({.type = KernelType::CubeOnly, .options = {.mode = Mode::Check}}, [&] {
          const LocalTensor<half> a(TPosition::A2, 0, 256);
          const LocalTensor<half> b(TPosition::B2, 0, 256);
          const LocalTensor<float> c(TPosition::CO1, 0, 256);
          for (const auto& operand : {a, b})
            LoadData(operand, buffers.z.tensor().ReinterpretCast<half>(),
                     LoadData2DParams(0, 1, 1, 0, 0, false, 0));
          PipeBarrier<PIPE_ALL>();
          Mmad(c, a, b, MmadParams(16, 16, 16, flag, false, true));
          FixpipeParamsV220 how(16, 16, 16, 16, false);
          how.unitFlag = 3;
          Fixpipe(buffers.x.tensor(), c, how);
        });
    EXPECT_EQ(result.ok(), flag == 3) << text_of(result);
    EXPECT_TRUE(result.ok() || result.error()->id == Deadlock);
  }
}

TEST(Sarif, KeepsAPathAndAMessageAsText) {
  const Fault fault{
      .id = GmBounds, .message = "bytes [0, 8)", .file = "my op/\xE6\x95\xB0.cpp", .line = 7};
  const std::string log = report_sarif({&fault, 1});
  EXPECT_NE(log.find("\"my%20op/%E6%95%B0.cpp\""), std::string::npos) << log;
  EXPECT_NE(log.find(R"(bytes \\[0, 8))"), std::string::npos) << log;
}

}  // namespace
}  // namespace hostcore::testing
