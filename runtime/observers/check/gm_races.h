#pragma once

#include <array>
#include <map>

#include "observers/check/access_log.h"
#include "observers/check/step.h"

namespace hostcore::check {

// Races in GM: between cores, and between the pipes of one.
class GmRaces {
 public:
  // Keeps what earlier stores left where the instruction is about to store, so that a race between
  // equal values can be told from a harmful one.
  void before_store(std::uint64_t address, std::uint64_t bytes, std::uint64_t bursts,
                    std::uint64_t pitch);
  void after(const Step& step, const Footprint& footprint);

  struct Store {
    std::uint32_t slot;
    CallId call;
  };
  // A store to these bytes by some core's DMA that is not ordered before the step, if there is one.
  std::optional<Store> unordered_dma_store(const Step& step, std::uint64_t begin,
                                           std::uint64_t end) const;

  // Whether the launch read what it had stored in the buffer, as it does with a workspace.
  bool was_read_back(const GmRange& range) const;
  bool was_written(const GmRange& range) const;
  std::vector<const GmRange*> written_ranges() const;
  std::uint64_t memory_bytes() const;

 private:
  static constexpr std::uint32_t kSeveralCores = UINT32_MAX;

  // `count` reads of `bytes`, `pitch` apart.
  struct Reads {
    std::uint64_t begin;
    std::uint64_t pitch;
    std::uint32_t bytes;
    std::uint32_t count;
    Stamp stamp;
    std::uint32_t slot;
    Pipe pipe;
  };
  // Most buffers are only read, so reads wait here until the first store shows that they matter.
  struct Range {
    bool written = false;
    bool read_back = false;
    std::vector<Reads> waiting;
  };

  void put_off(const Step& step, Range& range, const Piece& piece);
  void catch_up(Range& range);
  void check(const Step& step, const Piece& piece, Access access, const Epochs& known);
  void report(const Step& step, const Piece& piece, Access access, std::uint32_t slot,
              const Rival& rival) const;
  void record(std::uint32_t slot, Pipe pipe, Access access, std::uint64_t begin, std::uint64_t end,
              Stamp stamp);
  bool stores_same_values(Access access, const Rival& rival) const;
  template <class Visitor>
  void for_each_core_in(Access access, std::uint64_t begin, std::uint64_t end,
                        Visitor visitor) const;

  std::map<const GmRange*, Range> ranges_;
  std::vector<AccessLog> logs_;                      // by slot
  std::array<IntervalMap<std::uint32_t>, 3> users_;  // by Access: the slot, or kSeveralCores
  IntervalMap<std::uint64_t> saved_at_;              // an address plus this is its place in saved_
  std::vector<std::uint8_t> saved_;
};

}  // namespace hostcore::check
