#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "compare/summary.h"
#include "hostcore/check.h"
#include "tensors/element.h"

namespace hostcore::tools {
namespace {

using Json = nlohmann::ordered_json;

// JSON has no numbers for NaN and infinity, so these are "nan", "inf" and "-inf".
Json number(double value) {
  if (std::isnan(value)) return "nan";
  return std::isinf(value) ? Json(value < 0 ? "-inf" : "inf") : Json(value);
}

Json element_json(DType type, std::uint64_t bits) {
  if (is_float(type)) return number(value_of(type, bits));
  return is_signed_integer(type) ? Json(sign_extend(type, bits)) : Json(bits);
}

Json side_json(const std::string& name, const TensorSpec& spec) {
  return {{"name", name}, {"dtype", name_of(spec.type)}, {"shape", spec.shape}};
}

Json origin_json(const Tile& tile) {
  return {{"core", tile.core},
          {"cubeCore", tile.on_cube_core},
          {"tile", tile.number},
          {"file", tile.file},
          {"line", tile.line}};
}

Json worst_json(const Comparison& comparison) {
  Json list = Json::array();
  for (const WrongElement& element : comparison.tally.worst) {
    Json item = {{"index", element.index},
                 {"position", position_of(comparison.actual.shape, element.index)},
                 {"actual", element_json(comparison.actual.type, element.actual_bits)},
                 {"expected", element_json(comparison.expected.type, element.expected_bits)},
                 {"actualBits", fmt::format("{:#x}", element.actual_bits)},
                 {"expectedBits", fmt::format("{:#x}", element.expected_bits)},
                 {"ulps", element.difference.is_finite() ? Json(element.difference.ulps) : Json()}};
    if (comparison.trace) {
      const Tile* tile = comparison.trace->tile_of(element.index);
      item["writtenBy"] = tile != nullptr ? origin_json(*tile) : Json();
    }
    list.push_back(std::move(item));
  }
  return list;
}

Json opinion_json(const ThirdOpinion& opinion) {
  constexpr const char* kOff[] = {"neither", "actual", "expected", "both"};
  const auto standing_json = [](const Standing& standing) -> Json {
    return {{"passed", standing.passes},
            {"mismatches", standing.wrong},
            {"beyondNoise", standing.gross},
            {"maxAbsError", number(standing.most_absolute)}};
  };
  return {{"off", kOff[static_cast<int>(opinion.off)]},
          {"actual", standing_json(opinion.actual)},
          {"expected", standing_json(opinion.expected)}};
}

Json trace_json(const Trace& trace) {
  constexpr std::size_t kMostTiles = 10'000;
  Json tiles = Json::array();
  std::uint64_t wrong_tiles = 0;
  for (const Tile& tile : trace.tiles) {
    if (tile.wrong == 0 || ++wrong_tiles > kMostTiles) continue;
    Json item = origin_json(tile);
    item.update({{"firstElement", tile.first_element},
                 {"elements", tile.elements},
                 {"tail", tile.is_tail},
                 {"mismatches", tile.wrong}});
    tiles.push_back(std::move(item));
  }
  return {{"complete", !trace.is_incomplete},
          {"tileCount", trace.tiles.size()},
          {"wrongTileCount", wrong_tiles},
          {"wrongTiles", tiles},
          {"unwrittenMismatches", trace.wrong_unwritten}};
}

}  // namespace

std::string comparison_json(const Comparison& comparison, const SideNames& names) {
  const Tally& tally = comparison.tally;
  Json patterns = Json::array(), histogram = Json::array();
  for (const Pattern& pattern : comparison.patterns)
    patterns.push_back({{"id", pattern.id}, {"message", pattern.message}});
  for (std::size_t bin = 0; bin < tally.histogram.size(); ++bin) {
    const std::uint64_t least = bin == 0 ? 0 : std::uint64_t{1} << (bin - 1);
    if (tally.histogram[bin] != 0)
      histogram.push_back({{"fromUlps", least},
                           {"toUlps", bin == 0 ? 0 : 2 * least - 1},
                           {"count", tally.histogram[bin]}});
  }
  Json json = {{"version", 1},
               {"passed", comparison.passed},
               {"criterion", describe(comparison.criterion, comparison.actual.type)},
               {"actual", side_json(names.actual, comparison.actual)},
               {"expected", side_json(names.expected, comparison.expected)},
               {"elements", tally.elements},
               {"mismatches", tally.wrong},
               {"beyondNoise", tally.gross()},
               {"nanMismatches", tally.nan_mismatches},
               {"infinityMismatches", tally.infinity_mismatches},
               {"zeroSignDifferences", tally.zero_sign_mismatches},
               {"maxAbsError", number(tally.most_absolute)},
               {"maxRelError", number(tally.most_relative)},
               {"maxUlps", tally.most_ulps},
               {"patterns", patterns},
               {"worst", worst_json(comparison)},
               {"histogram", histogram}};
  if (!comparison.vacuity.empty()) json["vacuous"] = true;
  if (comparison.mean_relative_error)
    json["meanRelError"] = number(*comparison.mean_relative_error);
  if (comparison.reference) json["reference"] = opinion_json(*comparison.reference);
  if (comparison.rerun) {
    json["rerun"] = opinion_json(*comparison.rerun);
    json["findings"] = Json::parse(report_json(comparison.findings, {}))["findings"];
  }
  if (comparison.trace) json["trace"] = trace_json(*comparison.trace);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace hostcore::tools
