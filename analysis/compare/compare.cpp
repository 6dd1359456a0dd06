#include "compare/compare.h"

#include <fmt/core.h>

#include <algorithm>

#include "hostcore/input_error.h"
#include "tensors/element.h"

namespace hostcore::tools {
namespace {

// The patterns look at this many of the worst elements, however few are listed.
constexpr std::size_t kWorstForPatterns = 32;

double mean_relative_error(const Tally& tally) {
  return tally.elements == 0 ? 0 : tally.relative_sum / static_cast<double>(tally.elements);
}

bool mean_is_too_large(const Tally& tally, const Judge& judge) {
  return judge.vendor_limit > 0 &&
         mean_relative_error(tally) >= vendor_threshold(judge.actual_type);
}

bool passes(const Tally& tally, const Judge& judge) {
  if (tally.wrong == 0) return !mean_is_too_large(tally, judge);
  return tally.nan_mismatches + tally.infinity_mismatches == 0 &&
         static_cast<double>(tally.wrong) / static_cast<double>(tally.elements) <=
             judge.criterion.allowed_fraction;
}

Standing standing_of(const TensorReader& side, const TensorReader& third,
                     const Criterion& criterion) {
  // The narrower dtype sets the size of an ulp, and the vendor's threshold.
  const DType side_type = side.spec().type, third_type = third.spec().type;
  const bool third_is_narrower =
      is_float(side_type) && is_float(third_type) && bits_of(third_type) < bits_of(side_type);
  const TensorReader& narrow = third_is_narrower ? third : side;
  const TensorReader& wide = third_is_narrower ? side : third;
  const Judge judge(criterion, narrow.spec().type, wide.spec().type);
  const Tally tally = take_tally(narrow, wide, judge, 0);
  return {passes(tally, judge), tally.wrong, tally.gross(), tally.most_absolute};
}

ThirdOpinion consult(const TensorReader& third, const TensorReader& actual,
                     const TensorReader& expected, const Criterion& criterion) {
  using Off = ThirdOpinion::Off;
  ThirdOpinion opinion{standing_of(actual, third, criterion),
                       standing_of(expected, third, criterion)};
  const auto badness = [](const Standing& standing) {
    return standing.passes ? 0 : standing.gross == 0 ? 1 : 2;
  };
  const int of_actual = badness(opinion.actual), of_expected = badness(opinion.expected);
  if (of_actual != of_expected) {
    opinion.off = of_actual > of_expected ? Off::Actual : Off::Expected;
  } else if (of_actual != 0) {
    opinion.off = Off::Both;
  }
  return opinion;
}

void check_inputs(const TensorSpec& actual, const TensorSpec& expected,
                  const CompareOptions& options) {
  const auto differ = [&](const char* what, const char* name, const TensorSpec& other,
                          const char* remedy = "") {
    return InputError(fmt::format("the {} differ: actual is {}, but {} is {}{}", what,
                                  to_string(actual), name, to_string(other), remedy));
  };
  if (actual.shape != expected.shape) throw differ("shapes", "expected", expected);
  if (actual.type != expected.type && options.criterion.kind == Criterion::Kind::Exact)
    throw differ("dtypes", "expected", expected,
                 "; to compare across dtypes, choose ulp, rtol and atol, or vendor");
  if (options.reference && options.reference->spec().shape != actual.shape)
    throw differ("shapes", "the reference", options.reference->spec());
  if (options.rerun) {
    const TensorSpec& output = options.rerun->output.spec;
    if (output.type != actual.type || output.elements() != actual.elements())
      throw differ("tensors", "the operator's output", output);
  }
}

// Counts in the first `piece` elements of every `stride`.
double share_of_nans(const TensorReader& tensor, std::uint64_t piece, std::uint64_t stride) {
  const TensorSpec& spec = tensor.spec();
  std::vector<std::uint8_t> buffer;
  std::uint64_t nans = 0, seen = 0;
  for (std::uint64_t first = 0; first < spec.elements(); first += stride) {
    const std::uint64_t count = std::min(piece, spec.elements() - first);
    const std::uint8_t* data = tensor.read(first, count, buffer);
    for (std::uint64_t i = 0; i < count; ++i)
      nans +=
          (load_bits(spec.type, data, i) & ~sign_bit(spec.type)) > infinity_bits(spec.type) ? 1 : 0;
    seen += count;
  }
  return static_cast<double>(nans) / static_cast<double>(seen);
}

}  // namespace

std::string vacuity_of(const TensorReader& expected) {
  constexpr std::uint64_t kPiece = 256, kSamples = 256, kWholePiece = 1 << 15;
  const std::uint64_t count = expected.spec().elements();
  if (count == 0) return "is empty";
  // A sample spares nearly every tensor a second pass.
  if (!is_float(expected.spec().type) ||
      share_of_nans(expected, kPiece, std::max(kPiece, count / kSamples) | 1) < 0.25)
    return "";
  const double share = share_of_nans(expected, kWholePiece, kWholePiece);
  return share > 0.9 ? fmt::format("is {:.3g}% NaN", 100 * share) : "";
}

Comparison compare(const TensorReader& actual, const TensorReader& expected,
                   const CompareOptions& options) {
  check_inputs(actual.spec(), expected.spec(), options);
  Judge judge(options.criterion, actual.spec().type, expected.spec().type);
  Comparison result{
      .actual = actual.spec(), .expected = expected.spec(), .criterion = options.criterion};
  const auto count = [&] {
    WrongListener listener;
    if (options.rerun) {
      result.trace.emplace(*options.rerun);
      listener = [&](std::uint64_t index, Symptom symptom) {
        result.trace->count_wrong(index, symptom);
      };
    }
    result.tally =
        take_tally(actual, expected, judge, std::max(options.worst, kWorstForPatterns), listener);
  };
  count();
  result.passed = result.matches_expected = passes(result.tally, judge);
  if (judge.vendor_limit > 0) result.mean_relative_error = mean_relative_error(result.tally);
  if (result.tally.wrong == 0 && !result.passed) {
    // Only the mean is too large, so the elements to show are those that raise it.
    judge.vendor_limit = vendor_threshold(judge.actual_type);
    count();
  }

  result.patterns = find_patterns(
      {actual, expected, judge, result.tally, options.reference ? &*options.reference : nullptr,
       options.rerun ? &*options.rerun : nullptr, result.trace ? &*result.trace : nullptr});
  result.tally.worst.resize(std::min(result.tally.worst.size(), options.worst));
  if (options.reference) {
    result.reference = consult(*options.reference, actual, expected, options.criterion);
    result.passed = result.passed && result.reference->actual.passes;
  }
  if (options.rerun) {
    result.rerun = consult(options.rerun->output, actual, expected, options.criterion);
    result.findings = options.rerun->result.findings;
  }
  // Where NaNs are held to their bits, matching them does say something.
  if (result.passed && !options.allows_vacuous &&
      (options.criterion.nans != Criterion::Nans::Bits || result.tally.elements == 0)) {
    result.vacuity = vacuity_of(expected);
    result.passed = result.vacuity.empty();
  }
  return result;
}

}  // namespace hostcore::tools
