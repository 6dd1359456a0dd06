#pragma once

#include <array>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <tuple>

#include "hostcore/detail/sync.h"
#include "machine/team.h"
#include "observers/timing/times.h"

namespace hostcore::timing {

// Carries moments between cores, along their barriers and flags. Thread-safe.
class CoreLinks {
 public:
  explicit CoreLinks(const Team& team) : team_(team) {}

  // Before the instruction runs, with the moment at which the core gets to it.
  void arrive(const Core& core, const detail::CoreSync& sync, const Times& now);
  // After it has run: when the cores that it waited for arrived. Nothing if it waited for none.
  std::optional<Times> leave(const Core& core, const detail::CoreSync& sync);

 private:
  struct Barrier {
    std::map<std::uint32_t, std::uint64_t> rounds_passed;  // by slot
    // No core gets two rounds ahead of another, and time only moves on, so two are enough.
    std::array<Times, 2> latest;
  };
  using Mailbox = std::deque<Times>;

  Barrier* barrier_of(const Core& core, const detail::CoreSync& sync);
  void set_flag(const Core& core, const detail::CoreSync& sync, const Times& now);

  const Team& team_;
  std::mutex mutex_;
  std::map<std::pair<bool, std::int32_t>, Barrier> barriers_;
  std::map<std::tuple<std::uint32_t, std::int32_t, int>, Mailbox> sent_;  // slot, id and mode
  std::map<std::pair<std::uint32_t, std::int32_t>, Mailbox> received_;
  std::map<std::tuple<const void*, std::int32_t, std::int32_t>, Mailbox> slots_;
};

}  // namespace hostcore::timing
