#pragma once

// The toolkit's log, on which projects build logging macros of their own. It prints as log/log.h.

#include <sys/syscall.h>
#include <unistd.h>

#include "log/print.h"

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4
#define DLOG_EVENT 0x10
#define DLOG_TYPE_DEBUG 0
#define DLOG_TYPE_RUN 1
#define RUN_LOG_MASK 0x01000000
#define MSG_LENGTH 1024

// Modules. All are logged alike.
enum { GE = 45, ASCENDCL = 48, TBE = 57, APP = 33, OP = 63, ASCENDCKERNEL = 70 };

namespace hostcore {
namespace project {
constexpr const char* log_level_name(int level) {
  return level == DLOG_ERROR  ? "error"
         : level == DLOG_WARN ? "warning"
         : level == DLOG_INFO ? "info"
                              : "debug";
}
}  // namespace project
}  // namespace hostcore

inline int CheckLogLevel(int /*module*/, int level) {
  return hostcore::project::is_logged(hostcore::project::log_level_name(level)) ? 1 : 0;
}
inline int AlogCheckDebugLevel(int module, int level) { return CheckLogLevel(module, level); }

#define DlogRecord(module, level, ...) \
  HOSTCORE_LOG(::hostcore::project::log_level_name(level), __VA_ARGS__)
#define Dlog(module, level, ...) DlogRecord(module, level, __VA_ARGS__)
#define DlogSub(module, part, level, ...) DlogRecord(module, level, __VA_ARGS__)
#define AlogRecord(module, type, level, ...) DlogRecord(module, level, __VA_ARGS__)
#define dlog_debug(module, ...) HOSTCORE_LOG("debug", __VA_ARGS__)
#define dlog_info(module, ...) HOSTCORE_LOG("info", __VA_ARGS__)
#define dlog_event(module, ...) HOSTCORE_LOG("info", __VA_ARGS__)
#define dlog_warn(module, ...) HOSTCORE_LOG("warning", __VA_ARGS__)
#define dlog_error(module, ...) HOSTCORE_LOG("error", __VA_ARGS__)
