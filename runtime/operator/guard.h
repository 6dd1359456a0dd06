#pragma once

#include <functional>
#include <string>

namespace hostcore::project {

// Runs a project's host code, one call at a time across the process, since such code often keeps
// state in globals. A crash, a failed assert, an exception or ten seconds of processor time become
// an InputError that starts with `what`. After a crash, what the code had allocated is leaked.
void run_guarded(const std::string& what, const std::function<void()>& code);

// Leaves the guarded code of this thread, if there is any.
void report_division(const char* file, unsigned line);

// While one lives, a crash that nobody handles is put down to a kernel before it ends the process.
struct KernelCrashScope {
  KernelCrashScope();
  KernelCrashScope(const KernelCrashScope&) = delete;
  KernelCrashScope& operator=(const KernelCrashScope&) = delete;
  ~KernelCrashScope();
};

// From now on, what guarded code prints goes to standard error, so that standard output stays
// machine-readable.
void divert_guarded_output();

}  // namespace hostcore::project
