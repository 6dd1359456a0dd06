#include "observers/check/scalar_cache.h"

#include "hostcore/blocks.h"

namespace hostcore::check {
namespace {

// The cache's size is not published. A clean line is taken to be gone after this many others.
constexpr std::uint32_t kLinesUntilEviction = 512;

// The device aligns every buffer, wherever the host has put it.
std::uint64_t line_of(const GmRange& range, std::uint64_t address) {
  return range.begin + round_down(address - range.begin, kScalarLineBytes);
}

std::uint64_t mask_of(const Piece& piece, std::uint64_t line) {
  const std::uint64_t begin = std::max(piece.begin, line) - line;
  const std::uint64_t end = std::min(piece.end, line + kScalarLineBytes) - line;
  return ~std::uint64_t{0} >> (kScalarLineBytes - (end - begin)) << begin;
}

std::string describe_line(const Piece& piece, std::uint64_t line) {
  return describe(piece, line, std::min<std::uint64_t>(line + kScalarLineBytes, piece.range->end));
}

std::string name_other(const Step& step, std::uint32_t slot, CallId call) {
  return message("{} on {}", step.describe(call),
                 slot == step.core.slot() ? "this core" : step.context.name_core(slot));
}

Words explain_shared_line(const char* api, const std::string& other, const std::string& line) {
  return {message("{} stores into a cache line that {} stores into too", api, other),
          message("the line holds {}", line),
          "a scalar store writes back all 64 bytes at some later time, so one update can be lost",
          "keep scalar stores to whole lines of their own, or store with DataCopyPad"};
}

void report_shared_line(const Step& step, const Piece& piece, std::uint64_t line,
                        std::uint32_t slot, CallId other) {
  step.report(FaultId::ScalarCache, Severity::Error, other, "line", [&] {
    return explain_shared_line(step.plan.name, name_other(step, slot, other),
                               describe_line(piece, line));
  });
}

void report_unflushed(const Step& step, const Piece& piece, std::uint64_t line, std::uint32_t slot,
                      CallId store) {
  step.report(FaultId::ScalarCache, Severity::Error, store, "dirty", [&] {
    return Words{message("{} reads what {} left in its scalar cache", step.plan.name,
                         name_other(step, slot, store)),
                 message("the line holds {}", describe_line(piece, line)),
                 "call DataCacheCleanAndInvalid after the store, and before any sync"};
  });
}

}  // namespace

void ScalarCache::after(const Step& step, const Footprint& footprint, const GmRaces& races) {
  const bool scalar = step.plan.pipe == Pipe::S;
  for (const bool stores : {false, true}) {
    for (const Piece& whole : stores ? footprint.writes : footprint.reads) {
      const Piece piece = whole.inside();
      if (!piece.in_gm() || piece.begin >= piece.end) continue;
      if (piece.range->role == GmRole::ReadOnly) continue;
      if (!scalar) {
        by_dma(step, piece, stores);
        continue;
      }
      for (auto line = line_of(*piece.range, piece.begin); line < piece.end;
           line += kScalarLineBytes) {
        by_scalar(step, piece, line, stores, races);
      }
    }
  }
}

ScalarCache::Copy& ScalarCache::load(std::uint32_t slot, std::uint64_t address, Line& line) {
  auto own = std::find_if(line.begin(), line.end(), [&](const Copy& c) { return c.slot == slot; });
  Copy& copy = own != line.end() ? *own : line.emplace_back(Copy{slot});
  Held& held = held_[slot];
  if (!copy.cached) held.lines.push_back(address);
  if (!copy.cached || (copy.dirty == 0 && held.loads - copy.last_use > kLinesUntilEviction)) {
    copy.cached = true;
    copy.stale = 0;
    ++held.loads;
  }
  copy.last_use = held.loads;
  return copy;
}

void ScalarCache::by_scalar(const Step& step, const Piece& piece, std::uint64_t address,
                            bool stores, const GmRaces& races) {
  Line& line = lines_[address];
  Copy& own = load(step.core.slot(), address, line);
  const std::uint64_t mask = mask_of(piece, address);
  // A store makes the whole line go back, stale bytes and all.
  if ((own.stale & (stores ? ~(mask | own.dirty) : mask)) != 0 && (!stores || own.dirty == 0)) {
    step.report(FaultId::ScalarCache, Severity::Error, own.staled_by, "stale", [&] {
      return Words{message("{} uses a cached copy from before {}", step.plan.name,
                           step.describe(own.staled_by)),
                   message("the line holds {}", describe_line(piece, address)),
                   "call DataCacheCleanAndInvalid before it, to drop this core's copy"};
    });
  }
  for (Copy& other : line) {
    if (&other == &own) continue;
    if (!stores) {
      if ((other.dirty & mask) != 0)
        report_unflushed(step, piece, address, other.slot, other.store);
      continue;
    }
    if (other.dirty != 0 || other.cleaned > step.clocks.known_of(other.slot)[index_of(Pipe::S)]) {
      const Clash first{piece.range, own.slot, step.call, other.slot, other.store};
      Clash& clash = clashes_.try_emplace(address, first).first->second;
      clash.values_differ |= (other.stored & mask) != 0 && !store_changes_nothing_;
    }
    other.stale |= mask;
    other.staled_by = step.call;
  }
  if (!stores) return;
  if (own.dirty == 0) {
    const auto dma = races.unordered_dma_store(
        step, address, std::min<std::uint64_t>(address + kScalarLineBytes, piece.range->end));
    if (dma) report_shared_line(step, piece, address, dma->slot, dma->call);
  }
  own.dirty |= mask;
  own.stored |= mask;
  own.stale &= ~mask;
  own.store = step.call;
}

void ScalarCache::by_dma(const Step& step, const Piece& piece, bool stores) {
  for (auto entry = lines_.lower_bound(line_of(*piece.range, piece.begin));
       entry != lines_.end() && entry->first < piece.end; ++entry) {
    const std::uint64_t mask = mask_of(piece, entry->first);
    for (Copy& copy : entry->second) {
      if (!stores) {
        if ((copy.dirty & mask) != 0) {
          report_unflushed(step, piece, entry->first, copy.slot, copy.store);
        }
        continue;
      }
      if (copy.dirty != 0 || (copy.slot != step.core.slot() &&
                              copy.cleaned > step.clocks.known_of(copy.slot)[index_of(Pipe::S)])) {
        report_shared_line(step, piece, entry->first, copy.slot, copy.store);
      }
      copy.stale |= mask;
      copy.staled_by = step.call;
    }
  }
}

void ScalarCache::write_back(const Step& step, std::uint64_t address) {
  const auto entry = lines_.find(address);
  if (entry == lines_.end()) return;
  for (Copy& copy : entry->second) {
    if (copy.slot != step.core.slot()) continue;
    if (copy.dirty != 0) copy.cleaned = step.clocks.now(Pipe::S);
    copy.dirty = 0;
    copy.cached = false;
  }
}

void ScalarCache::on_flush(const Step& step, const detail::CacheFlush& flush) {
  std::vector<std::uint64_t>& held = held_[step.core.slot()].lines;
  if (flush.entire_cache) {
    for (const std::uint64_t address : held) write_back(step, address);
    held.clear();
    return;
  }
  const auto address = line_of(step.core.range_of(flush.place),
                               reinterpret_cast<std::uintptr_t>(flush.place.address));
  write_back(step, address);
  if (!held.empty() && held.back() == address) held.pop_back();
}

// Lines that it stored to stay: on the NPU, other cores were running all the while.
void ScalarCache::on_exit(std::uint32_t slot) {
  const auto held = held_.extract(slot);
  if (held.empty()) return;
  for (const std::uint64_t address : held.mapped().lines) {
    const auto entry = lines_.find(address);
    if (entry == lines_.end()) continue;
    std::erase_if(entry->second, [&](const Copy& c) { return c.slot == slot && c.store == 0; });
    if (entry->second.empty()) lines_.erase(entry);
  }
}

void ScalarCache::finish(Context& context) const {
  for (const auto& entry : clashes_) {
    const Clash& clash = entry.second;
    std::set<std::uint64_t> masks;
    for (const Copy& copy : lines_.at(entry.first)) masks.insert(copy.stored);
    masks.erase(0);
    const bool all_agree = masks.size() == 1 && !clash.values_differ;
    const Mistake mistake{FaultId::ScalarCache, all_agree ? Severity::Warning : Severity::Error,
                          clash.call, clash.other, "line"};
    context.findings.next_instruction();
    context.findings.add(mistake, clash.slot, [&] {
      const Piece piece{clash.range->begin, clash.range->end, nullptr, clash.range};
      Words words = explain_shared_line(context.calls.api(clash.call),
                                        message("{} on {}", context.calls.describe(clash.other),
                                                context.name_core(clash.other_slot)),
                                        describe_line(piece, entry.first));
      if (all_agree) words.emplace_back("all cores stored the same values in this run");
      return words;
    });
  }
}

std::uint64_t ScalarCache::memory_bytes() const {
  constexpr std::uint64_t kNodeBytes = 64;
  return lines_.size() * (kNodeBytes + sizeof(Copy));
}

}  // namespace hostcore::check
