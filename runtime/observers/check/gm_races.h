#pragma once

#include <array>
#include <cstdlib>
#include <map>
#include <memory>

#include "observers/check/access_log.h"
#include "observers/check/step.h"

namespace hostcore::check {

// Races in GM: between cores, and between the pipes of one.
class GmRaces {
 public:
  // Keeps what earlier stores left where the instruction is about to store, so that a race between
  // equal values can be told from a harmful one.
  void before_store(const Operand& dst, std::uint64_t bytes, std::uint64_t bursts,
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

  // `count` accesses of `bytes`, each `pitch` further on and `epoch_step` later than the last.
  struct Series {
    std::uint64_t begin;
    std::uint64_t pitch;
    std::uint32_t bytes;
    std::uint32_t count;
    Stamp stamp;
    std::uint32_t epoch_step;
    std::uint32_t slot;
    Pipe pipe;
  };
  // Most buffers are only read, or have each block stored once. Neither can race, so their accesses
  // wait here until one of another kind shows that they matter.
  struct Range {
    enum class State : std::uint8_t { OnlyRead, StoredOnce, Logged };

    State state = State::OnlyRead;
    bool read_back = false;
    std::vector<Series> waiting;
    // A bit for each block. From calloc, so that the parts never stored to take no memory.
    std::unique_ptr<std::uint64_t[], decltype(&std::free)> stored{nullptr, &std::free};
    std::uint64_t stored_bytes = 0;
  };

  Range& range_of(const GmRange& range);
  Range& add_range(const GmRange& range);
  bool can_wait(const Step& step, Range& range, const Piece& piece, Access access);
  static void put_off(const Step& step, Range& range, const Piece& piece);
  void catch_up(Range& range);
  void log(const Step& step, Range& range, const Piece& piece, Access access);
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
  bool has_aliases_ = false;
  std::vector<AccessLog> logs_;                      // by slot
  std::array<IntervalMap<std::uint32_t>, 3> users_;  // by Access: the slot, or kSeveralCores
  IntervalMap<std::uint64_t> saved_at_;              // an address plus this is its place in saved_
  std::vector<std::uint8_t> saved_;
};

}  // namespace hostcore::check
