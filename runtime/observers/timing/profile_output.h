#pragma once

#include <cstdint>
#include <string>

#include "hostcore/profile.h"

namespace hostcore::timing {

// "412 B", "1 KiB", "2.5 MiB".
std::string bytes_text(std::uint64_t bytes);

// The spans that HOSTCORE_TRACE still has room for; 0 when it is unset.
std::uint64_t spans_wanted_by_environment();

// Prints the profile if HOSTCORE_PROFILE asks, and adds it to the file that HOSTCORE_TRACE names.
void publish_to_environment(const Profile& profile);

}  // namespace hostcore::timing
