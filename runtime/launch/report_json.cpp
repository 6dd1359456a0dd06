#include <nlohmann/json.hpp>

#include "hostcore/check.h"

namespace hostcore {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kVersion = 1;

Json json_of(const Fault& fault) {
  return {{"id", name_of(fault.id)},
          {"severity", name_of(fault.severity)},
          {"message", fault.message},
          {"file", fault.file},
          {"line", fault.line},
          {"core", fault.core},
          {"onCubeCore", fault.on_cube_core},
          {"kernel", fault.kernel},
          {"notes", fault.notes},
          {"occurrences", fault.occurrences},
          {"coresAffected", fault.cores_affected}};
}

Json json_of(const LaunchSummary& launch) {
  Json json{{"kernel", launch.kernel}, {"blockDim", launch.block_dim}};
  if (launch.npu_estimate_us) json["npuEstimateUs"] = *launch.npu_estimate_us;
  return json;
}

// An item to a line, which suits grep and diff and needs no tree of the whole report.
template <class Item>
std::string array_of(std::span<const Item> items) {
  std::string text = "[";
  for (const Item& item : items) {
    text += &item == items.data() ? "\n    " : ",\n    ";
    text += json_of(item).dump(-1, ' ', false, Json::error_handler_t::replace);
  }
  return text + (items.empty() ? "]" : "\n  ]");
}

}  // namespace

std::string report_json(std::span<const Fault> findings, std::span<const LaunchSummary> launches) {
  return "{\n  \"version\": " + std::to_string(kVersion) +
         ",\n  \"findings\": " + array_of(findings) + ",\n  \"launches\": " + array_of(launches) +
         "\n}\n";
}

}  // namespace hostcore
