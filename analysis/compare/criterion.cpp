#include "compare/criterion.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "hostcore/input_error.h"
#include "tensors/element.h"

namespace hostcore::tools {
namespace {

using Kind = Criterion::Kind;
using Nans = Criterion::Nans;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

std::uint64_t float_distance(DType type, std::uint64_t a, std::uint64_t b) {
  const std::uint64_t sign = sign_bit(type);
  if (((a ^ b) & sign) != 0) return (a & ~sign) + (b & ~sign);
  return a > b ? a - b : b - a;
}

// Doubles would lose the low bits of 64-bit integers.
std::uint64_t integer_distance(DType a_type, std::uint64_t a, DType b_type, std::uint64_t b) {
  const auto widen = [](DType type, std::uint64_t bits) {
    return is_signed_integer(type) ? __int128_t{sign_extend(type, bits)} : __int128_t{bits};
  };
  const __int128_t step = widen(a_type, a) - widen(b_type, b);
  return static_cast<std::uint64_t>(
      std::min<__int128_t>(step < 0 ? -step : step, ~std::uint64_t{0}));
}

Difference mark_stray(Difference difference, Difference::Kind kind) {
  difference.kind = kind;
  difference.is_wrong = true;
  difference.severity = kInfinity;
  return difference;
}

}  // namespace

Nans parse_nans(std::string_view name) {
  if (name == "equal") return Nans::Equal;
  if (name == "bits") return Nans::Bits;
  if (name == "never") return Nans::Never;
  throw InputError(fmt::format("unknown rule for NaN '{}'; use equal, bits or never", name));
}

double vendor_threshold(DType type) {
  switch (type) {
    case DType::Float32:
      return 0x1p-13;
    case DType::Float16:
      return 0x1p-10;
    case DType::BFloat16:
      return 0x1p-7;
    case DType::Float64:
      throw InputError("the vendor's rule has no threshold for float64; use a tolerance");
    default:
      return 0;
  }
}

std::string describe(const Criterion& criterion, DType actual_type) {
  std::string text = "bit-exact";
  if (criterion.kind == Kind::Ulp) text = fmt::format("within {} ulp", criterion.ulps);
  if (criterion.kind == Kind::Tolerance)
    text = fmt::format("|error| <= {:g} + {:g} x |expected|", criterion.atol, criterion.rtol);
  if (criterion.kind == Kind::Vendor) {
    const double threshold = vendor_threshold(actual_type);
    text =
        threshold == 0
            ? "the vendor's rule: integers match exactly"
            : fmt::format(
                  "the vendor's rule: relative error under {:.3g} on average and {:.3g} everywhere",
                  threshold, threshold * kVendorMaxFactor);
  }
  if (criterion.allowed_fraction > 0)
    text += fmt::format(", on all but {:g}% of the elements", 100 * criterion.allowed_fraction);
  if (!is_float(actual_type)) return text;
  constexpr const char* kNanRules[] = {"any NaN matches any NaN", "NaNs match by their bits",
                                       "NaN matches nothing"};
  return fmt::format("{}; {}; -0 {} +0", text, kNanRules[static_cast<int>(criterion.nans)],
                     criterion.zeros_differ() ? "differs from" : "equals");
}

Judge::Judge(const Criterion& rule, DType actual, DType expected)
    : criterion(rule), actual_type(actual), expected_type(expected) {
  if (!(rule.rtol >= 0 && rule.atol >= 0 && rule.allowed_fraction >= 0 &&
        rule.allowed_fraction <= 1))
    throw InputError(
        "rtol and atol must not be negative, and the allowed fraction lies from 0 to 1");
  if (rule.kind != Kind::Vendor) return;
  if (rule.allowed_fraction > 0)
    throw InputError("the vendor's rule allows no fraction of wrong elements");
  vendor_limit = kVendorMaxFactor * vendor_threshold(actual);
}

Difference Judge::operator()(std::uint64_t actual_bits, std::uint64_t expected_bits) const {
  Difference result{.actual = value_of(actual_type, actual_bits),
                    .expected = value_of(expected_type, expected_bits)};
  const double actual = result.actual, expected = result.expected;
  result.rounded_expected =
      actual_type == expected_type ? expected_bits : bits_nearest(actual_type, expected);
  const bool same_bits = actual_bits == result.rounded_expected;
  if (std::isnan(actual) || std::isnan(expected)) {
    const bool match =
        std::isnan(actual) && std::isnan(expected) &&
        (criterion.nans == Nans::Equal || (criterion.nans == Nans::Bits && same_bits));
    return match ? result : mark_stray(result, Difference::Kind::Nan);
  }
  if (std::isinf(actual) || std::isinf(expected))
    return same_bits && std::isinf(actual) ? result
                                           : mark_stray(result, Difference::Kind::Infinity);
  // The greatest finite value is not one ulp from everything beyond it.
  const bool counts_ulps = criterion.kind == Kind::Exact || criterion.kind == Kind::Ulp;
  if (counts_ulps && is_float(actual_type) &&
      (result.rounded_expected & ~sign_bit(actual_type)) == infinity_bits(actual_type)) {
    return mark_stray(result, Difference::Kind::Infinity);
  }
  if (actual == 0 && expected == 0 && !same_bits && is_float(expected_type)) {
    result.kind = Difference::Kind::ZeroSign;
    result.is_wrong = criterion.zeros_differ();
    return result;
  }

  result.absolute = std::fabs(actual - expected);
  if (is_float(actual_type)) {
    result.ulps = float_distance(actual_type, actual_bits, result.rounded_expected);
  } else if (is_float(expected_type)) {
    result.ulps = bits_nearest(DType::UInt64, std::ceil(result.absolute - 0.5));
  } else {
    result.ulps = integer_distance(actual_type, actual_bits, expected_type, expected_bits);
    result.absolute = static_cast<double>(result.ulps);
  }
  const double scale = std::fabs(expected) + (criterion.kind == Kind::Vendor ? kVendorFloor : 0);
  if (scale != 0) result.relative = result.absolute / scale;

  if (criterion.kind == Kind::Tolerance) {
    const double allowed = criterion.atol + criterion.rtol * scale;
    result.is_wrong = result.absolute > allowed;
    result.severity = allowed > 0 ? result.absolute / allowed : result.absolute;
  } else if (criterion.kind == Kind::Vendor && vendor_limit > 0) {
    result.is_wrong = result.relative >= vendor_limit;
    result.severity = result.relative;
  } else if (criterion.kind == Kind::Vendor) {
    // Not by ulps, which round a floating-point expected value to an integer.
    result.is_wrong = result.absolute != 0;
    result.severity = result.absolute;
  } else {
    result.is_wrong = result.ulps > (criterion.kind == Kind::Ulp ? criterion.ulps : 0);
    result.severity = static_cast<double>(result.ulps);
  }
  return result;
}

}  // namespace hostcore::tools
