#include "machine/allowance.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

namespace hostcore {

Allowance& Allowance::of(std::string_view kernel) {
  constexpr std::size_t kMostNames = 4096;
  // Never destroyed, since other threads may run kernels while the process exits.
  static auto& allowances = *new std::map<std::string, Allowance>;
  if (allowances.size() > kMostNames) allowances.clear();
  Allowance& allowance = allowances[std::string(kernel)];
  const auto now = std::chrono::steady_clock::now();
  const Microseconds waited = now - std::exchange(allowance.as_of_, now);
  allowance.left_ = std::min(allowance.left_ + waited * kShare, kMost);
  return allowance;
}

void Allowance::charge(std::size_t steps, std::size_t debts) {
  left_ -=
      Microseconds(4 + 0.25 * static_cast<double>(steps) * (1 + 0.05 * static_cast<double>(debts)));
}

}  // namespace hostcore
