#pragma once

#include "observers/check/definedness.h"

namespace hostcore::check {

// Notes, for one core, where element-wise arithmetic first makes a NaN or an infinity out of
// finite numbers, and the casts whose results surprise.
class Numerics {
 public:
  // An instruction that works in place destroys its sources, so they are looked at first.
  void before(const AccessPlan& plan);
  void after(const Step& step, const Footprint& footprint, const Definedness& definedness);

 private:
  void check_cast(const Step& step, const Footprint& footprint, const Definedness& definedness);

  bool source_was_special_ = false;
  bool has_noted_special_ = false;
  std::vector<CallId> noted_casts_;
};

}  // namespace hostcore::check
