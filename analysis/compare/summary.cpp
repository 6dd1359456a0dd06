#include "compare/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tensors/element.h"

namespace hostcore::tools {
namespace {

std::string describe(const Standing& standing) {
  if (standing.wrong == 0) return standing.passes ? "agrees" : "has too large a mean error";
  return fmt::format("differs at {} element{} ({})", standing.wrong, standing.wrong == 1 ? "" : "s",
                     standing.gross == 0 ? "last bits only"
                                         : fmt::format("{} by more than noise", standing.gross));
}

std::string describe(const ThirdOpinion& opinion) {
  return fmt::format("actual {}; expected {}", describe(opinion.actual),
                     describe(opinion.expected));
}

// "file:line" of the stores that wrote wrong elements, the one with most first.
std::string blamed_lines(const Trace& trace) {
  constexpr std::size_t kMostLines = 4;
  std::vector<std::pair<const Tile*, std::uint64_t>> lines;
  for (const Tile& tile : trace.tiles) {
    if (tile.wrong == 0) continue;
    const auto same = std::ranges::find_if(lines, [&](const auto& line) {
      return line.first->line == tile.line && line.first->file == tile.file;
    });
    (same != lines.end() ? *same : lines.emplace_back(&tile, 0)).second += tile.wrong;
  }
  std::ranges::stable_sort(lines, std::greater(), &std::pair<const Tile*, std::uint64_t>::second);
  std::vector<std::string> parts;
  for (const auto& [tile, wrong] : lines) {
    if (parts.size() < kMostLines)
      parts.push_back(fmt::format("{} from {}:{}", wrong, tile->file, tile->line));
  }
  if (lines.size() > kMostLines)
    parts.push_back(fmt::format("more from {} other lines", lines.size() - kMostLines));
  if (trace.wrong_unwritten != 0) {
    parts.push_back(fmt::format("{} from no {}store", trace.wrong_unwritten,
                                trace.is_incomplete ? "recorded " : ""));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace

std::string format_element(DType type, std::uint64_t bits) {
  constexpr int kDigits[] = {5, 9, 4, 17};
  if (is_float(type))
    return fmt::format("{:.{}g}", value_of(type, bits), kDigits[static_cast<int>(type)]);
  return is_signed_integer(type) ? std::to_string(sign_extend(type, bits)) : std::to_string(bits);
}

std::string headline(const Comparison& comparison) {
  const Tally& tally = comparison.tally;
  if (!comparison.vacuity.empty()) {
    return fmt::format(
        "FAIL: the expected tensor {}, so a match proves nothing; --allow-vacuous accepts that",
        comparison.vacuity);
  }
  if (comparison.matches_expected && !comparison.passed)
    return "FAIL: actual matches expected, but not the reference";
  if (tally.wrong == 0) return fmt::format("PASS: all {} elements match", tally.elements);
  return fmt::format("{}: {} of {} elements are wrong ({:.3g}%){}",
                     comparison.passed ? "PASS" : "FAIL", tally.wrong, tally.elements,
                     100 * static_cast<double>(tally.wrong) / static_cast<double>(tally.elements),
                     comparison.passed ? ", which is allowed" : "");
}

std::vector<std::pair<std::string, std::string>> facts(const Comparison& comparison,
                                                       const SideNames& names) {
  const Tally& tally = comparison.tally;
  std::vector<std::pair<std::string, std::string>> lines = {
      {"actual", fmt::format("{}, {}", names.actual, to_string(comparison.actual))},
      {"expected", fmt::format("{}, {}", names.expected, to_string(comparison.expected))},
      {"criterion", describe(comparison.criterion, comparison.actual.type)}};
  if (tally.most_absolute != 0) {
    lines.emplace_back("max error",
                       fmt::format("{:.4g} absolute, {:.4g} relative, {} ulp", tally.most_absolute,
                                   tally.most_relative, tally.most_ulps));
  }
  if (comparison.mean_relative_error)
    lines.emplace_back("mean error",
                       fmt::format("{:.4g} relative", *comparison.mean_relative_error));
  if (comparison.reference) {
    constexpr const char* kVerdicts[] = {"neither side is off", "ACTUAL is off", "EXPECTED is off",
                                         "BOTH sides are off"};
    lines.emplace_back("reference",
                       fmt::format("{}: {}", kVerdicts[static_cast<int>(comparison.reference->off)],
                                   describe(*comparison.reference)));
  }
  if (comparison.rerun) lines.emplace_back("rerun", describe(*comparison.rerun));
  if (comparison.trace && tally.wrong != 0)
    lines.emplace_back("stores", blamed_lines(*comparison.trace));
  return lines;
}

Table worst_table(const Comparison& comparison) {
  Table table = {{"index", "position", "actual", "expected", "ulps"}};
  if (comparison.trace) table[0].emplace_back("written by");
  for (const WrongElement& element : comparison.tally.worst) {
    std::vector<std::string>& row = table.emplace_back();
    row = {
        std::to_string(element.index),
        fmt::format("[{}]", fmt::join(position_of(comparison.actual.shape, element.index), ", ")),
        format_element(comparison.actual.type, element.actual_bits),
        format_element(comparison.expected.type, element.expected_bits),
        element.difference.is_finite() ? std::to_string(element.difference.ulps) : "-"};
    if (std::isnan(element.difference.actual) && std::isnan(element.difference.expected)) {
      row[2] = fmt::format("nan {:#x}", element.actual_bits);
      row[3] = fmt::format("nan {:#x}", element.expected_bits);
    }
    if (!comparison.trace) continue;
    const Tile* tile = comparison.trace->tile_of(element.index);
    row.push_back(tile == nullptr
                      ? "no recorded store"
                      : fmt::format("{}, tile {}, {}:{}", core_name(*tile), tile->number,
                                    tile->file.substr(tile->file.rfind('/') + 1), tile->line));
  }
  return table;
}

std::vector<std::pair<std::string, std::uint64_t>> histogram_rows(const Tally& tally) {
  // Past this, bins are merged eight at a time.
  constexpr std::size_t kFineBins = 9;
  const auto& bins = tally.histogram;
  std::vector<std::pair<std::string, std::uint64_t>> rows = {{"0 ulp", bins[0]},
                                                             {"1 ulp", bins[1]}};
  for (std::size_t bin = 2; bin < bins.size(); ++bin) {
    if (bin < kFineBins) {
      rows.emplace_back(fmt::format("{}-{} ulp", 1 << (bin - 1), (1 << bin) - 1), 0);
    } else if ((bin - kFineBins) % 8 == 0) {
      rows.emplace_back(fmt::format("2^{}-2^{} ulp", bin - 1, bin + 7), 0);
    }
    rows.back().second += bins[bin];
  }
  rows.insert(rows.end(), {{"-0 and +0", tally.zero_sign_mismatches},
                           {"stray inf", tally.infinity_mismatches},
                           {"stray NaN", tally.nan_mismatches}});
  std::erase_if(rows, [](const auto& row) { return row.second == 0; });
  return rows;
}

}  // namespace hostcore::tools
