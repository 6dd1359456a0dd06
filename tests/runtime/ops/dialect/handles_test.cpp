#include "support/kernel_test.h"

// Queues driven by their buffers' handles, and what a queue's configuration says.
namespace hostcore::testing {
namespace {

using namespace AscendC;

TEST(BufferHandles, PassThroughAQueueAsItsTensorsDo) {
  const GmArray<int32_t> gm(std::vector<int32_t>(16, 7));
  const auto kernel = [&] {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 2, 64);
    for (int round = 0; round < 3; ++round) {
      const TBufHandle handle = queue.AllocBuffer();
      LocalTensor<int32_t> tensor;
      tensor.SetAddr(queue.GetBufferAddr(handle));
      EXPECT_EQ(tensor.GetSize(), 16U);
      EXPECT_EQ(tensor[8].GetBufferHandle(), handle);
      tensor.SetUserTag(TTagType{5});
      DataCopy(tensor, gm.tensor(), 16);
      queue.EnQue(handle);
      EXPECT_EQ(queue.DeQue(), handle);
      Adds(tensor, tensor, round, 16);

      TBuffAddr fields = tensor.address_;
      fields.bufferAddr += 32;
      LocalTensor<int32_t> part;
      part.address_ = fields;
      EXPECT_EQ(part.GetValue(7) * 10 + part.GetUserTag(), 75 + round * 10);
      round == 0 ? queue.FreeTensor(part) : queue.FreeBuffer(handle);
    }
  };
  EXPECT_TRUE(succeeded(run_kernel(kernel, {.mode = Mode::Check})));
}

constexpr TPosition kConsumers[] = {TPosition::VECOUT};
constexpr TQueConfig kOneBuffer = GetTQueConfig(false, false, false, 0, 1, 1, kConsumers);

template <auto kConfig>
LaunchResult init_queue(uint8_t buffers) {
  return run_kernel([&] {
    TPipe pipe;
    TQue<TPosition::A1, 1, kConfig> queue;
    if (buffers != 0) pipe.InitBuffer(queue, buffers, 32);
  });
}

TEST(QueueConfigs, ThatHostcoreCannotFollowAreReportedOnlyWhenTheQueueIsUsed) {
  EXPECT_TRUE(init_queue<&kOneBuffer>(1).findings.empty());
  EXPECT_EQ(init_queue<&kOneBuffer>(2).findings.at(0).id, FaultId::Unconfirmed);
  EXPECT_TRUE(succeeded(init_queue<1>(0)));
  EXPECT_TRUE(faulted(init_queue<1>(1), FaultId::Unsupported, "between ND and NZ"));
}

static_assert(GetffstMsg(2, 5) == 0x521 && TMP_UB_OFFSET == 184 * 1024 && TMP_UB_SIZE == 8192);
static_assert(ConstCeil(33, 16) == 3);
static_assert(AscendCUtils::GetC0Count(2) == 16 && AscendCUtils::GetC0Size() == 32);
static_assert(Std::is_tuple_v<Std::tuple<int>> && !Std::is_tuple_v<int>);
static_assert(DROPOUT_MODE_BYTE_MISALIGN == 1 && DROPOUT_MODE_BYTE_ALIGN == 2 &&
              DROPOUT_MODE_BIT_ALIGN == 3 && DROPOUT_MODE_BIT_MISALIGN == 4);

TEST(ScalarHelpers, GiveAFloatsBitsAndAssertInACpuBuild) {
  EXPECT_EQ((GetScalarBitcodeValue<float, uint32_t>(1)), 0x3F800000U);
  EXPECT_TRUE(faulted(run_kernel([] { ASCENDC_DEBUG_ASSERT(false, KERNEL_LOG(KERNEL_ERROR, "")); }),
                      FaultId::Assertion));
}

}  // namespace
}  // namespace hostcore::testing
