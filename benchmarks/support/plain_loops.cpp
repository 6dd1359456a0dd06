#include "support/plain_loops.h"

#include <oneapi/tbb/parallel_for.h>

#include "simd/halves.h"

namespace {

using namespace hostcore::simd::HOSTCORE_ISA;

template <bool kHalf, bool kStream, class Operation>
void run(const std::uint8_t* x, const std::uint8_t* y, std::uint8_t* z, std::size_t bytes,
         Operation operation) {
  constexpr std::size_t kGrainBytes = 64 << 10;
  tbb::parallel_for(
      tbb::blocked_range<std::size_t>(0, bytes / 128, kGrainBytes / 128), [=](const auto& part) {
        const std::uint8_t* first = x;
        const std::uint8_t* second = y;
        std::uint8_t* out = z;
        const std::size_t end = part.end() * 128;
#pragma GCC unroll 2
        for (std::size_t i = part.begin() * 128; i < end; i += kVectorBytes) {
          if constexpr (kHalf) {
            const FloatPair a = load_halves(first + i);
            const FloatPair b = load_halves(second + i);
            store(out + i, to_halves({operation(a.low, b.low), operation(a.high, b.high)}),
                  kStream);
          } else {
            store(out + i, operation(load<float>(first + i), load<float>(second + i)), kStream);
          }
        }
#ifdef __x86_64__
        if (kStream) _mm_sfence();
#endif
      });
}

template <class Operation>
void dispatch(hostcore::DType type, const void* x, const void* y, void* z, std::size_t count,
              bool stream, Operation operation) {
  const bool half = type == hostcore::DType::Float16;
  const auto loop = half ? (stream ? run<true, true, Operation> : run<true, false, Operation>)
                         : (stream ? run<false, true, Operation> : run<false, false, Operation>);
  loop(static_cast<const std::uint8_t*>(x), static_cast<const std::uint8_t*>(y),
       static_cast<std::uint8_t*>(z), bytes_of(type, count), operation);
}

}  // namespace

void plain_add(hostcore::DType type, const void* x, const void* y, void* z, std::size_t count,
               bool stream) {
  dispatch(type, x, y, z, count, stream, [](Floats a, Floats b) { return a + b; });
}

void plain_ceil(hostcore::DType type, const void* x, void* y, std::size_t count, bool stream) {
  dispatch(type, x, x, y, count, stream, [](Floats a, Floats) { return xsimd::ceil(a); });
}

void plain_read(const void* x, std::size_t bytes) {
  const auto* data = static_cast<const std::uint8_t*>(x);
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, bytes / 128, 512), [=](const auto& part) {
    Ints seen(0);
    const std::size_t end = part.end() * 128;
#pragma GCC unroll 4
    for (std::size_t i = part.begin() * 128; i < end; i += kVectorBytes)
      seen = seen | load<std::int32_t>(data + i);
    [[maybe_unused]] const volatile bool kept = xsimd::any(seen != Ints(0));
  });
}
