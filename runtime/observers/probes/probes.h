#pragma once

#include <set>
#include <string_view>

#include "machine/core.h"
#include "observers/probes/call_path.h"
#include "observers/probes/marks.h"
#include "observers/probes/thread_races.h"
#include "observers/probes/unset_bytes.h"

namespace hostcore {

// Running totals of what a kernel's own code has done, as written and not as optimised.
struct ScalarWork {
  std::uint64_t operations = 0;  // arithmetic, comparisons, branches and indexing
  // Of those, the slow ones.
  std::uint64_t on_floats = 0;
  std::uint64_t divisions = 0;
};

// What the probed variant of a kernel (toolchain/probes) has told of one core. It all stays as it
// starts if the kernel has no such variant.
struct Probes {
  ~Probes() {
    if (last_path != nullptr) *last_path = path;
  }

  static Probes& of(Core& core) { return core.attachments.get<Probes>(); }

  // Whether every raw load and store so far has been issued as an instruction.
  bool sees_everything() const { return core != nullptr && !has_called_unseen_code; }

  // The checker sets these, and without them the probes judge nothing.
  probes::CallPath* root = nullptr;
  const probes::CallPath** last_path = nullptr;  // is told where the core ended

  Core* core = nullptr;
  ScalarWork work;
  const probes::CallPath* path = nullptr;  // of the call or the access that is under way
  bool has_called_unseen_code = false;
  probes::Marks marks;

  // The hooks' own.
  const simt::Progress* block = nullptr;
  probes::ThreadRaces thread_races;
  probes::UnsetBytes unset_bytes;
  std::uintptr_t stack_begin = 0;
  std::uintptr_t stack_bytes = 0;
  const GmRange* last_range = nullptr;
  std::uintptr_t last_page_outside = 0;
  std::set<std::string_view> reported_names;
  std::set<const probes::Point*> reported_points;
};

}  // namespace hostcore
