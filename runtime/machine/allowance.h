#pragma once

#include <chrono>
#include <cstddef>
#include <string_view>

namespace hostcore {

// How long kernels of one name may still spend on planning: some milliseconds at once, and then a
// small share of the time that passes. The caller holds the planners' lock.
class Allowance {
 public:
  static Allowance& of(std::string_view kernel);

  bool is_spent() const { return left_.count() <= 0; }
  // The time is estimated from the ledger's size, so that a slow or busy host plans just the same.
  void charge(std::size_t steps, std::size_t debts);

 private:
  using Microseconds = std::chrono::duration<double, std::micro>;

  static constexpr Microseconds kMost{15000};
  static constexpr double kShare = 0.02;

  Microseconds left_ = kMost;
  std::chrono::steady_clock::time_point as_of_;
};

}  // namespace hostcore
