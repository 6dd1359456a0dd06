#include "observers/check/findings.h"

#include <algorithm>

#include "base/debugger.h"
#include "observers/probes/misuse.h"

namespace hostcore::check {

Words* Findings::count(const Mistake& mistake, std::uint32_t slot) {
  // With no line to blame, `other` is only a number that keeps findings apart.
  const bool is_by_cause = mistake.lies_at_other && mistake.other != 0;
  const Key key{mistake.id, is_by_cause ? 0 : calls_.line_of(mistake.call),
                is_by_cause || mistake.call == 0 ? mistake.other : calls_.line_of(mistake.other),
                mistake.rule, calls_.line_of(mistake.unless_polling)};
  const auto [entry, is_new] = groups_.try_emplace(key, Group{mistake, slot});
  Group& group = entry->second;
  if (is_new && mistake.severity != Severity::Note) hostcore_finding();
  if (group.last_instruction != instruction_) ++group.occurrences;
  group.last_instruction = instruction_;
  group.slots.insert(slot);
  group.calls.insert(mistake.call);
  if (!is_new &&
      std::pair(mistake.severity, slot) >= std::pair(group.shown.severity, group.shown_slot))
    return nullptr;
  group.shown = mistake;
  group.shown_slot = slot;
  return &group.words;
}

Findings::Group* Findings::find(FaultId id, std::string_view rule, CallId call) {
  for (auto& [key, group] : groups_) {
    if (group.shown.id == id && group.shown.rule == rule && group.calls.contains(call))
      return &group;
  }
  return nullptr;
}

// The stack of the call that is shown, and the other ways in which the mistake was met.
void Findings::add_places(const Group& group, Fault& fault) const {
  const CallId shown = group.shown.call;
  if (const probes::CallPath* path = calls_.path(shown)) {
    for (std::string& line : path->describe()) fault.notes.push_back(std::move(line));
  }
  std::set<std::string> lines;
  std::set<std::string> callers;
  for (const CallId call : group.calls) {
    if (calls_.site(call).line != calls_.site(shown).line) {
      lines.insert(to_string(calls_.site(call)));
    } else if (calls_.path(call) != nullptr && calls_.path(shown) != nullptr) {
      if (const probes::Point* fork =
              calls_.path(call)->call_that_differs_from(*calls_.path(shown)))
        callers.insert(message("{}:{}", fork->file(), fork->line));
    }
  }
  const auto add_list = [&](const char* start, const std::set<std::string>& places) {
    constexpr std::size_t kMostListed = 4;
    std::string text;
    std::size_t listed = 0;
    for (const std::string& place : places) {
      if (listed++ < kMostListed) text += (text.empty() ? start : ", ") + place;
    }
    if (listed > kMostListed) text += message(" and {} more", listed - kMostListed);
    if (listed != 0) fault.notes.push_back(text);
  };
  add_list("also by way of the calls at ", callers);
  add_list("it also shows at ", lines);
}

Fault Findings::fault_of(const Group& group, const Team& team) const {
  Fault fault = make_fault(group.shown.id, calls_.site(group.shown.call), group.words.front(),
                           {group.words.begin() + 1, group.words.end()});
  fault.severity = group.harm.empty() ? group.shown.severity : Severity::Error;
  if (!group.harm.empty()) fault.notes.push_back(group.harm);
  add_places(group, fault);
  fault.kernel = team.launch().kernel;
  fault.cores_launched = team.cores();
  if (group.shown_slot != kNoCore) team.attribute(fault, team.identity_of(group.shown_slot));
  fault.occurrences = group.occurrences;
  fault.cores_affected = static_cast<std::uint32_t>(group.slots.size());
  return fault;
}

bool Findings::follows_from(const Mistake& effect, const Mistake& cause) const {
  using enum FaultId;
  if (cause.call == 0 || &cause == &effect) return false;
  const auto line = [&](CallId call) { return calls_.line_of(call); };
  // These two are harmless until their data is used.
  if (effect.id == UndefinedData && effect.rule.empty() && effect.severity == Severity::Error) {
    if (cause.id == GmBounds && cause.rule == "padding")
      return line(effect.other) == line(cause.call);
    if (cause.id == ParameterRange && cause.rule == "counter") return true;
  }
  if (cause.severity > effect.severity) return false;
  if (cause.rule == "pipes")
    return effect.rule == "released" || (effect.id == LocalBounds && effect.rule == "view");
  const bool is_missing_data = effect.id == UndefinedData || effect.id == UnwrittenOutput;
  const bool is_unset_scalar =
      cause.id == UndefinedData &&
      (calls_.api(cause.call) == probes::kUnsetApi || cause.rule == "size");
  if (cause.id == CopyLength || cause.id == ParameterRange || cause.id == IntegerWrap ||
      is_unset_scalar)
    return cause.severity == Severity::Error && is_missing_data && effect.rule.empty();
  if (effect.call == 0) return false;
  // The read came first here, and so found nothing.
  if (effect.id == UndefinedData)
    return cause.id == CoreRace && line(effect.other) == line(cause.call);
  const auto is_among_causes = [&](CallId call) {
    return line(call) == line(cause.call) || line(call) == line(cause.other);
  };
  // Cores that update one element race in its load and in its store.
  const bool is_same_race =
      cause.id == CoreRace && (effect.id == CoreRace || effect.id == ScalarCache);
  const bool shares_line = cause.id == ScalarCache && effect.id == ScalarCache &&
                           cause.rule == "line" && effect.rule != "line";
  return (is_same_race || shares_line) && is_among_causes(effect.call) &&
         is_among_causes(effect.other);
}

// Whether the launch left its memory because of a wrong number that the same core had met before.
bool Findings::led_to(const Fault& stop, const Group& cause, const Team& team) const {
  const Mistake& mistake = cause.shown;
  const bool is_on_its_core = std::ranges::any_of(cause.slots, [&](std::uint32_t slot) {
    return slot != kNoCore && is_at(stop, team.identity_of(slot));
  });
  if (!is_on_its_core) return false;
  const Site site = calls_.site(mistake.call);
  const bool is_on_its_line = site.line == stop.line && site.file == stop.file;
  const std::string_view api = calls_.api(mistake.call);
  const bool is_error = mistake.severity == Severity::Error;
  const bool is_wrong_number =
      (api == probes::kWrapApi && is_error) ||
      (is_on_its_line &&
       (api == probes::kIndexApi || (mistake.id == FaultId::ParameterRange && is_error)));
  return is_wrong_number && (stop.id == FaultId::GmBounds || stop.id == FaultId::LocalBounds);
}

std::vector<Fault> Findings::sorted(std::vector<Fault> stops, const Team& team,
                                    const CheckSettings& settings) const {
  struct Found {
    const Group* group;  // null once it is a note on another
    Fault fault;
  };
  std::vector<Found> found;
  for (const auto& [key, group] : groups_) {
    if (polls_.contains(calls_.line_of(group.shown.unless_polling))) continue;
    Fault fault = fault_of(group, team);
    // A run of accesses that leaves its buffer, and then its memory, is one mistake.
    const bool is_start_of_stop = !stops.empty() && fault.severity != Severity::Error &&
                                  std::tie(fault.id, fault.file, fault.line) ==
                                      std::tie(stops[0].id, stops[0].file, stops[0].line);
    if (!is_start_of_stop && !settings.suppresses(fault))
      found.push_back({&group, std::move(fault)});
  }
  const auto rank = [](const Found& one) {
    const Fault& fault = one.fault;
    return std::tie(fault.severity, fault.file, fault.line, fault.id, fault.message, fault.notes);
  };
  std::ranges::sort(found, {}, rank);

  const auto give_to_cause = [&](const Fault& effect, const auto& is_cause) {
    const auto cause = std::ranges::find_if(
        found, [&](const Found& one) { return one.group != nullptr && is_cause(*one.group); });
    if (cause == found.end()) return false;
    cause->fault.severity = std::min(cause->fault.severity, effect.severity);
    cause->fault.notes.push_back(
        message("likely as a result, {}{}", effect.message,
                effect.file.empty() ? "" : message(" ({}:{})", effect.file, effect.line)));
    return true;
  };
  for (Found& effect : found) {
    if (give_to_cause(effect.fault, [&](const Group& cause) {
          return follows_from(effect.group->shown, cause.shown);
        }))
      effect.group = nullptr;
  }
  std::erase_if(stops, [&](Fault stop) {
    stop.message += ", which stops the launch";
    return give_to_cause(stop, [&](const Group& cause) { return led_to(stop, cause, team); });
  });
  std::erase_if(found, [](const Found& one) { return one.group == nullptr; });
  std::ranges::sort(found, {}, rank);
  for (auto& [group, fault] : found) {
    if (settings.fail_on_warnings && fault.severity == Severity::Warning) {
      fault.severity = Severity::Error;
      fault.notes.emplace_back("this is a warning, and failing on warnings is on");
    }
    stops.push_back(std::move(fault));
  }
  return stops;
}

}  // namespace hostcore::check
