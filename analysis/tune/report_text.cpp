#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "text/escape.h"
#include "tune/report.h"

namespace hostcore::tools {
namespace {

using Status = Evaluation::Status;

std::string value_of(const Candidate& candidate, const std::string& setting, const char* unset) {
  const auto found = candidate.find(setting);
  return found != candidate.end() ? found->second : unset;
}

std::string number(std::optional<double> value, int decimals) {
  return value ? fmt::format("{:.{}f}", *value, decimals) : "";
}

}  // namespace

std::string align(const Table& table) {
  std::vector<std::size_t> widths(table.front().size());
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : table) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      text += fmt::format("{:>{}}  ", escape_controls(row[i]), widths[i]);
    }
    text += escape_controls(row.back()) + "\n";
  }
  return text;
}

std::string to_initializer(const Plan& plan) {
  std::string text = fmt::format("const uint32_t blockDim = {};\n", plan.block_dim);
  if (plan.tiling_key != 0)
    text += fmt::format("const uint64_t tilingKey = {};\n", plan.tiling_key);
  if (plan.fields.empty()) return text;
  text += plan.tiling_struct + " tiling{};\n";
  const bool is_long = plan.fields.size() > 16;
  for (const TilingField& field : plan.fields) {
    for (std::size_t i = 0; i < field.values.size(); ++i) {
      if (field.values[i] == "0" && (is_long || field.is_array)) continue;  // as {} left it
      text += fmt::format("tiling.{}{} = {};\n", field.name,
                          field.is_array ? fmt::format("[{}]", i) : "", field.values[i]);
    }
  }
  return text;
}

std::string inputs_of(const SearchResult& result) {
  std::string inputs;
  for (const auto& input : result.problem.inputs) {
    if (input) inputs += (inputs.empty() ? "" : ", ") + to_string(*input);
  }
  return inputs;
}

std::string title_of(const SearchResult& result) {
  const std::string inputs = inputs_of(result);
  return fmt::format("{}{}{} on {}", result.op, inputs.empty() ? "" : " of ", inputs,
                     result.chip->name);
}

std::string basis_of(const SearchResult& result) {
  if (result.target == Target::Cpu) {
    return "Ranked by the median time measured on this CPU, which says nothing about the NPU. "
           "= marks a tie: the middle halves of the runs overlap.";
  }
  return fmt::format(
      "Ranked by the NPU time that a model estimates; nothing was measured. = marks a tie: within "
      "{:.0f}%.",
      100 * kNpuTieShare);
}

std::string tally_of(const SearchResult& result) {
  std::map<Status, std::size_t> counts;
  for (const Evaluation& each : result.ranked) ++counts[each.status];
  std::string text =
      fmt::format("{} candidate{}", result.ranked.size(), result.ranked.size() == 1 ? "" : "s");
  constexpr const char* kWords[] = {"verified",    "with wrong output", "faulted",
                                    "did not fit", "did not compile",   "not run"};
  const char* separator = ":";
  for (const auto& [status, count] : counts) {
    text += fmt::format("{} {} {}", std::exchange(separator, ","), count,
                        kWords[static_cast<int>(status)]);
  }
  return result.stopped.empty() ? text : fmt::format("{} ({})", text, result.stopped);
}

std::vector<std::string> settings_of(const SearchResult& result) {
  std::set<std::string> names;
  for (const Evaluation& each : result.ranked) {
    for (const auto& setting : each.candidate) names.insert(setting.first);
  }
  std::vector<std::string> settings;
  for (const char* name : {"cores", "ub", "tile", "buffers", "tail", "scratch", "set:l1_m",
                           "set:l1_n", "set:l1_k", "set:l0_m", "set:l0_n", "set:l0_k"}) {
    if (names.erase(name) != 0) settings.emplace_back(name);
  }
  settings.insert(settings.end(), names.begin(), names.end());
  return settings;
}

