// Mistakes that only the probed variant can see. `./twins N 1` makes mistake N, and `./twins N 0`
// is its legal twin. A comment "N: ID" marks the line of the finding; cases with none are always
// legal.
#include <algorithm>
#include <cstdlib>

#include "kernel_operator.h"
#include "tikicpulib.h"

using namespace AscendC;

constexpr int kFloats = 256;

struct Shape {
  uint32_t rows;
  uint32_t columns;
};

class Twins {
 public:
  __aicore__ inline Twins() {}

  __aicore__ inline void Init(GM_ADDR in, GM_ADDR out, bool isBad) {
    bad = isBad;
    one = GetBlockNum() > 0 ? 1 : 0;
    xRaw = (__gm__ float*)in;
    zRaw = (__gm__ float*)out;
    x.SetGlobalBuffer(xRaw, kFloats);
    z.SetGlobalBuffer(zRaw, kFloats);
    pipe.InitBuffer(aBuf, 64 * sizeof(float));
    pipe.InitBuffer(bBuf, 64 * sizeof(float));
    a = aBuf.Get<float>();
    b = bBuf.Get<float>();
    if (!bad) tail = 8, isLast = true;
  }

  __aicore__ inline void Pointers(int which) {
    auto* aRaw = (__ubuf__ float*)a.GetPhyAddr();
    switch (which) {
      case 0:
        zRaw[bad ? 300 : 3] = 1;  // 0: gm-bounds
        break;
      case 1:
        zRaw[bad ? 0 : GetBlockIdx() * 16] = GetBlockIdx();  // 1: core-race
        break;
      case 2:
        if (!bad) aRaw[5] = 2;
        zRaw[0] = aRaw[5];  // 2: undefined-data
        break;
      case 3:
        Load(a), Load(b);
        z.SetValue(0, aRaw[bad ? 64 : 63]);  // 3: local-bounds
        break;
      case 4:
        DataCopy(a, x, 64);
        if (!bad) PipeBarrier<PIPE_ALL>();
        a(3) += 1;  // 4: pipe-race
        break;
      case 5:
        ((__gm__ half*)zRaw)[bad ? 600 : 6] = half(2.0F);  // 5: gm-bounds
        break;
      case 6:
        zRaw[0] = std::max(xRaw[bad ? 300 : 3], xRaw[0]);  // 6: gm-bounds
        break;
      case 7:
        for (int i = 0; i < (bad ? 56 : 64); ++i) aRaw[i] = i;
        Store(64);
        break;
      case 8: {
        uint32_t sizes[4] = {};
        for (uint32_t i = 0; i < (bad ? 5 : 4); ++i) sizes[i] = i;  // 8: local-bounds
        uint32_t square[2][2] = {};
        const uint32_t* end = &sizes[4 * one];
        z.SetValue(end[-1] + square[0][3 * one], 1);
        break;
      }
      case 9: {
        struct [[gnu::packed]] Block {
          uint16_t scale;
          uint32_t bits;
        };
        auto* block = (__gm__ Block*)xRaw;
        z.SetValue(0, bad ? *(__gm__ uint32_t*)((__gm__ uint16_t*)xRaw + 1) : block->bits);
        break;
      }
    }
  }

  __aicore__ inline void Wraps(int which) {
    const uint32_t big = one * 65536;
    switch (which) {
      case 10: {
        const uint64_t narrow = big * big + 8;  // 10: integer-wrap
        DataCopy(a, x[bad ? narrow : 8], 8);
        break;
      }
      case 11: {
        const uint16_t count = bad ? big + 8 : 8;  // 11: integer-wrap
        Duplicate(a, 1.0F, count);
        break;
      }
      case 12:
        DataCopy(a, x, DataCopyParams(bad ? 2 : 1, 1, big + 1, 0));  // 12: parameter-range
        break;
      case 13: {
        DataCopyParams params;
        params.blockCount = bad ? 2 : 1;
        params.blockLen = 1;
        params.srcStride = big + 1;  // 13: parameter-range
        DataCopy(a, x, params);
        break;
      }
      case 14:
        offset = static_cast<int32_t>(uint64_t{big} * big + 16);  // 14: integer-wrap
        window.SetGlobalBuffer(xRaw + offset);
        if (bad) DataCopy(a, window[8], 8);
        break;
      case 15: {
        const uint32_t tiles = bad ? 0 : one;
        for (uint32_t i = 0; i < tiles - 1; ++i) {  // 15: integer-wrap
          if (i == 3) break;
        }
        break;
      }
      case 16:
        for (uint8_t i = 0; i < (bad ? 300 : 200) * one; ++i) a.SetValue(0, i);  // 16: integer-wrap
        break;
      case 17: {
        const uint32_t lanes = 40 * one;
        uint64_t mask[2] = {0, 0};
        mask[0] = (bad ? 1 << lanes : 1ULL << lanes) - 1;  // 17: integer-wrap
        Duplicate(a, 1.0F, mask, 1, 1, 8);
        break;
      }
      case 18:
        DataCopy(a, x[(bad ? 0 : 16) * one - 8], 8);  // 18: integer-wrap
        break;
      case 19: {
        const int16_t at = (bad ? 65528 : 8) * one;  // 19: integer-wrap
        z.SetValue(0, xRaw[64 + at]);
        break;
      }
    }
  }

