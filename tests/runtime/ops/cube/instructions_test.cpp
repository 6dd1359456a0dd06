#include "runtime/ops/cube/matrices.h"

namespace hostcore::testing {
namespace {

using namespace AscendC;

// The buffers of a hand-written kernel for half matrices, with every step as the tutorials have it.
struct HandWritten {
  static constexpr uint16_t kM = 32, kN = 48, kK = 64;

  HandWritten() {
    pipe.InitBuffer(a1, 1, kM * kK * sizeof(half));
    pipe.InitBuffer(b1, 1, kK * kN * sizeof(half));
    pipe.InitBuffer(a2, 1, kM * kK * sizeof(half));
    pipe.InitBuffer(b2, 1, kK * kN * sizeof(half));
    pipe.InitBuffer(co1, 1, kM * kN * sizeof(float));
  }

  template <class T, class Queue, class Fill>
  static LocalTensor<T> through(Queue& queue, Fill fill) {
    const LocalTensor<T> tensor = queue.template AllocTensor<T>();
    fill(tensor);
    queue.EnQue(tensor);
    return queue.template DeQue<T>();
  }

  LocalTensor<float> multiply(const GlobalTensor<half>& a, const GlobalTensor<half>& b,
                              const LocalTensor<float>* bias = nullptr) {
    using Halves = const LocalTensor<half>&;
    Halves a_nz = through<half>(a1, [&](Halves to) {
      DataCopy(to, a, {1, kM, kK, 0, kK, kM, 1, 0});
    });
    Halves b_nz = through<half>(b1, [&](Halves to) {
      DataCopy(to, b, {1, kK, kN, 0, kN, kK, 1, 0});
    });
    Halves left = through<half>(a2, [&](Halves to) {
      for (int i = 0; i < kM / 16; ++i)
        LoadData(to[i * 16 * kK], a_nz[i * 256], {0, kK / 16, kM / 16, 0, 0, false, 0});
    });
    Halves right = through<half>(b2, [&](Halves to) {
      for (int j = 0; j < kK / 16; ++j)
        LoadData(to[j * 16 * kN], b_nz[j * 256], {0, kN / 16, kK / 16, 0, 0, true, 0});
    });
    const LocalTensor<float> sums = through<float>(co1, [&](const LocalTensor<float>& to) {
      if (bias == nullptr) return Mmad(to, left, right, {kM, kN, kK, 0, false, true});
      Mmad(to, left, right, *bias, {kM, kN, kK, 0, false, false});
    });
    a1.FreeTensor(a_nz);
    b1.FreeTensor(b_nz);
    a2.FreeTensor(left);
    b2.FreeTensor(right);
    return sums;
  }

  TPipe pipe;
  TQue<TPosition::A1, 1> a1;
  TQue<TPosition::B1, 1> b1;
  TQue<TPosition::A2, 1> a2;
  TQue<TPosition::B2, 1> b2;
  TQue<TPosition::CO1, 1> co1;
};

class CubeInstructions : public ::testing::Test {
 protected:
  static constexpr uint16_t kM = HandWritten::kM, kN = HandWritten::kN, kK = HandWritten::kK;