Table table_of(const SearchResult& result) {
  const std::vector<std::string> settings = settings_of(result);
  const bool is_measured = result.target == Target::Cpu;
  Table table{{"rank"}};
  for (const std::string& setting : settings) table[0].push_back(short_name(setting));
  if (is_measured) table[0].insert(table[0].end(), {"CPU measured us", "middle half", "runs"});
  table[0].insert(table[0].end(), {"NPU estimate us", "vs best", "NPU bound by"});
  for (const Evaluation& each : result.ranked) {
    const std::optional<double> time = time_of(each, result.target);
    auto& row = table.emplace_back(
        1, time ? fmt::format("{}{}", each.place, each.is_tied ? "=" : " ") : "");
    for (const std::string& setting : settings) {
      row.push_back(value_of(each.candidate, setting, "-"));
    }
    if (!time) {
      row.resize(table[0].size() - 1);
      row.push_back(fmt::format("{}: {}", name_of(each.status), each.reason));
      continue;
    }
    if (is_measured) {
      const Spread spread = spread_of(each.cpu_us);
      row.insert(row.end(), {number(time, 1), fmt::format("{:.1f}-{:.1f}", spread.low, spread.high),
                             std::to_string(each.cpu_us.size())});
    }
    const double best = time_of(result.ranked.front(), result.target).value_or(*time);
    row.insert(row.end(), {number(each.npu_estimate_us, 2), fmt::format("{:.2f}x", *time / best),
                           each.bottleneck + (each.candidate.empty() ? "  (untuned)" : "")});
  }
  return table;
}

std::string to_table(const SearchResult& result, std::size_t rows) {
  const Table all = table_of(result);
  Table shown{all.front()};
  std::map<Status, std::size_t> seen;
  for (std::size_t i = 0; i < result.ranked.size(); ++i) {
    const Evaluation& each = result.ranked[i];
    const std::size_t most = each.status == Status::Verified ? rows
                             : each.status == Status::NotRun ? 0
                                                             : (rows + 3) / 4;
    if (seen[each.status]++ < most || each.candidate.empty()) shown.push_back(all[i + 1]);
  }
  std::string text =
      fmt::format("{}\n{}\nOutputs were compared {}.\n{}\n\n{}", escape_controls(title_of(result)),
                  tally_of(result), result.verification, basis_of(result), align(shown));
  if (shown.size() < all.size()) {
    text += fmt::format("({} more; --top N shows them)\n", all.size() - shown.size());
  }
  if (!result.winner) return text;
  return text + fmt::format("\nBest: {}\n\n{}\n{}", options_text(result.winner->choice),
                            to_string(result.winner->profile), to_initializer(result.winner->plan));
}

std::string to_csv(const SearchResult& result) {
  const std::vector<std::string> settings = settings_of(result);
  std::string text = "rank,tied";
  for (const std::string& setting : settings) text += "," + escape_csv(short_name(setting));
  text +=
      ",block_dim,npu_estimate_us,npu_bottleneck,cpu_median_us,cpu_low_us,cpu_high_us,cpu_runs,"
      "status,reason\n";
  for (const Evaluation& each : result.ranked) {
    text += each.place != 0 ? fmt::format("{},{}", each.place, each.is_tied) : ",";
    for (const std::string& setting : settings) {
      text += "," + escape_csv(value_of(each.candidate, setting, ""));
    }
    const Spread cpu = spread_of(each.cpu_us);
    text += fmt::format(
        ",{},{},{},{},{},{},{}\n", each.block_dim != 0 ? std::to_string(each.block_dim) : "",
        number(each.npu_estimate_us, 3), each.bottleneck,
        each.cpu_us.empty() ? ",,"
                            : fmt::format("{:.3f},{:.3f},{:.3f}", cpu.median, cpu.low, cpu.high),
        each.cpu_us.size(), name_of(each.status), escape_csv(each.reason));
  }
  return text;
}

}  // namespace hostcore::tools
