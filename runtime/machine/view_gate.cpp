#include "machine/view_gate.h"

#include <thread>

namespace hostcore {

bool ViewGate::join() {
  ++viewers_;
  if (!is_closed_) return true;
  leave();
  return false;
}

void ViewGate::close() {
  if (!is_closed_) is_closed_ = true;
  while (viewers_ != 0) std::this_thread::yield();
}

void ViewGate::mark_released(const GmRange& range) {
  const std::atomic_ref sharing(range.sharing);
  if (sharing == GmRange::Sharing::Viewed) sharing = GmRange::Sharing::Written;
}

}  // namespace hostcore