  std::mt19937 random{1};
  const Matrix a = random_matrix<half>(kM, kK, random);
  const Matrix b = random_matrix<half>(kK, kN, random);
  const GmArray<half> a_gm = stored<half>(a);
  const GmArray<half> b_gm = stored<half>(b);
  const GmArray<float> c{std::size_t{kM} * kN};
};

TEST_F(CubeInstructions, AHalfBiasReachesMmadThroughTheBiasTable) {
  const Matrix bias = random_matrix<half>(1, kN, random);
  const GmArray<half> bias_gm = stored<half>(bias);
  // 96 bytes take two blocks of 64; three is the count of a kernel that goes by the table's bytes.
  const auto kernel = [&](uint16_t blocks) {
    HandWritten op;
    TQue<TPosition::C1, 1> c1;
    TQue<TPosition::C2, 1> c2;
    op.pipe.InitBuffer(c1, 1, kN * sizeof(half));
    op.pipe.InitBuffer(c2, 1, kN * sizeof(float));
    const auto row = op.through<half>(c1, [&](auto to) { DataCopy(to, bias_gm.tensor(), kN); });
    const auto table = op.through<float>(c2, [&](auto to) {
      DataCopy(to, row, {1, blocks, 0, 0});
    });
    const auto sums = op.multiply(a_gm.tensor(), b_gm.tensor(), &table);
    Fixpipe(c.tensor(), sums, FixpipeParamsV220(kN, kM, kM, kN, false));
    c1.FreeTensor(row);
    c2.FreeTensor(table);
    op.co1.FreeTensor(sums);
  };
  for (const uint16_t blocks : {2, 3}) {
    ASSERT_TRUE(is_clean(run_kernel([&] { kernel(blocks); }, kChecked)));
    EXPECT_TRUE(Product(a, b, &bias).matches(c.data()));
  }
}

TEST_F(CubeInstructions, TheOlderFixpipeAndDataCopyFromCO1WriteNdAndNz) {
  const GmArray<half> narrow(c.size());
  const GmArray<float> nz(c.size());
  const auto kernel = [&] {
    HandWritten op;
    const auto sums = op.multiply(a_gm.tensor(), b_gm.tensor());
    FixpipeParams<float> bursts(kN / 16, kM * 16 * sizeof(float) / 32, 0, 0);
    Fixpipe(nz.tensor(), sums, bursts);
    bursts.dstStride = kN;
    bursts.nz2ndParams = {true, 1, 0, 0, kN};
    bursts.quantParams = {QuantMode_t::F322F16};
    Fixpipe(narrow.tensor(), sums, bursts);
    SetFixpipeNz2ndFlag(1, 0, 0);
    DataCopy(c.tensor(), sums, DataCopyCO12DstParams(kN, kM, kN, kM, NoQuant, 0, false, true));
    op.co1.FreeTensor(sums);
  };
  ASSERT_TRUE(is_clean(run_kernel(kernel, kChecked)));
  EXPECT_TRUE(Product(a, b).matches(c.data()));
  EXPECT_TRUE(Product(a, b).matches(narrow.data()));
  for (std::size_t i = 0; i < c.size(); ++i)
    ASSERT_EQ(nz[(i % kN / 16 * kM + i / kN) * 16 + i % 16], c[i]);
}

TEST_F(CubeInstructions, OnlyTheCubeCoreOfAMixLaunchRunsThem) {
  ASSERT_TRUE(succeeded(run_kernel([&] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    HandWritten op;
    SetAtomicAdd<float>();
    Fixpipe(c.tensor(), op.multiply(a_gm.tensor(), b_gm.tensor()), {kN, kM, kM, kN, false});
  })));
  EXPECT_TRUE(Product(a, b).matches(c.data()));
}

TEST_F(CubeInstructions, TheOlderPathThroughCO2RunsOnOldAndNewChips) {
  for (const char* chip : {"310P", "910B1"}) {
    std::memset(c.data(), 0, c.size() * sizeof(float));
    const auto kernel = [&] {
      HandWritten op;
      TQue<TPosition::CO2, 1> co2;
      op.pipe.InitBuffer(co2, 1, kM * kN * sizeof(float));
      const auto sums = op.multiply(a_gm.tensor(), b_gm.tensor());
      DataCopyEnhancedParams enhanced;
      enhanced.blockMode = BlockMode::BLOCK_MODE_MATRIX;
      const auto nz = op.through<float>(co2, [&](auto to) {
        DataCopy(to, sums, {1, kM * kN / 256, 0, 0}, enhanced);
      });
      DataCopy(c.tensor(), nz, Nz2NdParamsFull(1, kM, kN, 1, kM, kN, 1));
      op.co1.FreeTensor(sums);
      co2.FreeTensor(nz);
    };
    Launch description{.options = {Mode::Check, &find_chip(chip)}};
    ASSERT_TRUE(is_clean(launch(description, kernel))) << chip;
    EXPECT_TRUE(Product(a, b).matches(c.data())) << chip;
    description.type = KernelType::Mix1To2;
    EXPECT_EQ(launch(description, kernel).ok(), !find_chip(chip).is_split());
  }
}

TEST_F(CubeInstructions, FixpipeWritesNzAndQuantisesAfterRelu) {
  const GmArray<int8_t> bytes(c.size());
  ASSERT_TRUE(succeeded(run_kernel([&] {
    HandWritten op;
    const auto sums = op.multiply(a_gm.tensor(), b_gm.tensor());
    Fixpipe<float, float, CFG_NZ>(c.tensor(), sums, {kN, kM, kM, kM * 2, false});
    Fixpipe(bytes.tensor(), sums,
            {kN, kM, kM, kN, true, QF322B8_PRE, hc::scalar_bits(32.0F), 1, 0, 0, 0});
  })));
  std::vector<float> rows(c.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i] = c[(i % kN / 16 * kM + i / kN) * 16 + i % 16];
    ASSERT_EQ(bytes[i], std::min(std::nearbyint(std::max(rows[i], 0.0F) * 32), 127.0F)) << i;
  }
  EXPECT_TRUE(Product(a, b).matches(rows.data()));
}

