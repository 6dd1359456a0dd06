#pragma once

#include <vector>

#include "hostcore/detail/sync.h"
#include "observers/check/gm_races.h"
#include "observers/check/taint.h"

namespace hostcore::check {

// Which bits of GM are undefined, and what it means if some still are when the launch ends.
class GmContents {
 public:
  explicit GmContents(const Team& team);

  // Call before trusting that these bytes are unwritten: raw pointers store unseen.
  void look_for_raw_stores(const GmRange& range, std::uint64_t begin, std::uint64_t end);
  bool saw_raw_stores() const { return saw_raw_stores_; }

  // How sure it is that using these bits is a mistake.
  static Severity severity_of(const Taint& taint, const GmRaces& races);
  // Where they came from, as a note.
  static std::string explain(const Taint& taint, const Calls& calls);

  // The software forms of SyncAll, IBSet and IBWait count in GM, from zero.
  void check_zeroed(const Step& step, const detail::CoreSync& sync) const;

  // Only if every core ran to its end.
  void finish(Context& context, const GmRaces& races);

  Taints taints;

 private:
  void report_stored(Context& context, const GmRaces& races, const GmRange& range) const;
  void report_unwritten(Context& context, const GmRaces& races, const GmRange& range) const;

  std::vector<const GmRange*> began_as_zeros_;
  bool saw_raw_stores_ = false;
};

}  // namespace hostcore::check
