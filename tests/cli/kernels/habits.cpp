// Kernels that count on how the device runs them. The argument picks one.

#include "tikicpulib.h"

using namespace AscendC;

TPipe g_pipe;
int64_t g_offset = 6;

__aicore__ inline int Count() {
  static int calls = 0;
  return ++calls;
}

__global__ __aicore__ void globals() {
  static int64_t core = GetBlockIdx();
  TBuf<> buffer;
  g_pipe.InitBuffer(buffer, 128 * 1024);
  g_offset += GetBlockIdx();
  SyncAll();
  printf("%d %d %d;", g_offset, Count(), core);
}

__global__ __aicore__ void late_type(GM_ADDR counter) {
  if (GetBlockIdx() == 0 && g_coreType == AIV) ++*counter;
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
}

__aicore__ inline void Show(const HabitsTilingData& data) {
  printf("%d %.1f", data.length, data.scale);
}

__global__ __aicore__ void with_tiling(GM_ADDR bytes) {
  GET_TILING_DATA(data, bytes);
  Show(data);
}

__global__ __aicore__ void forms() {
  TPipe pipe;
  TBuf<> words, bytes;
  pipe.InitBuffer(words, 64);
  pipe.InitBuffer(bytes, 32);
  words.EnQue(words.AllocTensor<uint32_t>());
  const LocalTensor<uint32_t> x = words.DeQue<uint32_t>();
  Duplicate(x, 0xFFFFFFFF, 8);
  Duplicate(x[8], 0x0F0F0F0F, 8);
  And(x, x, x[8], 2 * 2);
  const LocalTensor<uint8_t> flags = bytes.Get<uint8_t>();
  Duplicate(flags.ReinterpretCast<uint16_t>(), 0xFAFA, 16);
  Not(flags, flags, 32);
  TQueSync<AscendC::PIPE_V, PIPE_S> sync;
  sync.SetFlag(0);
  sync.WaitFlag(0);

  const uint64_t second = x[8].GetPhyAddr();
  __ubuf__ uint32_t* pointer = x.GetPhyAddr();
  pointer[7] = 3;
  printf("%d %d ", second - static_cast<uint64_t>(x.GetPhyAddr()), x.GetValue(7));
  printf("%.1f %.7f ", std::numeric_limits<half>::lowest(),
         std::numeric_limits<bfloat16_t>::epsilon());
  printf("%08x %08x %08x %d", x.GetValue(0), x.GetValue(1), x.GetValue(2), flags.GetValue(31));
}

__global__ __aicore__ void divide(int n) {
  printf("%d", n / (GetBlockIdx() - 1));  // the divide crash
}

__global__ __aicore__ void stray(GM_ADDR nowhere) {
  if (GetBlockIdx() == 1) nowhere[8] = 1;  // the stray crash
}

int main(int /*argc*/, char** argv) {
  const std::string kernel = argv[1];
  auto* gm = static_cast<uint8_t*>(GmAlloc(32));
  if (kernel == "globals") {
    ICPU_RUN_KF(globals, 3);
    ICPU_RUN_KF(globals, 3);
  } else if (kernel == "late_type") {
    *gm = 0;
    ICPU_RUN_KF(late_type, 1, gm);
    printf("%d", *gm);
  } else if (kernel == "tiling") {
    optiling::HabitsTilingData data;
    data.set_length(7);
    data.set_scale(2.5F);
    data.SaveToBuffer(gm, 32);
    ICPU_RUN_KF(with_tiling, 1, gm);
  } else if (kernel == "forms") {
    ICPU_RUN_KF(forms, 1);
  } else if (kernel == "divide") {
    ICPU_RUN_KF(divide, 2, 7);
  } else {
    ICPU_RUN_KF(stray, 2, nullptr);
  }
  GmFree(gm);
}
