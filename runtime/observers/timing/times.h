#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

// How long a GM copy takes depends on what all other cores do, which is known only when the launch
// has ended. So a core is timed under several prices of a GM byte at once, and the price that the
// cores settle on picks among the results.
namespace hostcore::timing {

// Nanoseconds per byte, on top of a core's own rate: from an idle L2 to a swamped GM.
inline constexpr std::array<double, 8> kPrices = {0, 0.002, 0.005, 0.009, 0.014, 0.024, 0.05, 0.25};

// One value for each of kPrices; a moment or a duration in nanoseconds unless it says otherwise.
struct Times {
  std::array<double, kPrices.size()> at{};

  static Times priced(double fixed_ns, double priced_bytes) {
    Times times;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kPrices.size(); ++i) {
      times.at[i] = fixed_ns + priced_bytes * kPrices[i];
    }
    return times;
  }
  Times& operator+=(const Times& other) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < at.size(); ++i) at[i] += other.at[i];
    return *this;
  }
  Times& operator-=(const Times& other) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < at.size(); ++i) at[i] -= other.at[i];
    return *this;
  }
  // Moves on to the other moment, unless this one is later.
  void wait_for(const Times& other) {
    const Times moment = other;  // a copy cannot alias, so the loop is vectorised
#pragma GCC unroll 4
    for (std::size_t i = 0; i < at.size(); ++i) at[i] = at[i] > moment.at[i] ? at[i] : moment.at[i];
  }
  Times& operator+=(double ns) {
#pragma GCC unroll 8
    for (double& value : at) value += ns;
    return *this;
  }
};

// Reads Times at any price, by linear interpolation.
class Price {
 public:
  explicit Price(double ns_per_byte) {
    while (below_ + 2 < kPrices.size() && kPrices[below_ + 1] <= ns_per_byte) ++below_;
    weight_ = (ns_per_byte - kPrices[below_]) / (kPrices[below_ + 1] - kPrices[below_]);
  }
  double of(const Times& times) const {
    return times.at[below_] + weight_ * (times.at[below_ + 1] - times.at[below_]);
  }

 private:
  std::size_t below_ = 0;
  double weight_;
};

}  // namespace hostcore::timing
