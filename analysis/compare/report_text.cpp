#include <fmt/core.h>

#include <algorithm>

#include "compare/summary.h"
#include "hostcore/blocks.h"
#include "text/escape.h"

namespace hostcore::tools {
namespace {

std::string align(const Table& table) {
  std::vector<std::size_t> widths(table[0].size());
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  widths.back() = 0;
  std::string text;
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i)
      text += fmt::format("  {:{}}", row[i], std::max<std::size_t>(widths[i], 1));
    text += '\n';
  }
  return text;
}

std::string draw_histogram(const Tally& tally) {
  constexpr std::uint64_t kBarWidth = 40;
  Table table;
  for (const auto& [label, count] : histogram_rows(tally))
    table.push_back({label, std::to_string(count),
                     std::string(divide_up(count * kBarWidth, tally.elements), '#')});
  return align(table);
}

}  // namespace

std::string comparison_text(const Comparison& comparison, const SideNames& names) {
  std::string text = headline(comparison) + "\n";
  for (const auto& [label, fact] : facts(comparison, names))
    text += fmt::format("  {:11} {}\n", label, escape_controls(fact));
  if (!comparison.patterns.empty()) text += "\nPatterns\n";
  for (const Pattern& pattern : comparison.patterns)
    text += fmt::format("  {}: {}\n", pattern.id, pattern.message);
  if (!comparison.tally.worst.empty())
    text += "\nWorst elements\n" + align(worst_table(comparison));
  if (comparison.tally.histogram[0] != comparison.tally.elements)
    text += "\nError histogram\n" + draw_histogram(comparison.tally);
  return text;
}

}  // namespace hostcore::tools
