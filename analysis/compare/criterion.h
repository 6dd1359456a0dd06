#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "hostcore/dtype.h"

namespace hostcore::tools {

// When an element is wrong, and how many may be. An infinity only ever matches the same infinity.
struct Criterion {
  enum class Kind : std::uint8_t {
    Exact,      // the same bits; needs equal dtypes
    Ulp,        // at most `ulps` steps of the actual dtype from the expected value, rounded to it
    Tolerance,  // |actual - expected| <= atol + rtol |expected|
    Vendor,     // mean and greatest relative error under the vendor's thresholds; integers exact
  };
  enum class Nans : std::uint8_t {
    Equal,  // any NaN matches any NaN, since their bits differ between processors
    Bits,
    Never,
  };

  Kind kind = Kind::Exact;
  std::uint64_t ulps = 0;
  double rtol = 0;
  double atol = 0;
  double allowed_fraction = 0;  // of wrong elements; it excuses no stray NaN or infinity
  Nans nans = Nans::Equal;
  std::optional<bool> signed_zeros;  // whether -0 differs from +0; by default only for Exact

  bool zeros_differ() const { return signed_zeros.value_or(kind == Kind::Exact); }
};

// "equal", "bits" or "never". Throws InputError.
Criterion::Nans parse_nans(std::string_view name);

// The vendor's rule: with e = |actual - expected| / (|expected| + kVendorFloor), the mean of e is
// under the dtype's threshold, and every e under kVendorMaxFactor times that.
inline constexpr double kVendorFloor = 1e-7;
inline constexpr double kVendorMaxFactor = 10;
// 0 for integers. Throws InputError for float64, which has none.
double vendor_threshold(DType type);

// One line, such as "bit-exact; any NaN matches any NaN; -0 differs from +0".
std::string describe(const Criterion& criterion, DType actual_type);

// How one element differs from its expected value.
struct Difference {
  enum class Kind : std::uint8_t { Finite, ZeroSign, Nan, Infinity };

  Kind kind = Kind::Finite;  // also for NaNs and infinities that match
  bool is_wrong = false;
  double actual = 0;
  double expected = 0;
  std::uint64_t rounded_expected = 0;  // as bits of the actual dtype
  std::uint64_t ulps = 0;              // for integers, the difference
  double absolute = 0;
  double relative = 0;  // 0 when the expected value is, except under the vendor's rule
  double severity = 0;  // the criterion's own measure, for ranking

  bool is_finite() const { return kind == Kind::Finite || kind == Kind::ZeroSign; }
};

// A criterion applied to two dtypes.
struct Judge {
  Judge(const Criterion& rule, DType actual, DType expected);

  Difference operator()(std::uint64_t actual_bits, std::uint64_t expected_bits) const;

  Criterion criterion;
  DType actual_type;
  DType expected_type;
  double vendor_limit = 0;  // the relative error from which one element is wrong
};

}  // namespace hostcore::tools
