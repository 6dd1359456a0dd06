#pragma once

#include "observers/probes/probes.h"

// Reports a scalar that is unset or has wrapped, where the kernel first depends on it.
namespace hostcore::probes {

// These stand in the place of an API's name in the findings.
inline constexpr std::string_view kUnsetApi = "variable";
inline constexpr std::string_view kWrapApi = "arithmetic";
inline constexpr std::string_view kIndexApi = "array";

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

// For an index outside an array of the kernel's own. A store stops the launch, since it would spoil
// the host's stack.
void report_index(Probes& probes, const Point& point, std::int64_t index);

inline Site site_of(const Point& point) { return Site::here(point.file(), point.line); }

}  // namespace hostcore::probes
