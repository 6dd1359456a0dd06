#include "observers/check/findings.h"

#include <algorithm>

namespace hostcore::check {

CallId Calls::look_up(Site site, const char* api) {
  const auto [entry, is_new] =
      ids_.try_emplace({site.line, site.file, api}, static_cast<CallId>(calls_.size()));
  if (is_new) calls_.emplace_back(site, api);
  return entry->second;
}

std::string Calls::describe(CallId call) const {
  return message("the {} at {}", api(call), to_string(site(call)));
}

Words* Findings::count(const Mistake& mistake, std::uint32_t slot) {
  Group& group = groups_[mistake];
  if (group.last_instruction != instruction_) ++group.occurrences;
  group.last_instruction = instruction_;
  const bool is_lowest = group.slots.empty() || slot < *group.slots.begin();
  group.slots.insert(slot);
  return is_lowest ? &group.words : nullptr;
}

std::vector<Fault> Findings::sorted(const Calls& calls, const Team& team,
                                    const CheckSettings& settings) const {
  std::vector<Fault> faults;
  for (const auto& [mistake, group] : groups_) {
    if (polls_.contains(mistake.unless_polling)) continue;
    Fault fault = make_fault(mistake.id, calls.site(mistake.call), group.words.front(),
                             {group.words.begin() + 1, group.words.end()});
    if (settings.suppresses(fault)) continue;
    fault.severity = mistake.severity;
    if (settings.fail_on_warnings && fault.severity == Severity::Warning) {
      fault.severity = Severity::Error;
      fault.notes.emplace_back("this is a warning, and failing on warnings is on");
    }
    fault.kernel = team.launch().kernel;
    fault.cores_launched = team.cores();
    if (const std::uint32_t slot = *group.slots.begin(); slot != kNoCore) {
      team.attribute(fault, team.identity_of(slot));
    }
    fault.occurrences = group.occurrences;
    fault.cores_affected = static_cast<std::uint32_t>(group.slots.size());
    faults.push_back(std::move(fault));
  }
  const auto rank = [](const Fault& fault) {
    return std::tie(fault.severity, fault.file, fault.line, fault.id, fault.message, fault.notes);
  };
  std::sort(faults.begin(), faults.end(),
            [&](const Fault& a, const Fault& b) { return rank(a) < rank(b); });
  return faults;
}

}  // namespace hostcore::check
