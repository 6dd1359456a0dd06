#pragma once

#include "sweep/case.h"

// Finds the cases of a sweep. The same arguments give the same cases in any process.
namespace hostcore::tools {

struct CaseList {
  std::vector<Case> cases;
  std::set<std::uint64_t> keys;    // that the kernel is written for, if they are known
  std::vector<std::string> notes;  // on what the search assumed or met
};

// Varies what `given` leaves open and keeps the rest, so as to reach every tiling key with lengths
// either side of a block, a repeat and a full UB. Small cases come first. Throws InputError.
CaseList search_cases(const Operator& op, const Case& given, const AllowedLengths& allowed,
                      const Judging& judging);

// Guesses how the shapes of a project's inputs relate, as in (M, N) with a weight of (N). Returns
// `given` with named shapes and lengths that suit them, once for each rank that works.
//
// A guess is good if the tiling function takes it, and the kernel stays inside every tensor, writes
// all of each output and depends on the end of each input. Any reference has to agree as well.
// Throws InputError if no guess is even accepted.
std::vector<Case> find_layouts(const Operator& op, const Case& given, const SearchHints& hints,
                               const Judging& judging);

// Lengths that most tiling functions take, for the dimensions that the case names. There are
// kUsualLengths such sets, and each comes with other values for the required attributes.
inline constexpr int kUsualLengths = 4;
Case with_usual_lengths(Case one, const SearchHints& hints, int which);

// Calls only the tiling function. Throws InputError if that refuses the case.
Plan plan_only(const Operator& op, const Case& one, const SearchHints& hints);

}  // namespace hostcore::tools
