#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compare/criterion.h"
#include "compare/patterns.h"
#include "compare/tally.h"
#include "compare/trace.h"

// Whether a tensor matches its expected value, and if not, why. A Tensor converts to a
// TensorReader, so `compare(actual, expected)` works on memory as well as on files.
// compare/report.h prints it.
namespace hostcore::tools {

struct CompareOptions {
  Criterion criterion;
  std::size_t worst = 10;                 // elements to list
  std::optional<TensorReader> reference;  // computed independently of both sides
  std::optional<Rerun> rerun;             // for tracing
  bool allows_vacuous = false;            // see vacuity_of
};

// How one side fares against a third tensor, under the same criterion.
struct Standing {
  bool passes = true;
  std::uint64_t wrong = 0;
  std::uint64_t gross = 0;  // wrong by more than noise
  double most_absolute = 0;
};

// Which side a reference or a rerun disagrees with.
struct ThirdOpinion {
  enum class Off : std::uint8_t { Neither, Actual, Expected, Both };
  Standing actual;
  Standing expected;
  // When both fail, a side with only noise is not blamed beside a worse one.
  Off off = Off::Neither;
};

struct Comparison {
  // The actual tensor meets the criterion against the expected one, and against any reference.
  bool passed = false;
  bool matches_expected = false;
  TensorSpec actual;
  TensorSpec expected;
  Criterion criterion;
  Tally tally;
  std::optional<double> mean_relative_error;  // under the vendor's rule
  std::vector<Pattern> patterns;
  std::optional<ThirdOpinion> reference;
  // With a rerun.
  std::optional<ThirdOpinion> rerun;
  std::optional<Trace> trace;
  std::vector<Fault> findings;
  std::string vacuity;  // set if it failed for no other reason
};

// Why matching this tensor would prove nothing: "is empty", or that over 90% of it is NaN. Empty
// for any other tensor.
std::string vacuity_of(const TensorReader& expected);

// Throws InputError when the shapes differ, or the dtypes under Criterion::Kind::Exact.
Comparison compare(const TensorReader& actual, const TensorReader& expected,
                   const CompareOptions& options = {});

}  // namespace hostcore::tools
