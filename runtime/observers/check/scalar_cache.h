#pragma once

#include <map>
#include <vector>

#include "hostcore/detail/sync.h"
#include "observers/check/gm_races.h"

namespace hostcore::check {

// Each core's scalar unit reaches GM through a write-back cache of 64-byte lines, which neither
// other cores nor DMA can see. This follows who holds which line, and finds the updates that the
// NPU would lose and the reads that would be stale.
class ScalarCache {
 public:
  // Whether the coming scalar store leaves GM as it is.
  void before_store(bool changes_nothing) { store_changes_nothing_ = changes_nothing; }
  void after(const Step& step, const Footprint& footprint, const GmRaces& races);
  bool holds_lines() const { return !lines_.empty(); }
  void on_flush(const Step& step, const detail::CacheFlush& flush);
  void on_exit(std::uint32_t slot);
  void finish(Context& context) const;

  std::uint64_t memory_bytes() const;

 private:
  // One core's dealings with a line. Masks have a bit for each byte.
  struct Copy {
    std::uint32_t slot;
    bool cached = false;
    std::uint32_t last_use = 0;  // the core's count of loaded lines at the time
    std::uint64_t dirty = 0;
    std::uint64_t stored = 0;  // ever
    std::uint64_t stale = 0;   // changed in GM since it was loaded
    CallId store = 0;          // the last, even if it has been written back
    CallId staled_by = 0;
    std::uint32_t cleaned = 0;  // the scalar epoch of the write-back
  };
  using Line = std::vector<Copy>;
  struct Held {
    std::vector<std::uint64_t> lines;
    std::uint32_t loads = 0;
  };

  // Unordered scalar stores to one line. Nothing is lost if all cores store the same.
  struct Clash {
    const GmRange* range;
    std::uint32_t slot;
    CallId call;
    std::uint32_t other_slot;
    CallId other;
    bool values_differ = false;
  };

  void by_scalar(const Step& step, const Piece& piece, std::uint64_t address, bool stores,
                 const GmRaces& races);
  void by_dma(const Step& step, const Piece& piece, bool stores);
  Copy& load(std::uint32_t slot, std::uint64_t address, Line& line);
  void write_back(const Step& step, std::uint64_t address);

  std::map<std::uint64_t, Line> lines_;     // by address
  std::map<std::uint32_t, Held> held_;      // by slot
  std::map<std::uint64_t, Clash> clashes_;  // by address
  bool store_changes_nothing_ = false;
};

}  // namespace hostcore::check
