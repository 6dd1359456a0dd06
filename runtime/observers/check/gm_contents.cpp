#include "observers/check/gm_contents.h"

#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <cstring>

#include "hostcore/blocks.h"
#include "observers/check/overruns.h"

namespace hostcore::check {
namespace {

using Cause = Taint::Cause;
using Runs = std::vector<std::pair<std::uint64_t, std::uint64_t>>;

bool all_zero(std::uint64_t begin, std::uint64_t end) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(begin);
  return begin >= end || (bytes[0] == 0 && std::memcmp(bytes, bytes + 1, end - begin - 1) == 0);
}

// The host fills GM with plain stores, which nobody tells us of. But each allocation is a fresh
// mapping, so a page that the system has not yet provided was certainly never filled.
Runs untouched_pages(const GmRange& range) {
  const auto allocation = gm_find(reinterpret_cast<const void*>(range.begin));
  const auto page = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  struct sysinfo system {};
  // A page that was swapped out would look the same.
  if (!allocation || range.begin % page != 0 || sysinfo(&system) != 0 ||
      system.freeswap != system.totalswap) {
    return {};
  }
  std::vector<unsigned char> resident(divide_up(range.end - range.begin, page));
  if (mincore(reinterpret_cast<void*>(range.begin), range.end - range.begin, resident.data()) !=
      0) {
    return {};
  }
  Runs runs;
  for (std::size_t i = 0; i < resident.size(); ++i) {
    if ((resident[i] & 1) != 0) continue;
    const std::uint64_t begin = range.begin + i * page;
    if (runs.empty() || runs.back().second != begin) runs.emplace_back(begin, begin);
    runs.back().second = std::min<std::uint64_t>(begin + page, range.end);
  }
  return runs;
}

bool starts_undefined(const GmRange& range) {
  return range.role == GmRole::Output || range.role == GmRole::Workspace;
}

bool is_system_workspace(const Team& team, const GmRange& range) {
  const auto address = reinterpret_cast<std::uintptr_t>(team.launch().system_workspace);
  return range.begin <= address && address < range.end;
}

std::string explain_cause(const Taint& taint, const Calls& calls) {
  const std::string origin = calls.describe(taint.origin);
  switch (taint.cause) {
    case Cause::Fresh:
      return taint.origin == 0
                 ? "they come from local memory that nothing has written"
                 : message("they come from bytes that nothing has written since {}", origin);
    case Cause::Unspecified:
      return message("they come from padding or scratch in which {} leaves anything", origin);
    case Cause::Lent:
      return message("they come from a source that {} was also given to work in", origin);
    case Cause::PastEnd:
      return message("they come from past the end of {}, read by {}",
                     hostcore::describe(*taint.range), origin);
    case Cause::Unwritten:
      return message("they come from a part of {} that nothing had written, read by {}",
                     hostcore::describe(*taint.range), origin);
    case Cause::Kept:
      return message("they are left from before {}, which does not promise to keep them", origin);
    case Cause::Repeated:
      return message(
          "they come from padding that {} fills with copies of its first element; each of its rows "
          "starts a new block",
          origin);
    case Cause::Summed:
      return message(
          "they come from padding that {} fills with copies of its first element; "
          "set isPad and rightPadding to get zeros",
          origin);
    default:
      return message("{} adds atomically to a part of {} that nothing had cleared", origin,
                     hostcore::describe(*taint.range));
  }
}

}  // namespace

GmContents::GmContents(const Team& team) {
  for (const GmRange& range : team.gm().ranges()) {
    if (range.role != GmRole::Unknown && !starts_undefined(range)) continue;
    const Runs whole{{range.begin, range.end}};
    const Runs untouched = untouched_pages(range);
    for (const auto& [begin, end] : starts_undefined(range) ? whole : untouched) {
      taints().assign(begin * 8, end * 8, {.cause = Cause::Unwritten, .range = &range});
    }
    if (!starts_undefined(range) || untouched == whole || all_zero(range.begin, range.end)) {
      began_as_zeros_.push_back(&range);
    }
  }
  // In an in-place call, the output is an input too.
  for (const GmRange& range : team.gm().ranges()) {
    if (range.role != GmRole::Unknown && !starts_undefined(range)) {
      taints().erase(range.begin * 8, range.end * 8);
    }
  }
}

