#pragma once

#include <map>
#include <set>
#include <string_view>
#include <tuple>

#include "base/raise.h"
#include "machine/core.h"
#include "machine/team.h"
#include "observers/check/calls.h"
#include "observers/check/options.h"

namespace hostcore::check {

// What makes one mistake: however often, on however many cores and from whichever caller it recurs,
// it is one finding, as grave as it ever was.
struct Mistake {
  FaultId id;
  Severity severity;
  CallId call;
  CallId other = 0;            // the second line involved
  std::string_view rule = "";  // tells apart rules that could fire at the same lines
  CallId unless_polling = 0;   // it is no mistake if this read turns out to be a polling loop
  bool lies_at_other = false;  // one edit there mends it, so all the calls that it spoils are one
};

inline bool is_at(const Fault& fault, const CoreIdentity& core) {
  return static_cast<std::int32_t>(core.block_index) == fault.core &&
         (core.kind == CoreKind::Cube) == fault.on_cube_core;
}

// The message, then its notes.
using Words = std::vector<std::string>;

class Findings {
 public:
  static constexpr std::uint32_t kNoCore = UINT32_MAX;

  explicit Findings(const Calls& calls) : calls_(calls) {}

  // `words` is called only if this occurrence is the one to show: of the gravest, the lowest core's
  // first.
  template <class MakeWords>
  [[gnu::noinline, gnu::cold]] void add(const Mistake& mistake, std::uint32_t slot,
                                        MakeWords words) {
    if (Words* shown = count(mistake, slot)) *shown = words();
  }
  // Makes an error of the warning that `call` has with this id and rule, now that it has done the
  // harm that `note` tells. False if it has none.
  template <class MakeNote>
  bool escalate(FaultId id, std::string_view rule, CallId call, MakeNote note) {
    Group* group = find(id, rule, call);
    if (group != nullptr && group->harm.empty()) group->harm = note();
    return group != nullptr;
  }
  void mark_polling(CallId read) { polls_.insert(calls_.line_of(read)); }
  // Occurrences are counted once for each instruction, however many pieces it has.
  void next_instruction() { ++instruction_; }

  // Errors first, then by file and line. What follows from another finding is a note on that one.
  // `stops` holds the fault that stopped the launch, if one did, and comes before them all.
  std::vector<Fault> sorted(std::vector<Fault> stops, const Team& team,
                            const CheckSettings& settings) const;

 private:
  using Key = std::tuple<FaultId, CallId, CallId, std::string_view, CallId>;
  struct Group {
    Mistake shown;
    std::uint32_t shown_slot;
    Words words;
    std::string harm;
    std::set<CallId> calls;
    std::set<std::uint32_t> slots;
    std::uint64_t occurrences = 0;
    std::uint64_t last_instruction = 0;
  };

  Words* count(const Mistake& mistake, std::uint32_t slot);
  Group* find(FaultId id, std::string_view rule, CallId call);
  Fault fault_of(const Group& group, const Team& team) const;
  void add_places(const Group& group, Fault& fault) const;
  bool follows_from(const Mistake& effect, const Mistake& cause) const;
  bool led_to(const Fault& stop, const Group& cause, const Team& team) const;

  const Calls& calls_;
  std::map<Key, Group> groups_;
  std::set<CallId> polls_;
  std::uint64_t instruction_ = 1;
};

}  // namespace hostcore::check
