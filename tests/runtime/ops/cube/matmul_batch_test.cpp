#include "lib/matmul_intf.h"
#include "runtime/ops/cube/matrices.h"
#include "tiling/tiling_api.h"

// The Matmul API's batches and callbacks.
namespace hostcore::testing {
namespace {

using namespace AscendC;

constexpr int kM = 20, kN = 40, kK = 48;

template <class T, LayoutMode kLayout = LayoutMode::NONE>
using Type = MatmulType<TPosition::GM, CubeFormat::ND, T, true, kLayout>;
template <LayoutMode kLayout, const MatmulConfig& kConfig = CFG_NORM>
using Batched =
    Matmul<Type<half, kLayout>, Type<half, kLayout>, Type<float, kLayout>, Type<float>, kConfig>;

// Where element (row, column) of matrix `index` lies, among two batches of `group` matrices.
std::size_t place_of(LayoutMode layout, int group, int rows, int columns, int index, int row,
                     int column) {
  if (layout == LayoutMode::SBNGD) return (row * 2 * group + index) * columns + column;
  if (layout == LayoutMode::BSNGD)
    return ((index / group * rows + row) * group + index % group) * columns + column;
  return (index * rows + row) * columns + column;
}

// Two batches of three products. With `b_group` 1, each batch has one B. B is stored transposed.
struct Batches {
  Batches(LayoutMode given, int b_count) : layout(given), b_group(b_count) {
    std::mt19937 random(9);
    for (int i = 0; i < 6; ++i) {
      a.push_back(random_matrix<half>(kM, kK, random));
      b.push_back(random_matrix<half>(kK, kN, random));
      bias.push_back(random_matrix<float>(1, kN, random));
      for (int k = 0; k < kK; ++k) {
        for (int m = 0; m < kM; ++m) a_gm[place_of(layout, 3, kM, kK, i, m, k)] = a[i].at(m, k);
        for (int n = 0; n < kN && i < 2 * b_group; ++n)
          b_gm[place_of(layout, b_group, kN, kK, i, n, k)] = b[i].at(k, n);
      }
      for (int n = 0; n < kN; ++n) bias_gm[i * kN + n] = static_cast<float>(bias[i].at(0, n));
    }
    matmul_tiling::BatchMatmulTiling tiler;
    tiler.SetFixSplit(16, 32, 32);
    EXPECT_EQ(tiler.SetBatchInfoForNormal(3, b_group, kM, kN, kK), 0);
    if (layout != LayoutMode::NORMAL) {
      tiler.SetALayout(2, kM, 1, 3, kK);
      tiler.SetBLayout(2, kN, 1, b_group, kK);
      tiler.SetCLayout(2, kM, 1, 3, kN);
    }
    EXPECT_EQ(tiler.GetTiling(tiling), 0);
    EXPECT_EQ(tiling.BatchNum, 3);
  }

  template <class Object, class Body>
  LaunchResult run(const Body& body) const {
    return run_kernel(
        [&] {
          TPipe pipe;
          Object mm;
          REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &tiling);
          if (GetBlockIdx() != 0) return;
          set_inputs(mm, 0);
          body(mm, pipe);
          mm.End();
        },
        kChecked);
  }
  template <class Object>
  void set_inputs(Object& mm, int batch) const {
    mm.SetTensorA(a_gm.tensor()[place_of(layout, 3, kM, kK, batch * 3, 0, 0)]);
    mm.SetTensorB(b_gm.tensor()[place_of(layout, b_group, kN, kK, batch * b_group, 0, 0)], true);
    mm.SetBias(bias_gm.tensor()[batch * 3 * kN]);
  }

  void expect_products(LayoutMode c_layout) const {
    for (int i = 0; i < 6; ++i) {
      std::vector<float> one;
      for (int at = 0; at < kM * kN; ++at)
        one.push_back(c[place_of(c_layout, 3, kM, kN, i, at / kN, at % kN)]);
      EXPECT_TRUE(Product(a[i], b[i * b_group / 3], &bias[i]).matches(one.data()))
          << "product " << i;
    }
  }