Taints& GmContents::taints() {
  std::ranges::sort(defined_, {}, &Runs::value_type::first);
  for (auto store = defined_.begin(); store != defined_.end();) {
    auto [begin, end] = *store;
    for (++store; store != defined_.end() && store->first <= end; ++store)
      end = std::max(end, store->second);
    taints_.erase(begin * 8, end * 8);
  }
  defined_.clear();
  return taints_;
}

void GmContents::look_for_raw_stores(const GmRange& range, std::uint64_t begin, std::uint64_t end) {
  if (std::ranges::find(began_as_zeros_, &range) == began_as_zeros_.end()) return;
  bool changed = false;
  taints().visit(begin * 8, end * 8, [&](std::uint64_t from, std::uint64_t to, const Taint& taint) {
    changed = changed || (taint.store == 0 && !all_zero(divide_up(from, 8), to / 8));
  });
  if (!changed) return;
  // Raw stores of zeros cannot be seen, so nothing in this buffer is known to be unwritten.
  saw_raw_stores_ = true;
  Runs unwritten;
  taints().visit(range.begin * 8, range.end * 8,
                 [&](std::uint64_t from, std::uint64_t to, const Taint& taint) {
                   if (taint.store == 0) unwritten.emplace_back(from, to);
                 });
  for (const auto& [from, to] : unwritten) taints().erase(from, to);
}

// A buffer with no role may be an input that its program left as zeros on purpose, and many an
// operator counts on its caller to fill the output first.
Severity GmContents::severity_of(const Taint& taint, const GmRaces& races) {
  if (taint.cause == Cause::Kept || taint.cause == Cause::Lent || taint.cause == Cause::Repeated ||
      taint.is_from_output())
    return Severity::Warning;
  if (taint.cause != Cause::Unwritten || taint.range->role != GmRole::Unknown) {
    return Severity::Error;
  }
  return races.was_written(*taint.range) ? Severity::Warning : Severity::Note;
}

std::string GmContents::explain(const Taint& taint, const Calls& calls) {
  std::string cause = explain_cause(taint, calls);
  if (taint.is_from_output()) cause += "; harmless only if every caller fills it first";
  return taint.mixed_by == 0
             ? cause
             : message("{} takes them in; {}", calls.describe(taint.mixed_by), cause);
}

// The runtime keeps its counts elsewhere, so the workspace is still as the NPU would find it.
void GmContents::check_zeroed(const Step& step, const detail::CoreSync& sync) {
  const CoreIdentity& core = step.core.identity;
  const bool is_barrier = sync.op == detail::CoreSync::Op::Barrier;
  if (core.kind == CoreKind::Cube || (is_barrier && sync.cores != 0 &&
                                      static_cast<std::int32_t>(core.block_index) >= sync.cores)) {
    return;
  }
  const std::uint64_t slots_per_event = core.block_count * (sync.vector_cores_only ? 1ULL : 2ULL);
  const std::uint64_t begin =
      reinterpret_cast<std::uintptr_t>(sync.gm.address) +
      kBlockBytes * (is_barrier ? core.block_index : slots_per_event * sync.id + sync.block);
  const std::uint64_t end = begin + sizeof(std::int32_t);
  const GmRange& range = step.core.range_of(sync.gm);
  const bool holds_zero = all_zero(begin, end);
  if (holds_zero && !is_undefined(begin, end)) return;
  const bool may_be_intended = holds_zero && range.role == GmRole::Unknown;
  step.report(FaultId::UndefinedData, may_be_intended ? Severity::Warning : Severity::Error, 0,
              "counts", [&] {
                return Words{
                    message("{}'s GM workspace in {} is not zeroed", step.plan.name,
                            hostcore::describe(range)),
                    "on the NPU the call counts there, so it may hang or let cores pass early",
                    "clear it on the host before the launch"};
              });
}

