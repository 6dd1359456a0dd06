#include "hostcore/detail/gamma.h"

#include <cmath>
#include <numbers>

#include "ops/high_level/rows.h"
#include "ops/high_level/rules.h"

// Lgamma and Digamma are rare, so they have no vector loop: each element is computed in double.
namespace hostcore {
namespace {

const Op kLgamma({.name = "Lgamma", .types = kFloats, .cost = Cost::Two});
const Op kDigamma({.name = "Digamma", .types = kFloats, .cost = Cost::Two});

double digamma(double x) {
  if (x == 0) return -1 / x;
  if (x < 0) {
    const double fraction = x - std::floor(x);
    return fraction > 0 ? digamma(1 - x) - std::numbers::pi / std::tan(std::numbers::pi * fraction)
                        : NAN;
  }
  double sum = 0;
  for (; x < 16; ++x) sum -= 1 / x;
  const double z = 1 / (x * x);
  return sum + std::log(x) - 0.5 / x - z * (1.0 / 12 - z * (1.0 / 120 - z * (1.0 / 252 - z / 240)));
}

}  // namespace

void detail::log_gamma(bool derives, DType type, Local dst, Local src, const Local* scratch,
                       std::uint32_t count, Site site) {
  RowCall call(derives ? kDigamma : kLgamma, type, single_row(count), site);
  if (!call.begin()) return;
  const Rows to = call.output("dst", dst);
  const Rows from = call.input("src", src);
  take_scratch(call, scratch, kPerhapsSome);
  const auto work = [&] {
    from.load(0, call.row(0));
    for (float& value : std::span(call.row(0), count)) {
      int sign = 0;
      const double result = derives ? digamma(value) : lgamma_r(value, &sign);
      value = std::isnan(result) ? NAN : static_cast<float>(result);
    }
    to.store(0, call.row(0));
  };
  call.run(repeats_over(single_row(count), 32), work,
           [&](Tracer& tracer) { tracer.write(Flow::Lanes, to.extent(0), {from.extent(0)}); });
}

}  // namespace hostcore
