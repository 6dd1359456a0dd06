#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "support/kernel_test.h"

namespace hostcore::testing {

template <class T>
using Tensor = AscendC::LocalTensor<T>;

// Makes and inspects tensors inside a kernel.
class Rig {
 public:
  template <class T>
  Tensor<T> tensor(const std::vector<T>& values) {
    const Tensor<T> tensor = make_local<T>(pipe_, values.size());
    for (std::uint32_t i = 0; i < values.size(); ++i) tensor.SetValue(i, values[i]);
    return tensor;
  }
  template <class T>
  Tensor<T> filled(std::uint32_t count, int value = -7) {
    return tensor(std::vector<T>(count, static_cast<T>(value)));
  }
  template <class T>
  Tensor<T> unwritten(std::uint32_t count) {
    return make_local<T>(pipe_, count);
  }

  // Leaves UB empty, for the next case.
  void reset() { pipe_.Reset(); }
  std::uint32_t below(std::uint32_t limit) { return random_() % limit; }
  // Of mixed sizes, so that the order of a sum shows; or with `coarse`, full of ties.
  template <class T>
  std::vector<T> numbers(std::uint32_t count, bool coarse = false) {
    std::vector<T> values(count);
    for (T& value : values) {
      const float whole = static_cast<float>(below(2000001)) - 1000000;
      value = static_cast<T>(coarse ? std::round(whole / 50000)
                                    : std::ldexp(whole, -16 - static_cast<int>(below(6))));
    }
    return values;
  }

  // Both spellings of one random mask: all lanes, a prefix, or scattered bits.
  struct Mask {
    bool has(std::uint32_t lane) const { return (words[lane / 64] >> lane % 64 & 1) != 0; }
    detail::Mask argument() const {
      return prefix != 0 ? detail::Mask(prefix) : detail::Mask(words);
    }

    std::uint64_t words[2] = {};
    std::uint32_t prefix = 0;
  };
  Mask mask(std::uint32_t lanes) {
    const std::uint32_t kind = below(4);
    Mask mask{{}, kind == 0 ? lanes : kind == 1 ? 1 + below(lanes) : 0};
    const std::uint32_t certain = below(lanes);
    for (std::uint32_t i = 0; i < lanes; ++i) {
      const bool on = kind < 2 ? i < mask.prefix : i == certain || below(kind == 2 ? 2 : 12) == 0;
      mask.words[i / 64] |= std::uint64_t{on} << i % 64;
    }
    return mask;
  }

 private:
  AscendC::TPipe pipe_;
  std::mt19937 random_{20260};
};

// The tensor starts with exactly these bits.
template <class T>
::testing::AssertionResult holds(const Tensor<T>& tensor, const std::vector<T>& expected) {
  for (std::uint32_t i = 0; i < expected.size(); ++i) {
    const T actual = tensor.GetValue(i);
    if (std::memcmp(&actual, &expected[i], sizeof(T)) == 0) continue;
    return ::testing::AssertionFailure()
           << name_of(dtype_of<T>) << " element " << i << " is " << static_cast<double>(actual)
           << ", not " << static_cast<double>(expected[i]);
  }
  return ::testing::AssertionSuccess();
}

inline LaunchResult on_rig(void (*body)(Rig&), const RunOptions& options = {}) {
  return run_kernel(
      [body] {
        Rig rig;
        body(rig);
      },
      options);
}

// Also under the checker, which must find no error in a right call's footprint.
inline void on_every_isa(void (*body)(Rig&), const Chip* chip = nullptr) {
  for (const Isa isa : available_isas()) {
    SCOPED_TRACE(name_of(isa));
    EXPECT_TRUE(succeeded(on_rig(body, {.chip = chip, .isa = isa})));
  }
  EXPECT_TRUE(succeeded(on_rig(body, {.mode = Mode::Check, .chip = chip})));
}

}  // namespace hostcore::testing
