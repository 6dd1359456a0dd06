#pragma once

#include "machine/plan.h"

namespace hostcore {

// The tracer that follows undefined data. A unit whose exact flow is too long to list may give
// other tracers only its footprint, and this one the detail where something is undefined.
class TaintTracer : public Tracer {
 public:
  virtual std::uint64_t undefined_bits(const Extent& extent) const = 0;

 protected:
  ~TaintTracer() = default;
};

}  // namespace hostcore
