#pragma once

#include <deque>
#include <map>

#include "hostcore/detail/sync.h"
#include "observers/check/step.h"

namespace hostcore::check {

// Barriers and flags between cores: the order that they give, and the rules for using them.
// A core sends before it executes the call, and receives after.
class CoreEvents {
 public:
  void before(const Step& step, const detail::CoreSync& sync);
  void after(const Step& step, const detail::CoreSync& sync);
  // Only if every core ran to its end.
  void finish(Context& context) const;

 private:
  struct Barrier {
    std::map<std::uint32_t, std::uint64_t> rounds_passed;  // by slot
    Knowledge rounds[2];  // no core can be more than one round ahead
  };
  struct Set {
    Knowledge knowledge;
    CallId call;
    std::uint32_t setter;
  };
  struct Flag {
    std::map<int, std::deque<Set>> sent;  // by mode; not yet delivered
    std::deque<Set> received;
    std::vector<std::uint32_t> waits;  // the number of the wait that consumed each set
  };
  // IBSet fills it and IBWait empties it.
  struct Slot {
    std::deque<ClockMessage> filled;
    std::deque<ClockMessage> emptied;
    bool has_been_set = false;
  };

  Barrier* barrier_of(const Step& step, const detail::CoreSync& sync);
  Slot& slot_of(const detail::CoreSync& sync);
  void set_flag(const Step& step, const detail::CoreSync& sync);
  void deliver(const Step& step, std::int32_t id, const Set& set, std::uint32_t receiver);

  std::map<std::pair<bool, std::int32_t>, Barrier> barriers_;     // by who takes part
  std::map<std::pair<std::uint32_t, std::int32_t>, Flag> flags_;  // by slot and id
  std::map<std::tuple<const void*, std::int32_t, std::int32_t>, Slot> slots_;
};

}  // namespace hostcore::check
