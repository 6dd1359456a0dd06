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
  void check_zeroed(const Step& step, const detail::CoreSync& sync);

  // Only if every core ran to its end.
  void finish(Context& context, const GmRaces& races);

  // These two take bytes.
  bool is_undefined(std::uint64_t begin, std::uint64_t end) {
    return taints_.overlaps(begin * 8, end * 8) && taints().overlaps(begin * 8, end * 8);
  }
  void define(std::uint64_t begin, std::uint64_t end) {
    if (!defined_.empty() && defined_.back().second == begin && begin < end) {
      defined_.back().second = end;
    } else if (taints_.overlaps(begin * 8, end * 8)) {
      defined_.emplace_back(begin, end);
    }
  }
  Taints& taints();
  std::uint64_t memory_bytes() const {
    return taints_.memory_bytes() + defined_.capacity() * sizeof(defined_[0]);
  }

 private:
  void report_stored(Context& context, const GmRaces& races, const GmRange& range);
  void report_unwritten(Context& context, const GmRaces& races, const GmRange& range);

  Taints taints_;
  // Stores that `taints_` has yet to hear of. Scattered ones would cut it into many runs, each a
  // cache miss to find; sorted, they mostly join up.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> defined_;
  std::vector<const GmRange*> began_as_zeros_;
  bool saw_raw_stores_ = false;
};

}  // namespace hostcore::check
