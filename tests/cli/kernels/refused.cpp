// Each line that ends in "refused: WORD" must be an error that holds WORD, and no other line may
// be.

#include "kernel_operator.h"

using namespace AscendC;

inline float on_host(float x) { return x; }
template <class T>
T also_on_host(T x) {
  return x;
}
int elsewhere(int n);
__aicore__ int elsewhere_on_device(int n);
constexpr int folded(int n) { return n + 1; }
constexpr uint32_t rounded(uint32_t n) { return n + n % 2; }
constexpr uint32_t kSizes[] = {1, 2};
constexpr double kSteps[] = {0.5, 0.25};
uint32_t changes = 1;
__host_aicore__ inline int for_both(int n) { return n; }

struct Helper {
  Helper() {}
  __aicore__ inline int Declared(int n);
  int Forgotten(int n) { return n; }
};
int Helper::Declared(int n) { return n; }

template <class T>
__aicore__ inline T Twice(T x) {
  return x + x;  // refused: half
}

extern "C" __global__ __aicore__ void probe(GM_ADDR data, uint32_t count, float x, half h,
                                            bfloat16_t b) {
  auto* out = reinterpret_cast<__gm__ float*>(data);
  out[0] = static_cast<float>(count);  // refused: unsigned
  out[1] = (float)count;               // refused: unsigned
  data[2] = static_cast<uint32_t>(x);  // refused: unsigned
  out[3] = static_cast<float>(static_cast<int32_t>(count)) + static_cast<float>(8U) + (x > 0);
  out[4] = count;
  out[4] = float(kSizes[1]) + float(kSteps[1]) + float(rounded(3)) + float(kSizes[0] * 2);
  constexpr uint32_t kLocal[] = {1, 2};
  out[4] = float(kLocal[1]) + static_cast<float>(std::numeric_limits<uint32_t>::max());
  out[4] = float(kSizes[count]);                         // refused: unsigned
  out[4] = float(rounded(count));                        // refused: unsigned
  out[4] = float(changes);                               // refused: unsigned
  out[4] = float(static_cast<uint32_t>(GetBlockIdx()));  // refused: unsigned

  double wide = x;  // refused: double
  out[5] = wide;    // refused: double
  out[6] = x * 0.5;
  printf("%f", x * 0.5);

  out[7] = 1.0F / h;  // refused: half
  h *= h;             // refused: half
  out[8] = Twice(h);
  out[9] = Twice(static_cast<float>(h)) * static_cast<float>(-h);
  out[10] = static_cast<float>(b);  // refused: ToFloat
  out[11] = ToFloat(b);

  out[12] = expf(x);      // refused: expf
  out[13] = std::log(x);  // refused: log
  out[14] = sqrt(x) + min(x, 1.0F) + std::max(x, 2.0F);

  out[15] = on_host(x);              // refused: __aicore__
  out[16] = also_on_host(x);         // refused: __aicore__
  data[17] = Helper().Forgotten(1);  // refused: __aicore__
  data[18] = Helper().Declared(folded(data[0])) + for_both(1) + [](int n) { return n; }(2);
  data[19] = elsewhere(1);  // refused: __aicore__
  data[20] = elsewhere_on_device(1);
  data[21] = *new int(1);   // refused: heap
  if (count == 0) throw 1;  // refused: exceptions

  DataCopyParams narrow{count, 1, 0, 0};  // refused: narrowing
  DataCopyParams exact{static_cast<uint16_t>(count), 1, 0, 0};

  LocalTensor<float> floats;
  LocalTensor<uint8_t> bytes;
  LocalTensor<int32_t> integers;
  Cast(floats, bytes, RoundMode::CAST_NONE, count);  // refused: Cast
  Cast(floats, integers, RoundMode::CAST_RINT, count);
  Abs(integers, integers, count);  // refused: Abs
}

int main(int argc, char**) {
  const auto count = static_cast<uint32_t>(argc);
  const double wide = expf(static_cast<float>(count)) + half(argc) * half(2);
  const uint16_t narrow{count};
  return on_host(wide) + narrow;
}
