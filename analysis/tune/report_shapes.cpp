#include <fmt/format.h>

#include <algorithm>

#include "text/escape.h"
#include "tune/report.h"

namespace hostcore::tools {
namespace {

std::optional<double> untuned_time(const SearchResult& result) {
  const auto untuned = std::ranges::find_if(
      result.ranked, [](const Evaluation& each) { return each.candidate.empty(); });
  return untuned != result.ranked.end() ? time_of(*untuned, result.target) : std::nullopt;
}

}  // namespace

std::optional<double> gain_of(const SearchResult& result) {
  const std::optional<double> untuned = untuned_time(result);
  if (!untuned) return std::nullopt;
  return 1 - time_of(result.ranked.front(), result.target).value_or(*untuned) / *untuned;
}

Table table_of(std::span<const SearchResult> results) {
  Table table{{"inputs", "untuned us", "best us", "gain", "best settings"}};
  const auto number = [](std::optional<double> us) { return us ? fmt::format("{:.2f}", *us) : ""; };
  for (const SearchResult& result : results) {
    const Evaluation& best = result.ranked.front();
    std::vector<std::string> settings;
    for (const auto& [name, value] : best.candidate)
      settings.push_back(short_name(name) + "=" + value);
    const std::optional<double> gain = gain_of(result);
    const bool is_tie = gain && *gain < kNpuTieShare;
    table.push_back({inputs_of(result), number(untuned_time(result)),
                     number(time_of(best, result.target)),
                     gain ? fmt::format("{:.0f}%", 100 * *gain) : "",
                     (!result.winner ? fmt::format("{}: {}", name_of(best.status), best.reason)
                      : is_tie       ? "its own tiling is as good"
                                     : fmt::format("{}", fmt::join(settings, " "))) +
                         (result.stopped.empty() ? "" : " (" + result.stopped + ")")});
  }
  return table;
}

std::string to_table(std::span<const SearchResult> results) {
  const SearchResult& first = results.front();
  return fmt::format("{} on {}: what its own tiling leaves to gain on each shape, by {}\n\n{}",
                     escape_controls(first.op), first.chip->name,
                     first.target == Target::Npu ? "the NPU estimate" : "this CPU's time",
                     align(table_of(results)));
}

std::string to_csv(std::span<const SearchResult> results) {
  std::string text;
  for (const auto& row : table_of(results)) {
    for (const std::string& cell : row)
      text += escape_csv(cell) + (&cell == &row.back() ? "\n" : ",");
  }
  return text;
}

}  // namespace hostcore::tools
