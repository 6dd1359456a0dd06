#pragma once

#include "observers/check/clocks.h"
#include "observers/check/findings.h"
#include "observers/check/interval_map.h"

namespace hostcore::check {

enum class Access : std::uint8_t { Read, Write, Atomic };

constexpr bool conflict(Access a, Access b) { return a != b || a == Access::Write; }

constexpr const char* verb_of(Access access) {
  return access == Access::Read ? "reads" : access == Access::Write ? "writes" : "adds to";
}

struct Stamp {
  std::uint32_t epoch;
  CallId call;

  bool operator==(const Stamp&) const = default;
};

// An earlier access that nothing orders before the present one, and the bytes that they share.
struct Rival {
  Pipe pipe;
  Access access;
  CallId call;
  std::uint64_t begin;
  std::uint64_t end;
  std::uint32_t epoch;
};

// One core's accesses to one address space. For each byte it keeps only a pipe's last access of
// each kind: whatever is ordered after that one is ordered after the earlier ones too.
class AccessLog {
 public:
  [[gnu::always_inline]] void add(Pipe pipe, Access access, std::uint64_t begin, std::uint64_t end,
                                  Stamp stamp) {
    std::uint8_t& number = track_numbers_[index_of(pipe)][static_cast<int>(access)];
    if (number == 0) [[unlikely]]
      number = add_track(pipe, access);
    Track& track = tracks_[number - 1];
    track.newest = std::max(track.newest, stamp.epoch);
    track.stamps.assign(begin, end, stamp);
  }

  // Calls visitor(Rival) for each conflicting access that is later than `known`.
  template <class Visitor>
  [[gnu::always_inline]] void find_rivals(Access access, std::uint64_t begin, std::uint64_t end,
                                          const Epochs& known, Visitor visitor) const {
    for (const Track& track : tracks_) {
      if (!conflict(access, track.access)) continue;
      const std::uint32_t seen = known[track.pipe_index];
      if (track.newest <= seen) continue;
      track.stamps.visit(begin, end, [&](std::uint64_t from, std::uint64_t to, Stamp stamp) {
        if (stamp.epoch > seen)
          visitor(Rival{track.pipe, track.access, stamp.call, from, to, stamp.epoch});
      });
    }
  }

  std::uint64_t memory_bytes() const {
    std::uint64_t bytes = tracks_.capacity() * sizeof(Track);
    for (const Track& track : tracks_) bytes += track.stamps.memory_bytes();
    return bytes;
  }

 private:
  struct Track {
    Pipe pipe;
    Access access;
    int pipe_index = index_of(pipe);
    std::uint32_t newest = 0;
    IntervalMap<Stamp> stamps;
  };

  [[gnu::noinline]] std::uint8_t add_track(Pipe pipe, Access access) {
    tracks_.push_back({pipe, access});
    return static_cast<std::uint8_t>(tracks_.size());
  }

  std::vector<Track> tracks_;
  std::uint8_t track_numbers_[kPipes][3] = {};  // by pipe and access; from 1, or 0 for none
};

}  // namespace hostcore::check
