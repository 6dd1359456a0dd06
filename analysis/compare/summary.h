#pragma once

#include <string>
#include <utility>
#include <vector>

#include "compare/report.h"

// The wording that the text and the HTML report share.
namespace hostcore::tools {

using Table = std::vector<std::vector<std::string>>;  // the first row is the heading

// "FAIL: 20 of 660 elements are wrong (3.03%)".
std::string headline(const Comparison& comparison);

// Labelled lines: the sides, the criterion, the size of the errors, what third parties say.
std::vector<std::pair<std::string, std::string>> facts(const Comparison& comparison,
                                                       const SideNames& names);

Table worst_table(const Comparison& comparison);

// The histogram's bins that are not empty, such as {"2-3 ulp", 17}.
std::vector<std::pair<std::string, std::uint64_t>> histogram_rows(const Tally& tally);

// With enough digits to tell it from its neighbours.
std::string format_element(DType type, std::uint64_t bits);

}  // namespace hostcore::tools