TEST_F(CubeInstructions, OneRowOfAIsAPlainVector) {
  const GmArray<half> b_zn = stored<half>(b, {.transposed = true, .nz = true});
  ASSERT_TRUE(succeeded(run_kernel([&] {
    const LocalTensor<half> left(TPosition::A2, 0, 256);
    const LocalTensor<half> right(TPosition::B2, 0, kK * kN);
    const LocalTensor<float> sums(TPosition::CO1, 0, 16 * kN);
    LoadData(left, a_gm.tensor(), {0, 1, 1, 0, 0, false, 0});
    LoadData(right, b_zn.tensor(), {0, kK * kN / 256, 1, 0, 0, false, 0});
    Mmad(sums, left, right, {1, kN, kK, 0, false, true});
    Fixpipe(c.tensor(), sums, {kN, 1, 16, kN, false});
  })));
  EXPECT_TRUE(Product({1, kK, {a.values.begin(), a.values.begin() + kK}}, b).matches(c.data()));
}

TEST_F(CubeInstructions, NdToNzPutsEachElementWhereTheFormulaSaysAndZerosTheRest) {
  ASSERT_TRUE(succeeded(run_kernel([&] {
    TPipe pipe;
    const auto ub = make_local<half>(pipe, 1024);
    for (uint32_t i = 0; i < 1024; ++i) ub.SetValue(i, 9);
    DataCopy(ub, a_gm.tensor(), Nd2NzParams(2, 5, 20, 400, kK, 11, 2, 512));
    for (uint32_t i = 0; i < 2 * 5 * 32; ++i) {
      const uint32_t matrix = i / 160, row = i / 32 % 5, column = i % 32;
      const float actual =
          ub.GetValue(matrix * 512 + (column / 16 * 11 + row * 2) * 16 + column % 16);
      EXPECT_EQ(actual, column < 20 ? a.values[matrix * 400 + row * kK + column] : 0) << i;
    }
    EXPECT_EQ(static_cast<float>(ub.GetValue(16)), 9);
  })));
}

