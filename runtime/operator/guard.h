#pragma once

#include <functional>
#include <string>

namespace hostcore::project {

// Runs a project's host code, one call at a time across the process, since such code often keeps
// state in globals. An exception or a division by zero becomes an InputError that starts with
// `what`. If the host catches crashes, so do a crash, a failed assert and ten seconds of processor
// time.
void run_guarded(const std::string& what, const std::function<void()>& code);

}  // namespace hostcore::project
