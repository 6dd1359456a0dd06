#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tune/candidates.h"

namespace hostcore::tools {

enum class Target : std::uint8_t { Npu, Cpu };

// "npu", "cpu". parse_target throws InputError.
const char* name_of(Target target);
Target parse_target(std::string_view name);

// What became of one candidate.
struct Evaluation {
  enum class Status : std::uint8_t {
    Verified,
    WrongOutput,
    Fault,
    DoesNotFit,
    DoesNotCompile,
    NotRun
  };

  Candidate candidate;
  Status status = Status::NotRun;
  std::string reason;  // unless verified
  std::uint32_t block_dim = 0;
  std::optional<double> npu_estimate_us;
  std::string bottleneck;
  std::vector<double> cpu_us;  // each measured run
  // From rank(). Ties share the place of the first among them, and 0 is no place.
  std::uint32_t place = 0;
  bool is_tied = false;
};

// "verified", "wrong-output", "fault", "does-not-fit", "compile-error", "not-run".
const char* name_of(Evaluation::Status status);

// The middle half of some measurements.
struct Spread {
  double low = 0;
  double median = 0;
  double high = 0;
};
Spread spread_of(std::vector<double> samples);

// The estimate or the median run, for a verified candidate that has one.
std::optional<double> time_of(const Evaluation& evaluation, Target target);

// Estimates this close to the best of their group are a tie: the model cannot tell them apart.
inline constexpr double kNpuTieShare = 0.05;

// Fastest first, and then those without a time. Measured times tie when their spreads overlap.
std::vector<Evaluation> rank(std::vector<Evaluation> evaluations, Target target);

}  // namespace hostcore::tools
