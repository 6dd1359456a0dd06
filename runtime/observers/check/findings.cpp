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
  if (cause.severity > effect.severity || cause.call == 0) return false;
  const auto line = [&](CallId call) { return calls_.line_of(call); };
  const bool is_missing_data = effect.id == UndefinedData || effect.id == UnwrittenOutput;
  const bool is_unset_scalar =
      cause.id == UndefinedData && calls_.api(cause.call) == probes::kUnsetApi;
  if (cause.id == CopyLength || cause.id == ParameterRange || cause.id == IntegerWrap ||
      is_unset_scalar)
    return cause.severity == Severity::Error && is_missing_data && effect.rule.empty();
  if (effect.call == 0) return false;
  // The read came first here, and so found nothing.
  if (effect.id == UndefinedData)
    return cause.id == CoreRace && line(effect.other) == line(cause.call);
  const bool shares_line = cause.id == ScalarCache && cause.rule == "line" && effect.rule != "line";
  return effect.id == ScalarCache && (cause.id == CoreRace || shares_line) &&
         std::minmax({line(effect.call), line(effect.other)}) ==
             std::minmax({line(cause.call), line(cause.other)});
}

std::vector<Fault> Findings::sorted(const Team& team, const CheckSettings& settings) const {
  std::vector<std::pair<const Mistake*, Fault>> found;
  for (const auto& [key, group] : groups_) {
    if (polls_.contains(calls_.line_of(group.shown.unless_polling))) continue;
    Fault fault = fault_of(group, team);
    if (!settings.suppresses(fault)) found.emplace_back(&group.shown, std::move(fault));
  }
  const auto rank = [](const Fault& fault) {
    return std::tie(fault.severity, fault.file, fault.line, fault.id, fault.message, fault.notes);
  };
  std::ranges::sort(found, [&](auto& a, auto& b) { return rank(a.second) < rank(b.second); });

  for (auto& effect : found) {
    const auto cause = std::ranges::find_if(found, [&](const auto& one) {
      return one.first != nullptr && follows_from(*effect.first, *one.first);
    });
    if (cause == found.end()) continue;
    const Fault& fault = effect.second;
    cause->second.notes.push_back(
        message("likely as a result, {}{}", fault.message,
                fault.file.empty() ? "" : message(" ({}:{})", fault.file, fault.line)));
    effect.first = nullptr;
  }
  std::vector<Fault> faults;
  for (auto& [mistake, fault] : found) {
    if (mistake == nullptr) continue;
    if (settings.fail_on_warnings && fault.severity == Severity::Warning) {
      fault.severity = Severity::Error;
      fault.notes.emplace_back("this is a warning, and failing on warnings is on");
    }
    faults.push_back(std::move(fault));
  }
  return faults;
}

}  // namespace hostcore::check
