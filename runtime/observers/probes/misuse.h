#pragma once

#include "observers/probes/probes.h"

// Reports a scalar that is unset or has wrapped, where the kernel first depends on it.
namespace hostcore::probes {

// What depends on the scalar: {point, "an address"}, or {point, "count", "DataCopy"}.
struct Dependent {
  const Point& point;
  const char* what;
  const char* api = nullptr;
};

void report_unset(Probes& probes, Mark mark, const Dependent& use);
void report_wrap(Probes& probes, const Wrap& wrap, const Dependent& use);

// For the comparison that keeps a loop going. Stops the launch if the loop can never end.
void check_loop_test(Probes& probes, const Point& point, Integer first, Mark first_mark,
                     Integer second, Mark second_mark);

inline Site site_of(const Point& point) { return Site::here(point.file(), point.line); }

}  // namespace hostcore::probes
