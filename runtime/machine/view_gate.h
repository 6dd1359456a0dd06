#pragma once

#include <atomic>
#include <cstdint>

#include "machine/gm_range.h"

namespace hostcore {

// Keeps the views of a launch true, where its kernel stores to GM only through API calls.
//
// A core may view a range until the launch first writes it. That write closes the gate, and waits
// until every core has copied its views into UB, which each does at its next copy, sync or poll.
// So no byte changes under a view, however the cores signal to each other.
class ViewGate {
 public:
  // A core joins before its first view, and leaves when it has none. False once the gate is closed.
  bool join();
  void leave() { --viewers_; }
  bool is_closed() const { return is_closed_.load(std::memory_order_relaxed); }
  // The calling core must have left.
  void close();

  // Whether the range is now a viewed one, or a written one. Neither changes one that is the other.
  static bool mark_viewed(const GmRange& range) { return mark(range, GmRange::Sharing::Viewed); }
  static bool mark_written(const GmRange& range) { return mark(range, GmRange::Sharing::Written); }
  // For a viewed range, once the gate has been closed.
  static void mark_released(const GmRange& range);

 private:
  static bool mark(const GmRange& range, GmRange::Sharing wanted) {
    const std::atomic_ref sharing(range.sharing);
    GmRange::Sharing seen = sharing.load(std::memory_order_acquire);
    return seen == wanted || (seen == GmRange::Sharing::Untouched &&
                              (sharing.compare_exchange_strong(seen, wanted) || seen == wanted));
  }

  std::atomic<std::uint32_t> viewers_ = 0;
  std::atomic<bool> is_closed_ = false;
};

}  // namespace hostcore
