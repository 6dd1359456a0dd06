#include "hostcore/fault.h"

#include <utility>

#include "base/debugger.h"
#include "base/raise.h"
#include "hostcore/detail/instruction.h"

namespace hostcore {

const char* name_of(FaultId id) {
  constexpr const char* kNames[] = {
      "gm-bounds",       "local-bounds",   "capacity",        "alignment",      "copy-length",
      "parameter-range", "overlap",        "scratch",         "undefined-data", "unwritten-output",
      "buffer-protocol", "pipe-race",      "core-race",       "scalar-cache",   "events",
      "deadlock",        "leftover-state", "integer-wrap",    "host-memory",    "unsupported",
      "numerics",        "dead-store",     "not-implemented", "assertion",      "unconfirmed"};
  static_assert(std::size(kNames) == static_cast<std::size_t>(FaultId::Unconfirmed) + 1,
                "suppressions take Unconfirmed for the last id");
  return kNames[static_cast<int>(id)];
}

const char* name_of(Severity severity) {
  constexpr const char* kNames[] = {"error", "warning", "note"};
  return kNames[static_cast<int>(severity)];
}

std::string to_string(const Fault& fault) {
  std::string text = fault.file.empty() ? "hostcore" : message("{}:{}", fault.file, fault.line);
  text += message(": {}: {} [{}]\n", name_of(fault.severity), fault.message, name_of(fault.id));
  if (!fault.kernel.empty()) {
    text += "  kernel " + fault.kernel;
    if (fault.core >= 0) {
      text += message(", {}core {} ({} launched)", fault.on_cube_core ? "cube " : "", fault.core,
                      fault.cores_launched);
    }
    if (fault.occurrences > 1) {
      text += message("; {} times on {} core{}", fault.occurrences, fault.cores_affected,
                      fault.cores_affected == 1 ? "" : "s");
    }
    text += "\n";
  }
  for (const std::string& note : fault.notes) text += "  " + note + "\n";
  return text;
}

std::string to_string(detail::Site site) { return message("{}:{}", site.file, site.line); }

Fault make_fault(FaultId id, detail::Site site, std::string text, std::vector<std::string> notes) {
  return {.id = id,
          .message = std::move(text),
          .file = site.file,
          .line = site.line,
          .notes = std::move(notes)};
}

void raise(FaultId id, detail::Site site, std::string text, std::vector<std::string> notes) {
  hostcore_finding();
  throw KernelFault{make_fault(id, site, std::move(text), std::move(notes))};
}

void detail::fail(FaultId id, Site site, const char* message) { raise(id, site, message); }

}  // namespace hostcore
