#include <fmt/core.h>

#include <algorithm>

#include "compare/summary.h"
#include "hostcore/blocks.h"
#include "text/escape.h"

namespace hostcore::tools {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>hostcore compare</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1d232b; background: #fff; max-width: 62em; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.4em } h2 { font-size: 1.1em; margin: 1.6em 0 .5em }
.pass { color: #176b36 } .fail { color: #b3261e }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; padding: .15em 1.2em .15em 0 }
th { white-space: nowrap } td, li, pre { overflow-wrap: anywhere; white-space: pre-wrap }
.map { width: 100% } .map th, .map td { font-size: 13px; font-weight: normal; padding: 1px .8em 1px 0; vertical-align: middle; white-space: nowrap }
.map .cells { width: 100% } .cells div { display: flex; gap: 1px }
i { display: block; height: 16px; min-width: 2px; flex: 1 1 0 } p i { display: inline-block; width: 16px; vertical-align: -3px; margin: 0 .3em 0 1em }
.right { background: #d9e2ea } .noise { background: #f0c060 } .some { background: #e8766c } .most { background: #a31515 }
.bar { background: #51708f }
</style>
)";

constexpr std::size_t kMostColumns = 64;

const char* shade(std::uint64_t wrong, std::uint64_t gross, std::uint64_t elements) {
  if (wrong == 0) return "right";
  if (gross == 0) return "noise";
  return gross * 2 < elements ? "some" : "most";
}

std::string map_row(const std::string& label, const std::string& cells, std::uint64_t wrong) {
  return fmt::format("<tr><th>{}<td class=cells><div>{}</div><td>{}</tr>\n", label, cells,
                     wrong == 0 ? "" : fmt::format("{} wrong", wrong));
}

// Takes up the rest of a row, so that all rows have one scale.
std::string spacer(std::uint64_t weight) {
  return weight == 0 ? "" : fmt::format("<i style=\"flex-grow:{}\"></i>", weight);
}

std::string tile_cell(std::span<const Tile> tiles) {
  std::uint64_t elements = 0, wrong = 0, gross = 0;
  const Tile* shown = &tiles.front();
  for (const Tile& tile : tiles) {
    elements += tile.elements;
    wrong += tile.wrong;
    gross += tile.gross;
    if (tile.wrong > shown->wrong) shown = &tile;
  }
  const std::string name =
      tiles.size() == 1 ? fmt::format("tile {}", shown->number)
                        : fmt::format("tiles {} to {}", tiles.front().number, tiles.back().number);
  return fmt::format(
      "<i class={} style=\"flex-grow:{}\" title=\"{}, from element {}: {} of {} wrong{}\"></i>",
      shade(wrong, gross, elements), elements, name, tiles.front().first_element, wrong, elements,
      wrong == 0 ? "" : fmt::format("; {}:{}", escape_html(shown->file), shown->line));
}

std::string core_map(const Trace& trace) {
  constexpr std::size_t kMostRows = 160;
  std::vector<CoreSummary> cores = summarize_cores(trace);
  const std::size_t all_cores = cores.size();
  const std::uint64_t longest =
      std::ranges::max_element(cores, {}, &CoreSummary::elements)->elements;
  if (all_cores > kMostRows) {
    std::ranges::stable_sort(cores, std::greater(), &CoreSummary::wrong);
    cores.resize(kMostRows);
  }
  std::string html =
      "<h2>Cores and tiles</h2>\n<p><i class=right></i>right<i class=noise></i>last-bit noise only"
      "<i class=some></i>some wrong<i class=most></i>half or more wrong. Point at a tile for its "
      "source line.</p>\n<table class=map>\n";
  for (const CoreSummary& core : cores) {
    // The last tile keeps a cell of its own.
    const std::size_t others = core.tiles.size() - 1;
    const std::size_t per_cell = divide_up(core.tiles.size(), kMostColumns);
    std::string cells;
    for (std::size_t first = 0; first < others; first += per_cell)
      cells += tile_cell(core.tiles.subspan(first, std::min(per_cell, others - first)));
    html +=
        map_row(core.name, cells + tile_cell(core.tiles.last(1)) + spacer(longest - core.elements),
                core.wrong);
  }
  html += "</table>\n";
  if (all_cores > kMostRows)
    html += fmt::format("<p>These are the {} worst of {} cores.</p>\n", kMostRows, all_cores);
  return html;
}

std::string tensor_map(const Tally& tally) {
  const std::uint64_t size = tally.map_cell_elements;
  std::string html = fmt::format("<h2>The tensor, {} element{} to a cell</h2>\n<table class=map>\n",
                                 size, size == 1 ? "" : "s");
  for (std::size_t row = 0; row < tally.map.size(); row += kMostColumns) {
    std::string cells;
    std::uint64_t row_wrong = 0;
    for (std::size_t cell = row; cell < row + kMostColumns; ++cell) {
      if (cell >= tally.map.size()) {
        cells += spacer(1);
        continue;
      }
      const std::uint64_t wrong = tally.map[cell],
                          elements = std::min(size, tally.elements - cell * size);
      const bool may_be_gross = cell >= tally.first_gross / size && cell <= tally.last_gross / size;
      row_wrong += wrong;
      cells += fmt::format("<i class={} title=\"from element {}: {} of {} wrong\"></i>",
                           shade(wrong, may_be_gross ? wrong : 0, elements), cell * size, wrong,
                           elements);
    }
    html += map_row(std::to_string(row * size), cells, row_wrong);
  }
  return html + "</table>\n";
}

std::string table_html(const Table& table) {
  std::string html = "<table>\n";
  for (const auto& row : table) {
    html += "<tr>";
    for (const std::string& cell : row)
      html += (&row == &table.front() ? "<th>" : "<td>") + escape_html(cell);
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::string histogram_html(const Tally& tally) {
  std::string html = "<h2>Error histogram</h2>\n<table class=map>\n";
  for (const auto& [label, count] : histogram_rows(tally)) {
    html += fmt::format(
        "<tr><th>{}<td>{}<td class=cells><i class=bar style=\"width:{:.1f}%\"></i></tr>\n", label,
        count, 100 * static_cast<double>(count) / static_cast<double>(tally.elements));
  }
  return html + "</table>\n";
}

}  // namespace

std::string comparison_html(const Comparison& comparison, const SideNames& names) {
  std::string html = fmt::format("{}<h1 class={}>{}</h1>\n<table>\n", kHead,
                                 comparison.passed ? "pass" : "fail", headline(comparison));
  for (const auto& [label, fact] : facts(comparison, names))
    html += fmt::format("<tr><th>{}<td>{}</tr>\n", label, escape_html(fact));
  html += "</table>\n";
  if (!comparison.patterns.empty()) {
    html += "<h2>Patterns</h2>\n<ul>\n";
    for (const Pattern& pattern : comparison.patterns)
      html += fmt::format("<li><b>{}</b>: {}</li>\n", pattern.id, escape_html(pattern.message));
    html += "</ul>\n";
  }
  if (comparison.trace && !comparison.trace->tiles.empty()) html += core_map(*comparison.trace);
  if (comparison.tally.elements != 0)
    html += tensor_map(comparison.tally) + histogram_html(comparison.tally);
  if (!comparison.tally.worst.empty())
    html += "<h2>Worst elements</h2>\n" + table_html(worst_table(comparison));
  if (!comparison.findings.empty()) html += "<h2>The checker's findings</h2>\n";
  for (const Fault& finding : comparison.findings)
    html += "<pre>" + escape_html(to_string(finding)) + "</pre>\n";
  return html + "</html>\n";
}

}  // namespace hostcore::tools