  __aicore__ inline void Unset(int which) {
    switch (which) {
      case 20:
        if (isLast) z.SetValue(0, 1);  // 20: undefined-data
        break;
      case 21:
        Duplicate(a, 1.0F, Doubled(tail));  // 21: undefined-data
        break;
      case 22: {
        float sum;
        if (!bad) sum = 0;
        for (int i = 0; i < 4; ++i) sum += x.GetValue(i);
        z.SetValue(0, sum);  // 22: undefined-data
        break;
      }
      case 26: {
        struct {
          uint8_t rank, mode;
          uint16_t count;
        } small;
        small.rank = 0xE9;  // as an unset byte looks
        if (!bad) small.count = 8;
        Duplicate(a, 1.0F * small.rank, small.count);  // 26: undefined-data
        Store(8);
        break;
      }
      case 27: {
        struct {
          half low, high;
        } limits;
        limits.low = half(1.0F);
        if (!bad) limits.high = limits.low;
        Duplicate(a.ReinterpretCast<half>(), limits.high, 16);  // 27: undefined-data
        break;
      }
      case 23: {
        Shape shape;
        shape.rows = 2;
        if (!bad) shape.columns = 8;
        const Shape copy = shape;
        DataCopy(a, x[copy.rows * copy.columns], 8);  // 23: undefined-data
        break;
      }
    }
  }

  __aicore__ inline void Idioms(int which) {
    switch (which) {
      case 30: {
        uint32_t hash = 2166136261U;
        uint32_t text = 7;
        for (uint32_t i = 0; i < 40; ++i) {
          hash = (hash ^ i) * 16777619U;
          text = text * 31 + i;
          state = state * 1664525U + 1013904223U;
          z.SetValue(0, x.GetValue(hash % 251) + x.GetValue(text & 255) + x.GetValue(state >> 24) +
                            x.GetValue(state / 16777216) + x.GetValue(static_cast<uint8_t>(text)));
          a.ReinterpretCast<uint32_t>().SetValue(i, text);
        }
        Duplicate(b.ReinterpretCast<uint32_t>(), text, 8);
        break;
      }
      case 31: {
        // Below zero on the way, and back again.
        const uint32_t start = one * 8 - 16 + 24;
        const int32_t back = -8 * one;
        DataCopy(a, x[start + back], 8);
        for (uint32_t i = start - 1; i < start; --i) b.SetValue(i, 1);
        Duplicate(b[32][back], 1.0F, 8);
        break;
      }
      case 32: {
        // An idle core's share, which it never uses.
        const uint32_t rest = one - 9;
        window.SetGlobalBuffer(xRaw + rest, rest);
        uint32_t unused;
        window.SetGlobalBuffer(xRaw + unused, unused);
        break;
      }
      case 33: {
        const uint64_t packed = uint64_t{one} << 32 | 5;
        z.SetValue(static_cast<uint32_t>(packed), x.GetValue(packed >> 32));
        break;
      }
      case 34: {
        struct {
          uint32_t low : 4, high : 4;
        } bits;
        bits.low = 3;
        z.SetValue(bits.low, 1);
        break;
      }
      case 36: {
        uint32_t word = 77 * one;
        for (uint32_t by = 0; by < 32; ++by) word = word >> by | word << (32 - by);
        a.ReinterpretCast<uint32_t>().SetValue(0, word);
        break;
      }
      case 35:
        // One repeat has no use for a stride, and narrow counters may pass through zero.
        Load(a);
        Abs(b, a, 64, one, UnaryRepeatParams(1, 1, static_cast<uint8_t>(one * 512), 8));
        for (int16_t i = -2 * one; i < 3; ++i) b.SetValue(i + 2, 1);
        for (uint16_t i = 3 * one; i > 0; --i) b.SetValue(i, 1);
        break;
    }
  }

 private:
  __aicore__ inline uint32_t Doubled(uint32_t value) { return value * 2; }
  __aicore__ inline void Load(const LocalTensor<float>& to) {
    DataCopy(to, x, 64);
    PipeBarrier<PIPE_ALL>();
  }
  __aicore__ inline void Store(uint32_t count) {
    PipeBarrier<PIPE_ALL>();
    DataCopy(z, a, count);  // 7: undefined-data
  }

  TPipe pipe;
  TBuf<> aBuf, bBuf;
  LocalTensor<float> a, b;
  GlobalTensor<float> x, z, window;
  __gm__ float* xRaw;
  __gm__ float* zRaw;
  uint32_t one;
  uint32_t tail;
  uint32_t state = 1;
  int32_t offset;
  bool bad;
  bool isLast;
};

extern "C" __global__ __aicore__ void twins(GM_ADDR in, GM_ADDR out, int which, int bad) {
  Twins op;
  op.Init(in, out, bad != 0);
  op.Pointers(which);
  op.Wraps(which);
  op.Unset(which);
  op.Idioms(which);
}

int main(int, char** argv) {
  auto* x = static_cast<float*>(GmAlloc(kFloats * sizeof(float)));
  auto* z = static_cast<float*>(GmAlloc(kFloats * sizeof(float)));
  std::fill_n(x, kFloats, 1.0F);
  std::fill_n(z, kFloats, 0.0F);
  const int which = std::atoi(argv[1]);
  ICPU_RUN_KF(twins, which == 1 ? 4 : 1, (uint8_t*)x, (uint8_t*)z, which, std::atoi(argv[2]));
}
