#pragma once

#include <map>
#include <string>
#include <vector>

#include "operators/operator.h"

// Tuning has three steps with plain values between them, so that a caller can spread the second
// over threads or machines: list_candidates, Evaluator::evaluate and rank. search() does them all.
namespace hostcore::tools {

// Settings by name: cores, ub, tile, buffers, tail and scratch as on the command line, "set:FIELD"
// and "define:MACRO". What it leaves out stays as the fixed choice or the operator has it.
using Candidate = std::map<std::string, std::string>;

// The values to try for each setting.
using Axes = std::map<std::string, std::vector<std::string>>;

inline constexpr std::size_t kMostCandidates = 100'000;

// The empty candidate, which is the operator's own tiling, and then every combination of the axes,
// the likelier winners first. A built-in adds axes of its own for what is neither in `axes` nor
// fixed; a project does so only when `axes` is empty. Throws InputError.
std::vector<Candidate> list_candidates(const Operator& op, const Problem& problem,
                                       const Choice& fixed, const Axes& axes = {});

// Throws InputError for an unknown setting or a value of the wrong kind.
Choice choice_of(const Candidate& candidate, Choice fixed);

bool is_fixed(const std::string& setting, const Choice& fixed);

// "tile" stays, and any name that is not a common setting becomes "set:NAME".
std::string setting_name(const std::string& name);
// The name without "set:" or "define:".
std::string short_name(const std::string& setting);

// "1,2,8", with "16..64" for 16, 32, 64 and "8..20:4" for 8, 12, 16, 20. Throws InputError.
std::vector<std::string> parse_values(const std::string& text);

// The options that give `run` and `tiling` this choice: "--cores 8 --set l1_m=128".
std::string options_text(const Choice& choice);

// The plan that tuning starts from. A built-in's ignores what is fixed, since that may fit only
// together with a candidate's settings. Throws InputError.
Plan plan_untuned(const Operator& op, const Problem& problem, const Choice& fixed);

// Whether it is add, ceil or matmul, and not a project that happens to have such a name.
bool is_built_in(const Operator& op);

}  // namespace hostcore::tools
