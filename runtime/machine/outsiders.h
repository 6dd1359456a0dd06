#pragma once

#include "hostcore/export.h"

// A kernel on a stream may poll a flag that the host, or a kernel on another stream, sets later.
// These keep count of who could still do that.
namespace hostcore {

// Lives while a stream runs a task.
struct HOSTCORE_API BusyStream {
  BusyStream();
  BusyStream(const BusyStream&) = delete;
  ~BusyStream();
};

// Lives while the host, or a stream, waits for a stream.
struct HOSTCORE_API WaitForStream {
  WaitForStream();
  WaitForStream(const WaitForStream&) = delete;
  ~WaitForStream();
};

// Whether a stream is at work, and so is the host or a second stream.
bool outsiders_may_write();

}  // namespace hostcore
