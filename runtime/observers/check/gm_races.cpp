#include "observers/check/gm_races.h"

#include <cstring>

#include "hostcore/blocks.h"
#include "observers/check/pipe_races.h"

namespace hostcore::check {
namespace {

constexpr int kWrite = static_cast<int>(Access::Write);

const std::uint8_t* bytes_at(std::uint64_t address) {
  return reinterpret_cast<const std::uint8_t*>(address);
}

// Calls visitor(word, mask) for the bits of the blocks that the piece touches.
template <class Visitor>
void for_blocks_of(const Piece& piece, std::uint64_t* bits, Visitor visitor) {
  const std::uint64_t first = (piece.begin - piece.range->begin) / kBlockBytes;
  const std::uint64_t last = (piece.end - 1 - piece.range->begin) / kBlockBytes;
  std::uint64_t mask = UINT64_MAX << first % 64;
  for (std::uint64_t word = first / 64; word < last / 64; ++word)
    visitor(bits[word], std::exchange(mask, UINT64_MAX));
  visitor(bits[last / 64], mask & UINT64_MAX >> (63 - last % 64));
}

bool any_is_set(const Piece& piece, std::uint64_t* bits) {
  std::uint64_t found = 0;
  for_blocks_of(piece, bits, [&](std::uint64_t word, std::uint64_t mask) { found |= word & mask; });
  return found != 0;
}

}  // namespace

inline GmRaces::Range& GmRaces::range_of(const GmRange& range) {
  const auto found = ranges_.find(&range);
  return found != ranges_.end() ? found->second : add_range(range);
}

[[gnu::noinline]] GmRaces::Range& GmRaces::add_range(const GmRange& range) {
  // Stores through two ranges can then meet.
  if (range.known && range.sharing == GmRange::Sharing::Aliased) {
    has_aliases_ = true;
    for (auto& [key, other] : ranges_) {
      if (other.state == Range::State::StoredOnce) catch_up(other);
    }
  }
  return ranges_[&range];
}

void GmRaces::before_store(const Operand& dst, std::uint64_t bytes, std::uint64_t bursts,
                           std::uint64_t pitch) {
  Range& range = range_of(*dst.range);
  std::uint64_t address = dst.address;
  for (std::uint64_t burst = 0; burst < bursts; ++burst, address += pitch) {
    if (range.state == Range::State::StoredOnce) {
      const Piece piece = Piece(address, address + bytes, nullptr, dst.range).inside();
      if (piece.begin >= piece.end || !any_is_set(piece, range.stored.get())) continue;
      catch_up(range);
    }
    users_[kWrite].visit(address, address + bytes,
                         [&](std::uint64_t begin, std::uint64_t end, std::uint32_t) {
                           saved_at_.assign(begin, end, saved_.size() - begin);
                           saved_.insert(saved_.end(), bytes_at(begin), bytes_at(end));
                         });
  }
}

bool GmRaces::stores_same_values(Access access, const Rival& rival) const {
  if (access != Access::Write || rival.access != Access::Write) return false;
  std::uint64_t equal = 0;
  saved_at_.visit(rival.begin, rival.end,
                  [&](std::uint64_t begin, std::uint64_t end, std::uint64_t shift) {
                    if (std::memcmp(&saved_[begin + shift], bytes_at(begin), end - begin) == 0) {
                      equal += end - begin;
                    }
                  });
  return equal == rival.end - rival.begin;
}

inline bool GmRaces::can_wait(const Step& step, Range& range, const Piece& piece, Access access) {
  if (access == Access::Read) return range.state == Range::State::OnlyRead;
  // The scalar cache asks about the stores near a scalar one.
  if (access != Access::Write || step.plan.pipe == Pipe::S) return false;
  if (range.state == Range::State::OnlyRead && range.waiting.empty() && piece.range->known &&
      !has_aliases_) {
    range.stored_bytes = divide_up(piece.range->end - piece.range->begin, kBlockBytes * 64) * 8;
    range.stored.reset(static_cast<std::uint64_t*>(std::calloc(range.stored_bytes, 1)));
    if (range.stored != nullptr) range.state = Range::State::StoredOnce;
  }
  if (range.state != Range::State::StoredOnce) return false;
  std::uint64_t stored_before = 0;
  for_blocks_of(piece, range.stored.get(), [&](std::uint64_t& word, std::uint64_t mask) {
    stored_before |= std::exchange(word, word | mask) & mask;
  });
  return stored_before == 0;
}

inline void GmRaces::put_off(const Step& step, Range& range, const Piece& piece) {
  const Stamp stamp{step.clocks.now(step.plan.pipe), step.call};
  const auto bytes = static_cast<std::uint32_t>(piece.end - piece.begin);
  // A loop's body may read one buffer from a few lines. Only the last series may take in a later
  // epoch, so that they stay in order of time.
  constexpr std::size_t kLookBack = 4;
  std::vector<Series>& waiting = range.waiting;
  for (std::size_t back = 1; back <= std::min(kLookBack, waiting.size()); ++back) {
    Series& series = waiting[waiting.size() - back];
    if (series.slot != step.core.slot() || series.stamp.call != stamp.call || series.bytes != bytes)
      continue;
    const std::uint32_t later = stamp.epoch - series.stamp.epoch;
    if (later != 0 && back != 1) break;
    if (series.count == 1) {
      series.pitch = piece.begin - series.begin;
      series.epoch_step = later;
    }
    if (piece.begin != series.begin + series.count * series.pitch ||
        later != series.count * series.epoch_step || series.count == UINT32_MAX)
      break;
    if (series.pitch == 0) series.stamp = stamp;
    if (series.pitch != 0) ++series.count;
    return;
  }
  waiting.push_back({piece.begin, 0, bytes, 1, stamp, 0, step.core.slot(), step.plan.pipe});
}

void GmRaces::after(const Step& step, const Footprint& footprint) {
  const auto handle = [&](const std::vector<Piece>& pieces, Access access)
      __attribute__((always_inline)) {
    for (const Piece& whole : pieces) {
      if (!whole.in_gm() || whole.range->role == GmRole::ReadOnly) continue;
      const Piece piece = whole.inside();
      if (piece.begin >= piece.end) continue;
      Range& range = range_of(*piece.range);
      can_wait(step, range, piece, access) ? put_off(step, range, piece)
                                           : log(step, range, piece, access);
    }
  };
  handle(footprint.reads, Access::Read);
  handle(footprint.writes, footprint.accumulates ? Access::Atomic : Access::Write);
  if (saved_.empty()) return;
  saved_.clear();
  saved_at_ = {};
}

[[gnu::noinline]] void GmRaces::log(const Step& step, Range& range, const Piece& piece,
                                    Access access) {
  if (range.state != Range::State::Logged) catch_up(range);
  if (access == Access::Read && !range.read_back)
    range.read_back = users_[kWrite].overlaps(piece.begin, piece.end);
  check(step, piece, access, known_to_step(step));
  record(step.core.slot(), step.plan.pipe, access, piece.begin, piece.end,
         {step.clocks.now(step.plan.pipe), step.call});
}

void GmRaces::catch_up(Range& range) {
  const Access access = range.state == Range::State::OnlyRead ? Access::Read : Access::Write;
  range.state = Range::State::Logged;
  range.stored.reset();
  for (const Series& series : std::exchange(range.waiting, {})) {
    for (std::uint32_t i = 0; i < series.count; ++i) {
      const std::uint64_t begin = series.begin + i * series.pitch;
      record(series.slot, series.pipe, access, begin, begin + series.bytes,
             {series.stamp.epoch + i * series.epoch_step, series.stamp.call});
    }
  }
}

void GmRaces::record(std::uint32_t slot, Pipe pipe, Access access, std::uint64_t begin,
                     std::uint64_t end, Stamp stamp) {
  if (logs_.size() <= slot) logs_.resize(slot + 1);
  logs_[slot].add(pipe, access, begin, end, stamp);
  IntervalMap<std::uint32_t>& users = users_[static_cast<int>(access)];
  std::vector<std::pair<std::uint64_t, std::uint64_t>> shared;
  users.visit(begin, end, [&](std::uint64_t from, std::uint64_t to, std::uint32_t user) {
    if (user != slot) shared.emplace_back(from, to);
  });
  for (const auto& [from, to] : shared) {
    users.assign(begin, from, slot);
    users.assign(from, to, kSeveralCores);
    begin = to;
  }
  users.assign(begin, end, slot);
}

// Calls visitor(slot, begin, end) for each core that may have used those bytes in conflict.
template <class Visitor>
void GmRaces::for_each_core_in(Access access, std::uint64_t begin, std::uint64_t end,
                               Visitor visitor) const {
  for (const Access other : {Access::Read, Access::Write, Access::Atomic}) {
    if (!conflict(access, other)) continue;
    users_[static_cast<int>(other)].visit(
        begin, end, [&](std::uint64_t from, std::uint64_t to, std::uint32_t user) {
          if (user != kSeveralCores) return visitor(user, from, to);
          for (std::uint32_t slot = 0; slot < logs_.size(); ++slot) visitor(slot, from, to);
        });
  }
}

void GmRaces::check(const Step& step, const Piece& piece, Access access, const Epochs& known) {
  for_each_core_in(
      access, piece.begin, piece.end,
      [&](std::uint32_t slot, std::uint64_t begin, std::uint64_t end) {
        const bool own = slot == step.core.slot();
        logs_[slot].find_rivals(
            access, begin, end, own ? known : step.clocks.known_of(slot, step.plan.pipe),
            [&](const Rival& rival) {
              if (!own) return report(step, piece, access, slot, rival);
              settle_pipe_race(step, piece, access, rival, stores_same_values(access, rival));
            });
      });
}

void GmRaces::report(const Step& step, const Piece& piece, Access access, std::uint32_t slot,
                     const Rival& rival) const {
  struct Side {
    CallId call;
    std::uint32_t slot;
    Access access;
  };
  Side blamed{step.call, step.core.slot(), access};
  Side other{rival.call, slot, rival.access};
  // Whichever ran first, the finding is at the read, or else at the later line.
  Context& context = step.context;
  const auto rank = [&](const Side& side) {
    return std::tuple(side.access == Access::Read, context.calls.site(side.call).line, side.access);
  };
  if (rank(other) > rank(blamed)) std::swap(blamed, other);
  const bool same_values = stores_same_values(access, rival);
  const bool reads = blamed.access == Access::Read;
  const Mistake mistake{FaultId::CoreRace,
                        same_values ? Severity::Warning : Severity::Error,
                        blamed.call,
                        other.call,
                        "",
                        reads ? blamed.call : 0};
  context.findings.add(mistake, blamed.slot, [&] {
    return Words{
        message("{} {} what another core {}, and nothing orders them",
                context.calls.api(blamed.call), verb_of(blamed.access), verb_of(other.access)),
        message("{} {} {} with {}", context.name_core(other.slot), verb_of(other.access),
                describe(piece, rival.begin, rival.end), step.describe(other.call)),
        same_values ? "both stored the same values in this run, so either may win"
        : reads || blamed.access != other.access
            ? "put SyncAll between them, or a cross-core flag set on the pipe of the first"
            : "give each core bytes of its own (DataCopyPad stores exact lengths), or put SyncAll "
              "between them"};
  });
}

std::optional<GmRaces::Store> GmRaces::unordered_dma_store(const Step& step, std::uint64_t begin,
                                                           std::uint64_t end) const {
  std::optional<Store> found;
  for_each_core_in(
      Access::Read, begin, end, [&](std::uint32_t slot, std::uint64_t from, std::uint64_t to) {
        const Epochs known =
            slot == step.core.slot() ? step.clocks.known_to(Pipe::S) : step.clocks.known_of(slot);
        logs_[slot].find_rivals(Access::Read, from, to, known, [&](const Rival& rival) {
          if (rival.pipe != Pipe::S) found = Store{slot, rival.call};
        });
      });
  return found;
}

bool GmRaces::was_read_back(const GmRange& range) const {
  const auto found = ranges_.find(&range);
  return found != ranges_.end() && found->second.read_back;
}

bool GmRaces::was_written(const GmRange& range) const {
  const auto found = ranges_.find(&range);
  return found != ranges_.end() && found->second.state != Range::State::OnlyRead;
}

std::vector<const GmRange*> GmRaces::written_ranges() const {
  std::vector<const GmRange*> written;
  for (const auto& [key, range] : ranges_) {
    if (range.state != Range::State::OnlyRead) written.push_back(key);
  }
  return written;
}

std::uint64_t GmRaces::memory_bytes() const {
  std::uint64_t bytes = saved_.capacity();
  for (const auto& [key, range] : ranges_)
    bytes += range.waiting.capacity() * sizeof(Series) + range.stored_bytes;
  for (const AccessLog& log : logs_) bytes += log.memory_bytes();
  for (const auto& users : users_) bytes += users.memory_bytes();
  return bytes;
}

}  // namespace hostcore::check
