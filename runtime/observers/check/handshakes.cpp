#include "observers/check/handshakes.h"

namespace hostcore::check {
namespace {

// A line that stores to more places than this stores data.
constexpr std::uint32_t kMostFlagsPerLine = 4096;
// Giving way takes a thread for each core, and no chip runs more than these at once.
constexpr std::uint32_t kMostCoresToGiveWayTo = 128;
constexpr std::uint32_t kYieldingStoresPerLine = 4;
// Pollers take turns of growing length; this many let one read every core's flag a few times.
constexpr int kTurnsToGiveAway = 6;

}  // namespace

bool Handshakes::Polls::count(CallId read, std::uint64_t address) {
  constexpr std::uint32_t kProof = 1024;
  constexpr std::uint32_t kWeightAfterLook = kProof / 4;
  if (watches_.size() <= read) watches_.resize(read + 1);
  Watch& watch = watches_[read];
  if (watch.progress != progress_ ||
      (watch.address != address && ++watch.other_addresses > kMostCoresToGiveWayTo)) {
    watch = {address, looks_, progress_};
    return false;
  }
  if (watch.address != address) return false;
  watch.other_addresses = 0;
  watch.evidence += std::exchange(watch.looks, looks_) != looks_ ? kWeightAfterLook : 1;
  return watch.evidence >= kProof;
}

Handshakes::Counts& Handshakes::counts_of(CallId call) {
  if (counts_.size() <= call) counts_.resize(call + 1);
  return counts_[call];
}

void Handshakes::set_held_back(const Step& step, bool held) {
  has_given_way_ = true;
  step.context.team.scheduler().signal([&] {
    if (held) held_back_.insert(step.core.slot());
    if (!held) held_back_.erase(step.core.slot());
  });
}

void Handshakes::before_store(const Step& step, std::uint64_t bytes) {
  Team& team = step.context.team;
  if (bytes == 0 || bytes > kMostIntegerFlagBytes || is_float(step.plan.type) ||
      team.cores() == 1 || team.cores() > kMostCoresToGiveWayTo ||
      counts_of(step.call).yields == kYieldingStoresPerLine) {
    return;
  }
  ++counts_of(step.call).yields;
  step.core.publish();
  set_held_back(step, true);
  for (int turn = 0; turn < kTurnsToGiveAway; ++turn) {
    team.scheduler().yield({step.core.identity, step.plan.site, "is about to store"});
  }
  set_held_back(step, false);
}

void Handshakes::before_float_atomic(const Step& step) {
  const std::uint32_t slot = step.core.slot();
  if (!has_given_way_) return;
  set_held_back(step, true);
  step.context.team.scheduler().wait({step.core.identity, step.plan.site, "is about to add"},
                                     [&] { return *held_back_.begin() == slot; });
  set_held_back(step, false);
}

void Handshakes::after(const Step& step, const Footprint& footprint, Polls& polls) {
  if (step.context.team.cores() == 1) return;
  bool is_first = true;
  for (const Piece& piece : footprint.reads) {
    if (!piece.in_gm()) continue;
    if (piece.end - piece.begin > kMostPolledBytes) {
      polls.note_progress();
      break;
    }
    if (std::exchange(is_first, false) && polls.count(step.call, piece.begin)) {
      step.context.findings.mark_polling(step.call);
    }
    if (!flags_.empty()) acquire(step, piece);
  }
  for (const Piece& piece : footprint.writes) {
    if (!piece.in_gm()) continue;
    polls.note_progress();
    if (footprint.bytes_written <= kMostIntegerFlagBytes && !is_float(step.plan.type)) {
      release(step, piece, footprint.accumulates);
    } else if (!footprint.accumulates) {
      flags_.erase(piece.begin, piece.end);
    }
  }
}

void Handshakes::on_reference(const Step& step, const Piece& piece) {
  if (step.context.team.cores() == 1 || is_float(step.plan.type)) return;
  // Whether it was read or written is unknown, so a loop on it is taken at its word.
  acquire(step, piece);
  release(step, piece, true);
}

void Handshakes::acquire(const Step& step, const Piece& piece) {
  Knowledge knowledge;
  flags_.visit(piece.begin, piece.end,
               [&](std::uint64_t, std::uint64_t, const ClockMessage& message) {
                 if (message.slot == step.core.slot() && message.others == nullptr) return;
                 message.add_to(knowledge);
               });
  if (knowledge.empty()) return;
  // A core learns nothing about its own pipes from a flag of its own.
  if (step.core.slot() < knowledge.size()) knowledge[step.core.slot()] = {};
  step.clocks.receive(step.core.slot(), knowledge);
}

void Handshakes::release(const Step& step, const Piece& piece, bool keeps_earlier) {
  if (!flags_.overlaps(piece.begin, piece.end)) {
    if (counts_of(step.call).flags == kMostFlagsPerLine) return;
    ++counts_of(step.call).flags;
  }
  const std::uint32_t slot = step.core.slot();
  ClockMessage message = step.plan.pipe == Pipe::S ? step.clocks.send_by_scalar(slot)
                                                   : step.clocks.send(slot, step.plan.pipe);
  if (keeps_earlier) {
    Knowledge all;
    message.add_to(all);
    flags_.visit(
        piece.begin, piece.end,
        [&](std::uint64_t, std::uint64_t, const ClockMessage& earlier) { earlier.add_to(all); });
    message.others = std::make_shared<const Knowledge>(std::move(all));
  }
  flags_.assign(piece.begin, piece.end, message);
}

}  // namespace hostcore::check
