#pragma once

#include <mutex>
#include <string>

#include "hostcore/process.h"

// Everything that changes the process as a whole: signal handlers, descriptors, and the hooks for
// exit and fork. Those for fork only mend hostcore's own state in the child. None of the rest
// happens until the host program, or a variable in its environment, asks for it.
namespace hostcore {

bool catches_crashes();

// The system's number for this thread. Older C libraries have no gettid.
HOSTCORE_API int thread_id();

// While one lives on the main thread, Ctrl-C ends every running launch with a fault, and then goes
// on to the host's own handler. A host that has no handler is left alone.
class HOSTCORE_API InterruptScope {
 public:
  InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

 private:
  bool is_active_ = false;
};

// The first Ctrl-C after this only makes was_interrupted true. A second ends the process.
HOSTCORE_API void defer_first_interrupt();
HOSTCORE_API bool was_interrupted();

// Has a signal that ends the process first remove the files that DraftName objects name. A file
// size limit then fails the write, and no longer ends the process.
HOSTCORE_API void remove_drafts_on_termination();

// The name of a file that is still being written. Destroying it removes the file, unless the file
// has been renamed.
class HOSTCORE_API DraftName {
 public:
  // A hidden name in the folder of `target`.
  explicit DraftName(const std::string& target);
  DraftName(const DraftName&) = delete;
  DraftName& operator=(const DraftName&) = delete;
  ~DraftName();

  const char* path() const { return path_.c_str(); }

 private:
  std::string path_;
};

// While one lives, whatever the process prints to standard output goes elsewhere. With it
// the command keeps a kernel's or a tiling function's printf out of its JSON and its tensors.
class HOSTCORE_API StandardOutputDiversion {
 public:
  enum class To : bool { Error, Nowhere };

  explicit StandardOutputDiversion(To to = To::Error);
  StandardOutputDiversion(const StandardOutputDiversion&) = delete;
  StandardOutputDiversion& operator=(const StandardOutputDiversion&) = delete;
  ~StandardOutputDiversion();

 private:
  int saved_;
};

// If the process goes on to exit with 0, it prints `reason`, a literal, and exits with `status`.
// The first call counts. Call watch_exit_status before the process has begun to exit.
void watch_exit_status();
void fail_at_exit(int status, const char* reason);

// Has `finish` called after the application's static destructors, but not in a forked child. It may
// still call fail_at_exit. There is room for one.
void finish_at_exit(void (*finish)());

// Has `reset` called in the child of every later fork, to replace state that the parent's other
// threads may have been using.
HOSTCORE_API void reset_in_forked_child(void (*reset)());

// True in the child of a fork, which has none of its parent's threads.
bool is_forked_child();

// A mutex that fork waits for, so that the child never inherits it locked. It is for static
// objects that are never destroyed, and for code that does not fork while it holds one.
class HOSTCORE_API ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex();

  ForkSafeMutex* next;
};

}  // namespace hostcore
