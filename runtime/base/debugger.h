#pragma once

#include <cstdint>

#include "hostcore/export.h"

// Names for cli/gdb_script.py, which work without the library's debug information.
extern "C" {

// What GetBlockIdx() gives on this thread.
[[gnu::tls_model("initial-exec")]] HOSTCORE_API extern __thread std::int32_t hostcore_core;

// Does nothing. It is called where a fault is raised, and where the checker first meets a mistake.
HOSTCORE_API void hostcore_finding();
}
