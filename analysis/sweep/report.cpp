#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sweep/sweep.h"
#include "text/escape.h"

namespace hostcore::tools {
namespace {

using Json = nlohmann::ordered_json;

// XML has no form for control characters, nor for bytes that are not UTF-8.
std::string xml_text(const std::string& text) {
  std::string valid = Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
  std::erase_if(valid, [](unsigned char letter) { return letter < ' ' && letter != '\n'; });
  return escape_html(valid);
}

std::string junit_result(const Sweep& sweep, const Case& one, const CaseOutcome& outcome) {
  if (!outcome.refusal.empty())
    return fmt::format("<skipped message=\"{}\"/>", xml_text(outcome.refusal));
  const auto error = std::ranges::find(outcome.findings, Severity::Error, &Fault::severity);
  if (error == outcome.findings.end()) return "";
  std::string text;
  for (const Fault& fault : outcome.findings) text += to_string(fault);
  return fmt::format("<failure type=\"{}\" message=\"{}\">{}</failure>", name_of(error->id),
                     xml_text(error->message), xml_text(text + "rerun: " + sweep.command_for(one)));
}

}  // namespace

std::vector<Fault> findings_of(const SweepReport& report) {
  std::vector<Fault> findings;
  for (const SweepReport::Mistake& mistake : report.mistakes) {
    findings.push_back(mistake.finding);
    if (mistake.command.empty()) continue;
    findings.back().notes.push_back(fmt::format("in {} of {} cases; the smallest: {}",
                                                mistake.cases, report.ran, mistake.command));
  }
  return findings;
}

std::string summary_text(const Sweep& sweep, const SweepReport& report) {
  std::vector<std::string> lines{fmt::format("{}: {} of {} cases pass", sweep.op().name(),
                                             report.ran - report.failed, report.ran)};
  if (const std::size_t refused = report.outcomes.size() - report.ran; refused != 0) {
    const auto first = std::ranges::find_if(
        report.outcomes, [](const CaseOutcome& one) { return !one.refusal.empty(); });
    lines.push_back(fmt::format("{} more were refused; the first: {}", refused, first->refusal));
  }
  for (std::size_t i = 0; i < report.outcomes.size(); ++i) {
    const std::string& name = sweep.list().cases[i].name;
    if (!name.empty() && report.outcomes[i].has_error()) lines.push_back("failed: " + name);
  }
  lines.insert(lines.end(), sweep.list().notes.begin(), sweep.list().notes.end());
  std::vector<std::string> keys;
  for (const auto& [key, cases] : report.cases_by_key)
    keys.push_back(fmt::format("{} ({} case{})", key, cases, cases == 1 ? "" : "s"));
  if (!keys.empty())
    lines.push_back(fmt::format("tiling keys that ran: {}", fmt::join(keys, ", ")));
  if (!report.keys_never_run.empty())
    lines.push_back(
        fmt::format("tiling keys that never ran: {}", fmt::join(report.keys_never_run, ", ")));
  if (report.lines_never_run) {
    lines.emplace_back(report.lines_never_run->empty() ? "every compiled line of the kernel ran"
                                                       : "lines that never ran:");
    for (const auto& [file, first, last] : *report.lines_never_run)
      lines.push_back(
          fmt::format("  {}:{}{}", file, first, last == first ? "" : fmt::format("-{}", last)));
  }
  std::string text;
  for (const std::string& line : lines)
    text += (text.empty() ? "" : "  ") + escape_controls(line) + "\n";
  return text;
}

std::string sweep_json(const Sweep& sweep, const SweepReport& report) {
  std::vector<LaunchSummary> launches;
  for (const CaseOutcome& outcome : report.outcomes) {
    if (outcome.refusal.empty()) launches.push_back({sweep.op().name(), outcome.block_dim});
  }
  Json json = Json::parse(report_json(findings_of(report), launches));
  json["failedCases"] = report.failed;
  json["notes"] = sweep.list().notes;
  json["tilingKeys"] = Json::array();
  for (const auto& [key, cases] : report.cases_by_key)
    json["tilingKeys"].push_back({{"key", key}, {"cases", cases}});
  json["keysNeverRun"] = report.keys_never_run;
  if (report.lines_never_run) {
    Json& lines = json["linesNeverRun"] = Json::array();
    for (const auto& [file, first, last] : *report.lines_never_run)
      lines.push_back({{"file", file}, {"first", first}, {"last", last}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string sweep_junit(const Sweep& sweep, const SweepReport& report) {
  const std::string op = xml_text(sweep.op().name());
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "<testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n",
      op, report.outcomes.size(), report.failed, report.outcomes.size() - report.ran);
  for (std::size_t i = 0; i < report.outcomes.size(); ++i) {
    const Case& one = sweep.list().cases[i];
    xml += fmt::format("<testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", op,
                       xml_text(one.name.empty() ? options_of(one) : one.name),
                       junit_result(sweep, one, report.outcomes[i]));
  }
  return xml + fmt::format("<system-out>{}</system-out>\n</testsuite>\n</testsuites>\n",
                           xml_text(summary_text(sweep, report)));
}

}  // namespace hostcore::tools
