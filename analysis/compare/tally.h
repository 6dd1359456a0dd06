#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "compare/criterion.h"
#include "tensors/tensor_file.h"

// One pass over two tensors, in memory that does not grow with them.
namespace hostcore::tools {

struct WrongElement {
  std::uint64_t index = 0;  // in C order
  std::uint64_t actual_bits = 0;
  std::uint64_t expected_bits = 0;
  Difference difference;
};

// What a wrong element's two values suggest. The first that fits applies.
enum class Symptom : std::uint8_t {
  ZeroSign,
  Saturated,  // one side stopped at the dtype's limit where the other overflowed or wrapped
  Flushed,    // one side is zero and the other subnormal
  Noise,      // a few ulps of the value, or of the values around it
  Blank,      // the actual value is zero, or a filler such as 0xCCCC
  NotFinite,
  Other,
};

struct Tally {
  static constexpr std::uint64_t kNowhere = std::numeric_limits<std::uint64_t>::max();
  static constexpr std::uint64_t kMostMapCells = 1024;

  std::uint64_t elements = 0;
  std::uint64_t wrong = 0;
  std::uint64_t nan_mismatches = 0;
  std::uint64_t infinity_mismatches = 0;
  std::uint64_t zero_sign_mismatches = 0;  // counted even when they are allowed
  // Over the other elements. Bin 0 counts equal ones, and bin n those 2^(n-1) to 2^n - 1 ulps off.
  std::array<std::uint64_t, 65> histogram{};
  std::uint64_t most_ulps = 0;
  double most_absolute = 0;
  double most_relative = 0;
  double relative_sum = 0;          // only under the vendor's rule
  std::vector<WrongElement> worst;  // the worst first; of equals, the earliest

  // Wrong elements in each stretch of map_cell_elements.
  std::vector<std::uint64_t> map;
  std::uint64_t map_cell_elements = 1;

  // The evidence for patterns, all about wrong elements. "Gross" ones are all but the noise.
  std::array<std::uint64_t, static_cast<int>(Symptom::Other) + 1> symptoms{};
  std::uint64_t noise_larger = 0;  // in magnitude
  std::uint64_t one_step = 0;      // neighbouring floats, or neighbouring whole numbers
  std::uint64_t one_step_from_even = 0;
  std::uint64_t first_gross = kNowhere;
  std::uint64_t last_gross = 0;
  std::uint64_t least_gross_column = kNowhere;  // along the last axis

  std::uint64_t with(Symptom symptom) const { return symptoms[static_cast<int>(symptom)]; }
  std::uint64_t gross() const { return wrong - with(Symptom::Noise); }
};

using WrongListener = std::function<void(std::uint64_t index, Symptom symptom)>;

// The tensors have equal element counts. The result does not depend on the number of threads. A
// listener hears of every wrong element, in order and on this thread.
Tally take_tally(const TensorReader& actual, const TensorReader& expected, const Judge& judge,
                 std::size_t worst_kept, const WrongListener& listener = {});

}  // namespace hostcore::tools
