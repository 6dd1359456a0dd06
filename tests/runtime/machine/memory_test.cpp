#include <numeric>

#include "support/kernel_test.h"

// Copies, buffers and queues, and the faults that every mode reports.
namespace hostcore::testing {
namespace {

using namespace AscendC;
using InQueue = TQue<TPosition::VECIN, 1>;

template <class T>
std::vector<T> counting(std::size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{1});
  return values;
}

LaunchResult with_pipe(const std::function<void(TPipe&)>& body, const RunOptions& options = {}) {
  return run_kernel(
      [&] {
        TPipe pipe;
        body(pipe);
      },
      options);
}

TEST(Faults, NameTheKernelsLineAndTheNextLaunchWorks) {
  std::uint32_t line = 0;
  const LaunchResult result = with_pipe([&](TPipe& pipe) {
    const auto tensor = make_local<float>(pipe, 64);
    line = __LINE__ + 1;
    Add(tensor, tensor, tensor, 49160);
  });
  ASSERT_TRUE(faulted(result, FaultId::LocalBounds, "196384 bytes past"));
  EXPECT_EQ(result.error()->line, line);
  EXPECT_TRUE(result.error()->file.ends_with("memory_test.cpp"));
  EXPECT_TRUE(succeeded(with_pipe([](TPipe& pipe) { make_local<float>(pipe, 49152); })));
}

struct Mistake {
  FaultId id;
  const char* text;
  void (*kernel)(TPipe&, LocalTensor<float>);  // given 256 floats
};

const Mistake kMistakes[] = {
    {FaultId::Capacity, "196640 bytes are needed, and it holds 196608",
     [](TPipe& pipe, auto) { make_local<float>(pipe, 48897).SetValue(48896, 1); }},
    {FaultId::Capacity, "at most 64",
     [](TPipe& pipe, auto) {
       for (int i = 0; i < 64; ++i) make_local<float>(pipe, 8);
     }},
    {FaultId::LocalBounds, "GetValue", [](TPipe&, auto x) { x.GetValue(49152); }},
    {FaultId::LocalBounds, "before its buffer", [](TPipe&, auto x) { Add(x[-8], x, x, 8); }},
    {FaultId::LocalBounds, "src1",
     [](TPipe&, auto x) {
       Add(x, x, x[512], 64, 255, {1, 1, 1, 0, 0, 32});
     }},
    {FaultId::Capacity, "GetPhyAddr",
     [](TPipe& pipe, auto) { make_local<float>(pipe, 49152).GetPhyAddr(); }},
    {FaultId::Overlap, "bits land on lanes of repeat 0",
     [](TPipe&, LocalTensor<float> x) {
       Compare(x[8].ReinterpretCast<uint8_t>(), x, x, CMPMODE::EQ, 64);
     }},
    {FaultId::Alignment, "4 bytes past a 32-byte boundary",
     [](TPipe&, auto x) { Add(x[129], x, x, 8); }},
    {FaultId::Overlap, "part of repeat 0", [](TPipe&, auto x) { Add(x[8], x, x, 64); }},
    {FaultId::Overlap, "repeat 1 reads what repeat 0 wrote",
     [](TPipe&, auto x) { Add(x[64], x, x, 128); }},
    {FaultId::Overlap, "Ceil's src overlaps its dst", [](TPipe&, auto x) { Ceil(x, x, 64); }},
    {FaultId::Overlap, "scratch",
     [](TPipe&, LocalTensor<float> x) { Ceil(x, x[64], x[64].ReinterpretCast<uint8_t>(), 64); }},
    {FaultId::Scratch, "at least 256 bytes of scratch, but has 224",
     [](TPipe& pipe, auto x) { Ceil(x, x[64], make_local<uint8_t>(pipe, 224), 64); }},
    {FaultId::Scratch, "but has 0",
     [](TPipe& pipe, auto x) {
       make_local<float>(pipe, 48896);
       Ceil(x, x[64], 64);
     }},
    {FaultId::ParameterRange, "count is -1", [](TPipe&, auto x) { Add(x, x, x, -1); }},
    {FaultId::Unsupported, "Add for uint8",
     [](TPipe& pipe, auto) {
       const auto x = make_local<uint8_t>(pipe, 32);
       Add(x, x, x, 32);
     }},
    {FaultId::BufferProtocol, "no memory",
     [](TPipe&, auto x) { Add(LocalTensor<float>(), x, x, 8); }},
    {FaultId::BufferProtocol, "no buffers", [](TPipe&, auto) { InQueue().AllocTensor<float>(); }},
    {FaultId::BufferProtocol, "empty queue",
     [](TPipe& pipe, auto) {
       InQueue queue;
       pipe.InitBuffer(queue, 1, 32);
       queue.DeQue<float>();
     }},
    {FaultId::BufferProtocol, "no free buffer",
     [](TPipe& pipe, auto) {
       InQueue queue;
       pipe.InitBuffer(queue, 2, 32);
       for (int i = 0; i < 3; ++i) queue.AllocTensor<float>();
     }},
    {FaultId::BufferProtocol, "already free",
     [](TPipe& pipe, auto) {
       InQueue queue;
       pipe.InitBuffer(queue, 1, 32);
       const auto x = queue.AllocTensor<float>();
       queue.FreeTensor(x);
       queue.FreeTensor(x);
     }},
    {FaultId::GmBounds, "null GM pointer",
     [](TPipe&, auto x) { DataCopy(x, GlobalTensor<float>()[64], 64); }},
    {FaultId::Deadlock, "MTE2_V", [](TPipe&, auto) { WaitFlag<HardEvent::MTE2_V>(EVENT_ID0); }},
    {FaultId::Events, "is 8", [](TPipe&, auto) { SetFlag<HardEvent::MTE2_V>(8); }},
};

TEST(Faults, AreTheSameInExactAndFastMode) {
  for (const Mistake& mistake : kMistakes) {
    for (const Mode mode : {Mode::Exact, Mode::Fast}) {
      EXPECT_TRUE(faulted(
          with_pipe([&](TPipe& pipe) { mistake.kernel(pipe, make_local<float>(pipe, 256)); },
                    {.mode = mode}),
          mistake.id, mistake.text));
    }
  }
}

TEST(Faults, SayWhatAChipLacks) {
  const GmArray<float> gm(8);
  EXPECT_TRUE(faulted(with_pipe(
                          [&](TPipe& pipe) {
                            DataCopyPad(gm.tensor(), make_local<float>(pipe, 8), {1, 4, 0, 0, 0});
                          },
                          {.chip = &find_chip("310P")}),
                      FaultId::Unsupported, "Ascend310P has no DataCopyPad"));
  EXPECT_TRUE(faulted(
      with_pipe(
          [&](TPipe& pipe) { Ceil(make_local<float>(pipe, 8), make_local<float>(pipe, 8), 8); },
          {.chip = &find_chip("310B")}),
      FaultId::Unsupported, "has no Ceil"));
}

TEST(Gm, AnExactSizeBufferReadsOnAsZerosAndRefusesWrites) {
  std::vector<std::int16_t> host(32, 7);
  const GmBuffer buffer{host.data(), 40, "z"};
  const LaunchResult result = launch({.buffers = {&buffer, 1}}, [&] {
    TPipe pipe;
    GlobalTensor<std::int16_t> z;
    z.SetGlobalBuffer(host.data());
    const auto local = make_local<std::int16_t>(pipe, 32);
    DataCopy(local, z, 32);
    EXPECT_EQ(local.GetValue(19), 7);
    EXPECT_EQ(local.GetValue(20), 0);
    Add(local, local, local, 32);
    DataCopy(z, local, 32);
  });
  EXPECT_TRUE(faulted(result, FaultId::GmBounds, "DataCopy writes 24 bytes past the end of z"));
  EXPECT_EQ(host, std::vector<std::int16_t>(32, 7));
}

TEST(Gm, AnAllocationBoundsPointersThatStrayFromItOrOutliveIt) {
  auto* data = static_cast<float*>(gm_allocate(100));
  const auto store_at = [&](std::size_t offset) {
    return with_pipe([&](TPipe& pipe) {
      GlobalTensor<float> gm;
      gm.SetGlobalBuffer(data + offset, 8);
      DataCopy(gm, make_local<float>(pipe, 8), 8);
    });
  };
  // 100 bytes are padded to 128, and by 32 more.
  EXPECT_TRUE(succeeded(store_at(32)));
  EXPECT_TRUE(faulted(store_at(33), FaultId::GmBounds));
  EXPECT_TRUE(faulted(store_at(100000), FaultId::GmBounds));
  EXPECT_TRUE(gm_free(data));
  EXPECT_FALSE(gm_free(data));
  EXPECT_TRUE(faulted(store_at(0), FaultId::GmBounds, "freed memory"));
}

// Runs `load` into 24 zeroed int32s, from GM that counts from 1.
std::vector<std::int32_t> loaded(
    const std::function<void(LocalTensor<std::int32_t>, GlobalTensor<std::int32_t>)>& load) {
  const GmArray<std::int32_t> in(counting<std::int32_t>(64));
  const GmArray<std::int32_t> out(24);
  EXPECT_TRUE(succeeded(with_pipe([&](TPipe& pipe) {
    const auto local = make_local<std::int32_t>(pipe, 24);
    load(local, in.tensor());
    DataCopy(out.tensor(), local, 24);
  })));
  return out.values();
}

TEST(DataCopy, RoundsDownSkipsGapsAndPads) {
  using Values = std::vector<std::int32_t>;
  EXPECT_EQ(loaded([](auto ub, auto gm) { DataCopy(ub, gm[1], 15); }),
            (Values{2, 3, 4, 5, 6, 7, 8, 9, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}));
  EXPECT_EQ(
      loaded([](auto ub, auto gm) {
        DataCopy(ub, gm, DataCopyParams{2, 1, 2, 1});
      }),
      (Values{1, 2, 3, 4, 5, 6, 7, 8, 0, 0, 0, 0, 0, 0, 0, 0, 25, 26, 27, 28, 29, 30, 31, 32}));
  // With no padding asked for, the filler is the burst's first element.
  EXPECT_EQ(loaded([](auto ub, auto gm) {
              DataCopyPad(ub, gm, {2, 12, 4, 1, 0}, {true, 0, 0, -1});
            }),
            (Values{1, 2, 3, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 5, 6, 7, 5, 5, 5, 5, 5}));
  EXPECT_EQ(loaded([](auto ub, auto gm) {
              DataCopyPad(ub, gm, {1, 24, 0, 0}, {true, 2, 1, 9});
            }),
            (Values{9, 9, 1, 2, 3, 4, 5, 6, 9, 9, 9, 9, 9, 9, 9, 9, 0, 0, 0, 0, 0, 0, 0, 0}));
}

TEST(DataCopy, MovesAGroupOf32Int4sThoughItIsHalfABlock) {
  const auto words = loaded([](auto ub, auto gm) {
    DataCopy(ub.template ReinterpretCast<int4b_t>(), gm.template ReinterpretCast<int4b_t>()[32],
             32);
  });
  EXPECT_EQ(std::vector(words.begin(), words.begin() + 4), (std::vector{5, 6, 7, 8}));
}

TEST(DataCopyPad, WritesExactlyItsBytes) {
  const GmArray<std::int32_t> in(counting<std::int32_t>(24));
  const GmArray<std::int32_t> out(8);
  ASSERT_TRUE(succeeded(with_pipe([&](TPipe& pipe) {
    const auto local = make_local<std::int32_t>(pipe, 24);
    DataCopy(local, in.tensor(), 24);
    DataCopyPad(out.tensor()[1], local, {2, 8, 1, 4, 0});
  })));
  EXPECT_EQ(out.values(), (std::vector<std::int32_t>{0, 1, 2, 0, 17, 18, 0, 0}));
}

TEST(Atomics, LoseNoUpdateAcrossThreads) {
  constexpr int kCount = 3000;
  const GmArray<std::int32_t> in(counting<std::int32_t>(kCount));
  const GmArray<std::int32_t> sum(kCount * 100);
  ASSERT_TRUE(succeeded(launch(
      {.block_dim = 500},
      [&](std::uint8_t*) {
        TPipe pipe;
        const auto local = make_local<std::int32_t>(pipe, kCount);
        DataCopy(local, in.tensor(), kCount);
        SetAtomicAdd<std::int32_t>();
        DataCopy(sum.tensor(), local, kCount);
        SetAtomicNone();
      },
      sum.address())));
  for (int i = 0; i < kCount; ++i) ASSERT_EQ(sum[i], 500 * (i + 1));
}

TEST(Queues, TakeBuffersInTurnAndRefuseAnEnQueBeyondTheirDepth) {
  EXPECT_TRUE(succeeded(with_pipe([](TPipe& pipe) {
    InQueue queue;
    pipe.InitBuffer(queue, 2, 33);
    const auto first = queue.AllocTensor<uint8_t>();
    const auto second = queue.AllocTensor<uint8_t>();
    EXPECT_EQ(second.GetPhyAddr() - first.GetPhyAddr(), 64);
    EXPECT_FALSE(queue.HasIdleBuffer());
    first.SetUserTag(5);
    EXPECT_TRUE(queue.EnQue(first));
    EXPECT_FALSE(queue.EnQue(second));
    EXPECT_EQ(queue.DeQue<float>().GetUserTag(), 5);
  })));
}

TEST(Buffers, ShareMemoryAfterAResetAndThroughASharedPool) {
  EXPECT_TRUE(succeeded(with_pipe([](TPipe& pipe) {
    const auto before = make_local<float>(pipe, 8);
    before.SetValue(3, 7);
    pipe.Reset();
    TBufPool<TPosition::VECCALC> pool, overlay;
    TBuf<> buffer;
    pipe.InitBufPool(pool, 64);
    pipe.InitBufPool(overlay, 64, pool);
    overlay.InitBuffer(buffer, 32);
    EXPECT_EQ(buffer.Get<float>().GetValue(3), 7);
    LocalTensor<uint8_t> rest;
    EXPECT_TRUE((PopStackBuffer<uint8_t, TPosition::LCM>(rest)));
    EXPECT_EQ(rest.GetSize(), 196608U - 64);
  })));
}

TEST(Buffers, NeverShowWhatAnEarlierCoreLeft) {
  EXPECT_TRUE(succeeded(run_kernel(
      [] {
        TPipe pipe;
        const auto local = make_local<float>(pipe, 64);
        EXPECT_EQ(GetBlockIdx() % 2 == 0 ? local.GetValue(60) : local.GetPhyAddr()[60], 0);
        local.SetValue(60, 1);
      },
      {.threads = 1}, 4)));
}

}  // namespace
}  // namespace hostcore::testing