void GmContents::finish(Context& context, const GmRaces& races) {
  for (const GmRange& range : context.team.gm().ranges()) {
    if (range.role == GmRole::Workspace || range.role == GmRole::ReadOnly ||
        is_system_workspace(context.team, range)) {
      continue;
    }
    report_stored(context, races, range);
    if (range.role != GmRole::Output && !races.was_written(range)) continue;
    look_for_raw_stores(range, range.begin, range.end);
    report_unwritten(context, races, range);
  }
  // Allocations that no argument points into, such as those of a tensor list.
  for (const GmRange* range : races.written_ranges()) {
    const bool is_listed = std::ranges::any_of(context.team.gm().ranges(),
                                               [&](const GmRange& one) { return &one == range; });
    if (range->known && !is_listed && !is_system_workspace(context.team, *range))
      report_stored(context, races, *range);
  }
}

void GmContents::report_stored(Context& context, const GmRaces& races, const GmRange& range) {
  const bool has_role = range.role != GmRole::Unknown;
  // A buffer that the launch reads back may be a workspace, whose garbage matters only where used.
  const bool may_be_workspace = !has_role && races.was_read_back(range);
  taints().visit(
      range.begin * 8, range.end * 8,
      [&](std::uint64_t from, std::uint64_t to, const Taint& taint) {
        if (taint.store == 0) return;
        Severity severity = severity_of(taint, races);
        const bool may_be_padding = !has_role && taint.filler != Taint::Filler::No;
        const bool is_harmless =
            taint.filler == Taint::Filler::PastDeclaredSize || taint.cause == Cause::Repeated;
        if (may_be_padding && (may_be_workspace || is_harmless)) return;
        if (may_be_workspace && taint.cause == Cause::Repeated) return;
        if (may_be_padding) severity = std::max(severity, Severity::Warning);
        if (may_be_workspace) severity = Severity::Note;
        if (taint.cause == Cause::Overrun) {
          if (severity != Severity::Error) return;
          return Overruns::escalate(
              context.findings, taint,
              message("{} leaves them in {}", context.calls.describe(taint.store),
                      hostcore::describe(range)));
        }
        context.findings.next_instruction();
        const Mistake mistake{
            FaultId::UndefinedData, severity, taint.store, taint.origin, "", 0, true};
        context.findings.add(mistake, taint.slot, [&] {
          const Piece piece{range.begin, range.end, nullptr, &range};
          Words words{message("{} leaves undefined data in {}", context.calls.api(taint.store),
                              hostcore::describe(range)),
                      message("{} are undefined", describe(piece, from / 8, divide_up(to, 8))),
                      explain(taint, context.calls)};
          if (may_be_workspace) words.emplace_back("harmless if this buffer is only a workspace");
          if (may_be_padding) {
            words.emplace_back(
                "harmless if the host ignores them; DataCopyPad stores exact lengths");
          }
          return words;
        });
      });
}

void GmContents::report_unwritten(Context& context, const GmRaces& races, const GmRange& range) {
  const bool is_output = range.role == GmRole::Output;
  if (!is_output && races.was_read_back(range)) return;
  Runs gaps;
  std::uint64_t missing = 0;
  taints().visit(range.begin * 8, range.end * 8,
                 [&](std::uint64_t from, std::uint64_t to, const Taint& taint) {
                   if (taint.store != 0) return;
                   if (gaps.empty()) gaps.emplace_back(from / 8, to / 8);
                   missing += (to - from) / 8;
                 });
  if (gaps.empty()) return;
  const std::uint64_t begin = gaps.front().first;
  const std::uint64_t end = gaps.front().second;
  const std::uint64_t size = range.end - range.begin;
  // The host rounded the size up to whole blocks.
  if (!is_output && end == range.end && missing < kBlockBytes && size % kBlockBytes == 0) return;
  // No line is to blame, so the buffer's number keeps the findings apart.
  const auto number = static_cast<CallId>(&range - context.team.gm().ranges().data());
  const Severity severity = is_output ? Severity::Warning : Severity::Note;
  context.findings.add({FaultId::UnwrittenOutput, severity, 0, number}, Findings::kNoCore, [&] {
    return Words{message("{} of the {} bytes of {} are never written", missing, size,
                         hostcore::describe(range)),
                 message("the first are bytes [{}, {})", begin - range.begin, end - range.begin),
                 "on the NPU they keep whatever was there; is a tail or a core's share left out?"};
  });
}

}  // namespace hostcore::check
