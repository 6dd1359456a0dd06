#pragma once

#include <vector>

#include "hostcore/detail/site.h"
#include "hostcore/fault.h"

namespace hostcore {

class Team;

// Says that the calling core's result rests on a rule that no source confirms. The launch gets one
// `unconfirmed` note for each rule, in every mode. `rule` is a string literal.
void rests_on_guess(detail::Site site, const char* rule);

// After every core has stopped.
void add_guesses(Team& team, std::vector<Fault>& findings);

}  // namespace hostcore
