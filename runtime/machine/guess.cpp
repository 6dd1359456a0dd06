#include "machine/guess.h"

#include <algorithm>
#include <map>
#include <string_view>

#include "base/raise.h"
#include "machine/core.h"
#include "machine/team.h"

namespace hostcore {
namespace {

struct GuessesOfCore {
  std::vector<const char*> rules;
};

// Each rule with the lowest slot that met it, so that threads do not change the report.
using Guesses = std::map<std::string_view, std::pair<std::uint32_t, Site>>;

}  // namespace

void rests_on_guess(Site site, const char* rule) {
  Core& core = Core::current(site);
  std::vector<const char*>& known = core.attachments.get<GuessesOfCore>().rules;
  if (std::ranges::find(known, rule) != known.end()) return;
  known.push_back(rule);
  core.team().scheduler().signal([&] {
    const std::pair here(core.slot(), site);
    auto& first = core.team().attachments.get<Guesses>().try_emplace(rule, here).first->second;
    if (here.first < first.first) first = here;
  });
}

void add_guesses(Team& team, std::vector<Fault>& findings) {
  const Guesses* guesses = team.attachments.find<Guesses>();
  if (guesses == nullptr) return;
  for (const auto& [rule, first] : *guesses) {
    Fault note = make_fault(FaultId::Unconfirmed, first.second,
                            message("the result rests on an unconfirmed rule: {}", rule));
    note.severity = Severity::Note;
    note.kernel = team.launch().kernel;
    findings.push_back(std::move(note));
  }
}

}  // namespace hostcore
