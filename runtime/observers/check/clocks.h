#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <vector>

#include "machine/memory.h"

// Happens-before, by vector clocks. Each pipe's work is cut into epochs, one ending whenever the
// pipe signals; an access is ordered before a pipe once that pipe has heard of its epoch's end.
namespace hostcore::check {

inline constexpr int kPipes = 7;
// One more entry counts the cross-core waits that the core has passed.
inline constexpr int kWaits = kPipes;
using Epochs = std::array<std::uint32_t, kPipes + 1>;

inline constexpr std::uint8_t kIndexOfPipe[kPipeSlots] = {0, 1, 2, 3, 4, 5, 0, 0, 0, 0, 6};
constexpr int index_of(Pipe pipe) { return kIndexOfPipe[static_cast<int>(pipe)]; }

inline void join(Epochs& into, const Epochs& other) {
  // By hand, since g++ vectorises the loop in some callers only.
  using Four = std::uint32_t __attribute__((vector_size(16)));
#pragma GCC unroll 2
  for (std::size_t i = 0; i < into.size(); i += 4) {
    Four mine, theirs;
    std::memcpy(&mine, &into[i], sizeof mine);
    std::memcpy(&theirs, &other[i], sizeof theirs);
    mine = mine > theirs ? mine : theirs;
    std::memcpy(&into[i], &mine, sizeof mine);
  }
}

// What is known to be finished on each core, by slot. Empty until cores synchronise.
using Knowledge = std::vector<Epochs>;

// What one core tells others.
struct ClockMessage {
  std::shared_ptr<const Knowledge> others;
  std::uint32_t slot = 0;
  Epochs own{};

  bool operator==(const ClockMessage&) const = default;
  void add_to(Knowledge& knowledge) const;
};

// One core's clocks.
class Clocks {
 public:
  std::uint32_t now(Pipe pipe) const { return now_[index_of(pipe)]; }
  // The epochs of this core's pipes that `pipe`'s next instruction comes after.
  const Epochs& known_to(Pipe pipe) const { return known_[index_of(pipe)]; }
  // Those of another core, as `pipe` knows them, or by default as any pipe does.
  Epochs known_of(std::uint32_t slot, Pipe pipe = Pipe::All) const {
    const bool is_behind =
        pipe != Pipe::All && index_of(pipe) != waiter_ && known_to(pipe)[waiter_] < waiter_epoch_;
    const auto& others = is_behind ? before_wait_ : others_;
    return others != nullptr && slot < others->size() ? (*others)[slot] : Epochs{};
  }

  Epochs signal(Pipe pipe) {
    Epochs epochs;
    signal(pipe, epochs);
    return epochs;
  }
  void signal(Pipe pipe, Epochs& flag) {
    flag = known_to(pipe);
    flag[index_of(pipe)] = now_[index_of(pipe)]++;
  }
  // The scalar unit feeds the other pipes, so what it waits for precedes their later work too.
  void wait(Pipe pipe, const Epochs& epochs) {
    if (pipe != Pipe::S) return join(known_[index_of(pipe)], epochs);
    for (Epochs& known : known_) join(known, epochs);
  }
  void order(Pipe from, Pipe to) { wait(to, signal(from)); }
  // PipeBarrier<PIPE_ALL>.
  void drain();

  // Covers `pipe`'s work so far, and the scalar unit's.
  ClockMessage send(std::uint32_t slot, Pipe pipe);
  // The same for a scalar store. It ends no epoch, so that a loop of stores stays one record.
  ClockMessage send_by_scalar(std::uint32_t slot) const;
  void receive(std::uint32_t slot, const Knowledge& knowledge, Pipe waiter = Pipe::All);
  // Returns the wait's number, from 1.
  std::uint32_t count_wait() { return ++now_[kWaits]; }

 private:
  Epochs now_{1, 1, 1, 1, 1, 1, 1, 0};
  std::array<Epochs, kPipes> known_{};
  std::shared_ptr<const Knowledge> others_;
  // If the last wait for other cores held up one pipe, the rest know only what they did before it,
  // until they hear of this epoch of that pipe.
  std::shared_ptr<const Knowledge> before_wait_;
  int waiter_ = 0;
  std::uint32_t waiter_epoch_ = 0;
};

}  // namespace hostcore::check