TEST_F(CubeInstructions, MistakesAreNamed) {
  const GmArray<half> halves(c.size());
  using Sums = const LocalTensor<float>&;
  const auto after_product = [&](const std::function<void(Sums)>& mistake) {
    return run_kernel([&] {
      HandWritten op;
      mistake(op.multiply(a_gm.tensor(), b_gm.tensor()));
    });
  };
  EXPECT_TRUE(faulted(after_product([&](Sums sums) {
                        Fixpipe(c.tensor(), sums, {kN, kM, kM, kN + 8, false});
                      }),
                      FaultId::GmBounds, "Fixpipe"));
  EXPECT_TRUE(faulted(after_product([&](Sums sums) {
                        Fixpipe(c.tensor(), sums, {kN, kM, 4096, kN, false});
                      }),
                      FaultId::LocalBounds, "Fixpipe's src"));
  EXPECT_TRUE(faulted(after_product([&](Sums sums) {
                        Fixpipe(halves.tensor(), sums, {kN, kM, kM, kN, false});
                      }),
                      FaultId::ParameterRange, "F322F16"));
  EXPECT_TRUE(faulted(after_product([&](Sums sums) {
                        const LocalTensor<half> in_l1(TPosition::A1, 0, 256);
                        Mmad(sums, in_l1, in_l1, {16, 16, 16, 0, false, true});
                      }),
                      FaultId::BufferProtocol, "must be in L0A"));
}

TEST_F(CubeInstructions, ZerosThatPadKCancelUndefinedIntegersButNotFloats) {
  const auto run = [](auto one, auto sum, int ones_in_a) {
    using T = decltype(one);
    constexpr uint16_t kDepth = 64 / sizeof(T);
    const GmArray<decltype(sum)> out(256);
    const auto kernel = [&] {
      const LocalTensor<T> left(TPosition::A2, 0, 16 * kDepth);
      const LocalTensor<T> right(TPosition::B2, 0, 16 * kDepth);
      const LocalTensor<decltype(sum)> sums(TPosition::CO1, 0, 256);
      InitConstValue(left, {1, 2, 0, T(0)});
      InitConstValue(left, {1, static_cast<uint16_t>(ones_in_a), 0, one});
      InitConstValue(right, {1, 1, 0, one});  // its second fractal stays undefined
      PipeBarrier<PIPE_ALL>();
      Mmad(sums, left, right, {16, 16, kDepth, 3, false, true});
      Fixpipe(out.tensor(), sums, {16, 16, 16, 16, false, NoQuant, 0, 1, 0, 0, 3});
    };
    const GmBuffer buffers[] = {{out.data(), 256 * sizeof(sum), "c", GmRole::Output}};
    return launch({.block_dim = 1, .buffers = buffers, .options = kChecked}, kernel);
  };
  EXPECT_TRUE(is_clean(run(int8_t{1}, 0, 1)));
  EXPECT_TRUE(faulted(run(int8_t{1}, 0, 2), FaultId::UndefinedData));
  EXPECT_TRUE(faulted(run(half(1), 0.0F, 1), FaultId::UndefinedData));
}

TEST_F(CubeInstructions, TheCheckerSeesAMissingFlagBeforeFixpipe) {
  const auto run = [&](uint8_t unit_flag) {
    return run_kernel(
        [&] {
          const LocalTensor<half> left(TPosition::A2, 0, 256);
          const LocalTensor<half> right(TPosition::B2, 0, 256);
          const LocalTensor<float> sums(TPosition::CO1, 0, 256);
          InitConstValue(left, {1, 1, 0, half(2)});
          InitConstValue(right, {1, 1, 0, half(3)});
          SetFlag<HardEvent::MTE1_M>(0);
          WaitFlag<HardEvent::MTE1_M>(0);
          Mmad(sums, left, right, {16, 16, 16, unit_flag, false, true});
          Fixpipe(c.tensor(), sums, {16, 16, 16, 16, false, NoQuant, 0, 1, 0, 0, unit_flag});
        },
        kChecked);
  };
  EXPECT_TRUE(faulted(run(0), FaultId::PipeRace));
  EXPECT_TRUE(succeeded(run(3)));
  EXPECT_EQ(c[255], 2 * 3 * 16);
}

}  // namespace
}  // namespace hostcore::testing
