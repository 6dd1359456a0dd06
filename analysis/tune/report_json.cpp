#include <nlohmann/json.hpp>

#include "tune/report.h"

namespace hostcore::tools {
namespace {

using Json = nlohmann::ordered_json;

// A number where the text is one.
Json value_of(const std::string& text) {
  Json value = Json::parse(text, nullptr, false);
  return value.is_number() ? value : Json(text);
}

Json json_of(const Evaluation& each) {
  Json settings = Json::object();
  for (const auto& [name, value] : each.candidate) settings[name] = value_of(value);
  Json entry = {{"settings", settings}, {"status", name_of(each.status)}};
  if (each.status != Evaluation::Status::Verified) entry["reason"] = each.reason;
  if (each.place != 0) {
    entry["rank"] = each.place;
    entry["tied"] = each.is_tied;
  }
  if (each.block_dim != 0) entry["blockDim"] = each.block_dim;
  if (each.npu_estimate_us) {
    entry["npuEstimateUs"] = *each.npu_estimate_us;
    entry["npuBottleneck"] = each.bottleneck;
  }
  if (!each.cpu_us.empty()) {
    const Spread spread = spread_of(each.cpu_us);
    entry["cpuMeasuredUs"] = {{"median", spread.median},
                              {"low", spread.low},
                              {"high", spread.high},
                              {"runs", each.cpu_us.size()}};
  }
  return entry;
}

Json json_of(const Profile& profile) {
  Json entry = {{"bytesRead", profile.bytes_read},
                {"bytesWritten", profile.bytes_written},
                {"ubBytesUsed", profile.ub_bytes_used},
                {"rounds", profile.rounds}};
  if (!profile.npu_estimate_us) return entry;
  entry["coreBalance"] = profile.core_balance;
  for (const PipeUse& use : profile.pipes) entry["busyShare"][use.pipe] = use.busy_share;
  entry["npuRangeUs"] = {profile.npu_low_us, profile.npu_high_us};
  for (const TimePart& part : profile.parts) entry["timeUs"][part.cause] = part.us;
  entry["lines"] = Json::array();
  for (const LineTime& line : profile.lines) {
    entry["lines"].push_back({{"file", line.file},
                              {"line", line.line},
                              {"us", line.us},
                              {"busyUs", line.busy_us},
                              {"calls", line.calls}});
  }
  entry["advice"] = Json::array();
  for (const Advice& advice : profile.advice) {
    entry["advice"].push_back({{"text", advice.text},
                               {"file", advice.file},
                               {"line", advice.line},
                               {"gainUs", advice.gain_us}});
  }
  return entry;
}

Json json_of(const Winner& winner, const Evaluation& evaluation) {
  Json entry = json_of(evaluation);
  entry["options"] = options_text(winner.choice);
  Json& data = entry["tilingData"] = Json::object();
  for (const TilingField& field : winner.plan.fields) {
    Json values = Json::array();
    for (const std::string& value : field.values) values.push_back(value_of(value));
    data[field.name] = field.is_array ? values : values.at(0);
  }
  entry["profile"] = json_of(winner.profile);
  return entry;
}

Json json_of(const SearchResult& result) {
  Json inputs = Json::array();
  for (const auto& input : result.problem.inputs) {
    inputs.push_back(input ? Json{{"dtype", name_of(input->type)}, {"shape", input->shape}}
                           : Json());
  }
  Json candidates = Json::array();
  for (const Evaluation& each : result.ranked) candidates.push_back(json_of(each));
  return {{"version", 1},
          {"operator", result.op},
          {"chip", result.chip->name},
          {"for", name_of(result.target)},
          {"inputs", inputs},
          {"verification", result.verification},
          {"stopped", result.stopped.empty() ? Json() : Json(result.stopped)},
          {"best", result.winner ? json_of(*result.winner, result.ranked.front()) : Json()},
          {"candidates", candidates}};
}

std::string text_of(const Json& all) {
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string to_json(const SearchResult& result) { return text_of(json_of(result)); }

std::string to_json(std::span<const SearchResult> results) {
  Json shapes = Json::array();
  for (const SearchResult& result : results) {
    const std::optional<double> gain = gain_of(result);
    shapes.emplace_back(json_of(result))["gain"] = gain ? Json(*gain) : Json();
  }
  return text_of({{"version", 1}, {"shapes", shapes}});
}

}  // namespace hostcore::tools