  LayoutMode layout;
  int b_group;
  std::vector<Matrix> a, b, bias;
  GmArray<half> a_gm{6 * kM * kK}, b_gm{6 * kK * kN};
  GmArray<float> bias_gm{6 * kN}, c{6 * kM * kN};
  TCubeTiling tiling;
};

template <LayoutMode kLayout>
void expect_right_batches() {
  for (const int b_group : {3, 1}) {
    for (const bool sequential : {false, true}) {
      const Batches data(kLayout, b_group);
      const LayoutMode c_layout = sequential ? LayoutMode::NORMAL : kLayout;
      ASSERT_TRUE(is_clean(data.run<Batched<kLayout>>([&](auto& mm, TPipe&) {
        for (int batch = 0; batch < 2; ++batch) {
          data.set_inputs(mm, batch);
          mm.template IterateBatch<false, true>(
              data.c.tensor()[place_of(c_layout, 3, kM, kN, batch * 3, 0, 0)], 3, b_group,
              sequential);
          mm.WaitIterateBatch();
        }
      })));
      data.expect_products(c_layout);
    }
  }
}

TEST(MatmulBatch, EveryLayoutGivesEachProductWithOrWithoutBroadcast) {
  expect_right_batches<LayoutMode::NORMAL>();
  expect_right_batches<LayoutMode::BNGS1S2>();
  expect_right_batches<LayoutMode::BSNGD>();
  expect_right_batches<LayoutMode::SBNGD>();
}

constexpr MatmulConfig kLooping = GetMMConfig<MatmulConfigMode::CONFIG_NORM>(
    MatmulBatchParams{true, BatchMode::BATCH_LARGE_THAN_L1, true, BatchOutMode::SINGLE_BATCH});

TEST(MatmulBatch, IterateNBatchLeavesItsBatchesToBeFetchedInTurn) {
  const Batches data(LayoutMode::NORMAL, 1);
  const GmArray<float> workspace(data.c.size());
  constexpr uint32_t kBatch = 3 * kM * kN;
  const auto body = [&](auto& mm, TPipe& pipe) {
    const auto ub = make_local<float>(pipe, kBatch);
    mm.SetWorkspace(workspace.tensor());
    mm.IterateNBatch(2, 3, 1, false);
    mm.GetBatchTensorC(ub, 3, 1);
    DataCopy(data.c.tensor(), ub, kBatch);
    PipeBarrier<PIPE_ALL>();
    DataCopy(ub, mm.GetBatchTensorC(3, 1), kBatch);
    PipeBarrier<PIPE_ALL>();
    DataCopy(data.c.tensor()[kBatch], ub, kBatch);
  };
  ASSERT_TRUE(is_clean(data.run<Batched<LayoutMode::NORMAL, kLooping>>(body)));
  data.expect_products(LayoutMode::NORMAL);
  EXPECT_TRUE(
      faulted(data.run<Batched<LayoutMode::NORMAL>>(body), FaultId::Unsupported, "isNBatch"));
}

constexpr MatmulConfig kDualMaster =
    GetNormalConfig(false, false, false, BatchMode::BATCH_LESS_THAN_L1, true, IterateOrder::UNDEF,
                    ScheduleType::INNER_PRODUCT, true, true);
constexpr MatmulConfig kNoTail{.enableSetTail = false};

TEST(MatmulBatch, RefusesWhatTheDeviceDoesAndNamesWhatHostcoreLacks) {
  using Normal = Batched<LayoutMode::NORMAL>;
  const Batches data(LayoutMode::NORMAL, 3);
  const auto of = [&](uint32_t a_count, uint32_t b_count) {
    return
        [=, &data](auto& mm, TPipe&) { mm.IterateBatch(data.c.tensor(), a_count, b_count, false); };
  };
  EXPECT_TRUE(faulted(data.run<Normal>(of(3, 2)), FaultId::ParameterRange, "multiple"));
  EXPECT_TRUE(faulted(data.run<Normal>(of(100, 100)), FaultId::Capacity, "L1"));
  EXPECT_TRUE(
      faulted(data.run<Batched<LayoutMode::BSNGD>>(of(3, 1)), FaultId::ParameterRange, "ratios"));
  EXPECT_TRUE(faulted(data.run<Batched<LayoutMode::NORMAL, CFG_MDL>>(of(3, 3)),
                      FaultId::Unsupported, "MDL"));
  EXPECT_TRUE(faulted(data.run<Batched<LayoutMode::NORMAL, kDualMaster>>(of(3, 3)),
                      FaultId::Unsupported, "lacks Matmul with enableMixDualMaster"));
  using NoTail = Batched<LayoutMode::NORMAL, kNoTail>;
  EXPECT_TRUE(faulted(data.run<NoTail>([&](NoTail& mm, TPipe& pipe) {
    mm.SetTail();
    of(3, 3)(mm, pipe);
  }),
                      FaultId::Unsupported, "SetTail without enableSetTail"));
  EXPECT_TRUE(faulted(data.run<Normal>([&](Normal& mm, TPipe& pipe) {
    mm.SetQuantScalar(0);
    of(3, 3)(mm, pipe);
  }),
                      FaultId::Unsupported, "SetQuantScalar"));
  EXPECT_TRUE(faulted(data.run<Normal>([&](Normal& mm, TPipe& pipe) {
    mm.SetAntiQuantScalar(half(0), half(1));
    mm.SetAntiQuantVector(LocalTensor<half>(), LocalTensor<half>());
    of(3, 3)(mm, pipe);
  }),
                      FaultId::Unsupported, "lacks Matmul's SetAntiQuant"));
}

// Each reads the matrix `dataPtr` further on than the one it is given, so that its work shows.
template <bool kIsLeft>
void copy_in(const LocalTensor<int8_t>& l1, const __gm__ void* gm, int row, int col, int rows,
             int columns, uint64_t tilingPtr, uint64_t dataPtr) {
  const auto& t = *reinterpret_cast<const TCubeTiling*>(tilingPtr);
  const int pitch = kIsLeft ? t.Ka : t.N;
  GlobalTensor<half> matrix;
  matrix.SetGlobalBuffer(static_cast<const half*>(gm) + dataPtr * (kIsLeft ? t.M : t.Kb) * pitch);
  const int start =
      kIsLeft ? row * t.baseM * pitch + col * t.baseK : row * t.baseK * pitch + col * t.baseN;
  DataCopy(l1.ReinterpretCast<half>(), matrix[start],
           Nd2NzParams(1, rows, columns, 0, pitch, AlignUp(rows, 16), 1, 0));
}

void copy_out(const __gm__ void* gm, const LocalTensor<int8_t>& co1, const void* params, uint64_t,
              uint64_t dataPtr) {
  const auto& given = *static_cast<const DataCopyOutParams*>(params);
  GlobalTensor<float> block;
  block.SetGlobalBuffer(static_cast<const float*>(gm) + dataPtr * kM * kN);
  FixpipeParams<float> bursts(given.cBurstNum, given.burstLen, given.srcStride, given.dstStride);
  bursts.nz2ndParams = Nz2NdParams{true, 1, 0, 0, given.oriNSize};
  Fixpipe(block, co1.ReinterpretCast<float>(), bursts);
}

TEST(MatmulCallbacks, ReplaceTheCopyOfEachBaseBlock) {
  using Object = Matmul<Type<half>, Type<half>, Type<float>, Type<float>, CFG_NORM,
                        MatmulCallBackFunc<copy_out, copy_in<true>, copy_in<false>>>;
  Batches data(LayoutMode::NORMAL, 3);
  std::memcpy(&data.b_gm[kK * kN], stored<half>(data.b[1]).data(), kK * kN * sizeof(half));
  ASSERT_TRUE(is_clean(data.run<Object>([&](Object& mm, TPipe&) {
    mm.ClearBias();
    mm.SetTensorB(data.b_gm.tensor());
    mm.SetUserDefInfo(reinterpret_cast<uint64_t>(&data.tiling));
    mm.SetSelfDefineData(1);
    mm.IterateAll(data.c.tensor());
  })));
  EXPECT_TRUE(Product(data.a[1], data.b[1]).matches(&data.c[kM * kN]));
}

}  // namespace
}  // namespace hostcore::testing
