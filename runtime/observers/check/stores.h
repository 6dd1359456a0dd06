#pragma once

#include <map>
#include <memory>

#include "observers/check/interval_map.h"
#include "observers/check/step.h"

// Two optional records of what was stored.
namespace hostcore::check {

// Warns of results on one core that are wholly overwritten before anything reads them.
class DeadStores {
 public:
  void after(const Step& step, const Footprint& footprint);

 private:
  struct Result {
    CallId call;
    std::uint64_t live_bytes;
    bool was_read = false;
  };

  IntervalMap<std::shared_ptr<Result>> results_;
};

// Who last wrote each byte of GM.
class Provenance {
 public:
  void after(const Step& step, const Footprint& footprint);
  std::vector<GmStore> list(const Context& context) const;

 private:
  struct Writer {
    std::uint32_t slot;
    std::uint32_t tile;
    CallId call;

    bool operator==(const Writer&) const = default;
  };

  IntervalMap<Writer> writers_;
  std::map<std::pair<std::uint32_t, const GmRange*>, std::uint32_t> stores_so_far_;  // by slot
};

}  // namespace hostcore::check
