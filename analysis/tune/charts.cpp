#include "tune/charts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

#include "base/text.h"
#include "text/escape.h"

namespace hostcore::tools {
namespace {

// Numbers in order, and then words.
using AxisValue = std::pair<long long, std::string>;

AxisValue axis_value(const Candidate& candidate, const std::string& setting) {
  const auto found = candidate.find(setting);
  const std::string text = found != candidate.end() ? found->second : "-";
  return {std::strtoll(text.c_str(), nullptr, 10), text};
}

struct ChartAxis {
  std::string setting;
  std::set<AxisValue> values;
};

std::string heat_cell(const Evaluation* best, const SearchResult& result) {
  if (best == nullptr) return "<td></td>";
  const std::optional<double> time = time_of(*best, result.target);
  if (!time) {
    return fmt::format(R"(<td class="none" title="{}">&times;</td>)", escape_html(best->reason));
  }
  const double ratio = *time / time_of(result.ranked.front(), result.target).value_or(*time);
  // Dark is fast. The root spends most of the scale near the best, where the choice is made.
  const double slowness = std::sqrt(std::min(std::log2(ratio) / 3, 1.0));
  // The untuned candidate has no cell.
  const bool is_best = best == &result.ranked[result.ranked.front().candidate.empty() ? 1 : 0];
  std::string settings;
  for (const auto& [name, value] : best->candidate)
    settings += short_name(name) + " " + value + ", ";
  return fmt::format(
      R"(<td{} style="background:hsl(208 65% {:.0f}%);color:{}" title="{}{:.2f} times the best">{:.{}f}</td>)",
      is_best ? R"( class="best")" : "", 26 + 70 * slowness, slowness < 0.38 ? "#fff" : "#111",
      escape_html(settings), ratio, *time, *time < 100 ? 2 : 0);
}

struct BarPiece {
  std::string kind;  // its class in the style sheet
  double start;      // as shares of the whole
  double length;
  std::string label;
  std::string detail;
  std::string title;
};

std::string draw_bar(const std::string& id, const std::vector<BarPiece>& pieces) {
  constexpr double kWidth = 970;
  constexpr double kLetterWidth = 7;
  std::string svg = fmt::format(R"(<svg id="{0}" viewBox="0 0 970 44" role="img" aria-label="{0}">)"
                                R"(<rect class="free" width="970" height="44"/>)",
                                id);
  for (const BarPiece& piece : pieces) {
    const double x = piece.start * kWidth;
    const double width = std::max(piece.length * kWidth - 1, 0.6);
    svg += fmt::format(
        R"(<rect class="{}" x="{:.2f}" width="{:.2f}" height="44"><title>{}</title></rect>)",
        piece.kind, x, width, escape_html(piece.title));
    const auto letters = static_cast<double>(std::max(piece.label.size(), piece.detail.size()));
    if (width < kLetterWidth * letters + 6) continue;
    svg += fmt::format(R"(<text class="inside" x="{0:.1f}" y="18">{1}</text>)"
                       R"(<text class="inside" x="{0:.1f}" y="35">{2}</text>)",
                       x + 5, escape_html(piece.label), escape_html(piece.detail));
  }
  return svg + "</svg>\n";
}

std::string draw_layout(const Layout& layout) {
  std::vector<BarPiece> pieces;
  std::string legend;
  const Region* last = nullptr;
  for (const Region& region : layout.regions) {
    const std::string& name = region.name.empty() ? region.position : region.name;
    pieces.push_back(
        {region.position, static_cast<double>(region.address) / layout.bytes,
         static_cast<double>(region.bytes) / layout.bytes, name, fmt::format("{} B", region.bytes),
         fmt::format("{}, {}, {}: {} bytes at {}", name, region.position,
                     place_of(region.file, region.line), region.bytes, region.address)});
    if (last == nullptr || last->line != region.line)
      legend += (last == nullptr ? ": " : ", ") + name;
    last = &region;
  }
  const std::string id = lower_case(layout.memory + "-layout");
  return fmt::format("<p>{}, {} of {} bytes{}.</p>{}", layout.memory, layout.bytes_used,
                     layout.bytes, escape_html(legend), draw_bar(id, pieces));
}

}  // namespace

std::string draw_heat_map(const SearchResult& result) {
  std::vector<ChartAxis> axes;
  for (const std::string& setting : settings_of(result)) {
    ChartAxis& axis = axes.emplace_back(ChartAxis{setting});
    for (const Evaluation& each : result.ranked) {
      if (!each.candidate.empty()) axis.values.insert(axis_value(each.candidate, setting));
    }
  }
  if (axes.empty()) return {};
  std::ranges::stable_sort(axes, std::greater(),
                           [](const ChartAxis& axis) { return axis.values.size(); });
  const bool hides_axes = axes.size() > 2;
  axes.resize(2, {"", {axis_value({}, "")}});
  const ChartAxis& down = axes[0];
  const ChartAxis& across = axes[1];
  std::map<std::pair<AxisValue, AxisValue>, const Evaluation*> cells;
  for (const Evaluation& each : result.ranked) {
    cells.try_emplace(
        {axis_value(each.candidate, down.setting), axis_value(each.candidate, across.setting)},
        &each);
  }
  std::string html = fmt::format(
      R"(<p>{} microseconds{}. Darker is faster; &times; has no time.</p><div class="wide">)"
      R"(<table id="heat-map"><tr><th></th><th colspan="{}" class="axis">{}</th></tr><tr><th>{}</th>)",
      result.target == Target::Npu ? "Estimated NPU" : "Measured CPU",
      hides_axes ? ", with the best of the other settings" : "", across.values.size(),
      escape_html(short_name(across.setting)), escape_html(short_name(down.setting)));
  for (const AxisValue& column : across.values) {
    html += fmt::format("<th>{}</th>", escape_html(column.second));
  }
  for (const AxisValue& row : down.values) {
    html += fmt::format("</tr>\n<tr><th>{}</th>", escape_html(row.second));
    for (const AxisValue& column : across.values) html += heat_cell(cells[{row, column}], result);
  }
  return html + "</tr></table></div>";
}

std::string draw_time(const Profile& profile) {
  constexpr std::size_t kMostLines = 20;
  const double total = profile.npu_estimate_us.value_or(0);
  if (total <= 0) return {};
  std::vector<BarPiece> pieces;
  double start = 0;
  for (const TimePart& part : profile.parts) {
    pieces.push_back({part.cause, start, part.us / total, part.cause,
                      fmt::format("{:.0f}%", 100 * part.us / total),
                      fmt::format("{}: {:.2f} us", part.cause, part.us)});
    start += part.us / total;
  }
  Table table{{"line", "time us", "share", "busy us", "calls", "source"}};
  for (const LineTime& line : profile.lines) {
    if (table.size() > kMostLines || std::max(line.us, line.busy_us) < total / 100) continue;
    table.push_back({place_of(line.file, line.line), fmt::format("{:.2f}", line.us),
                     fmt::format("{:.0f}%", 100 * line.us / total),
                     fmt::format("{:.2f}", line.busy_us), std::to_string(line.calls), line.source});
  }
  return draw_bar("parts", pieces) +
         "<p>By line, on the slowest core. Time is what the launch's end waits for; busy includes "
         "work that overlaps other work.</p>" +
         draw_table("lines", table);
}

std::string draw_layouts(const Profile& profile) {
  std::string html;
  if (!profile.ub_layout.empty()) {
    html = draw_layout({"UB", profile.ub_bytes, profile.ub_bytes_used, profile.ub_layout});
  }
  for (const Layout& layout : profile.cube_layouts) html += draw_layout(layout);
  return html;
}

std::string draw_table(std::string_view id, const Table& table) {
  std::string html = fmt::format(R"(<div class="wide"><table id="{}" class="list">)", id);
  for (const auto& row : table) {
    html += "<tr>";
    for (const std::string& cell : row) {
      html +=
          fmt::format("<{0}>{1}</{0}>", &row == &table.front() ? "th" : "td", escape_html(cell));
    }
    html += "</tr>\n";
  }
  return html + "</table></div>";
}

std::string place_of(const std::string& file, std::uint32_t line) {
  return line == 0 ? "-" : fmt::format("{}:{}", file.substr(file.find_last_of('/') + 1), line);
}

}  // namespace hostcore::tools
