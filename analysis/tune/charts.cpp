#include "tune/charts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>
#include <tuple>

#include "text/escape.h"
#include "tune/report.h"

namespace hostcore::tools {
namespace {

// Numbers in order, and then words.
using AxisValue = std::pair<long long, std::string>;

AxisValue axis_value(const Candidate& candidate, const std::string& setting) {
  const auto found = candidate.find(setting);
  const std::string text = found != candidate.end() ? found->second : "-";
  return {std::strtoll(text.c_str(), nullptr, 10), text};
}

struct Axis {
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

std::string place_of(const std::string& file, std::uint32_t line) {
  return escape_html(fmt::format("{}:{}", file.substr(file.find_last_of('/') + 1), line));
}

double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  return power * (least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

}  // namespace

std::string draw_heat_map(const SearchResult& result) {
  std::vector<Axis> axes;
  for (const std::string& setting : settings_of(result)) {
    Axis& axis = axes.emplace_back(Axis{setting});
    for (const Evaluation& each : result.ranked) {
      if (!each.candidate.empty()) axis.values.insert(axis_value(each.candidate, setting));
    }
  }
  if (axes.empty()) return {};
  std::ranges::stable_sort(axes, std::greater(),
                           [](const Axis& axis) { return axis.values.size(); });
  const bool hides_axes = axes.size() > 2;
  axes.resize(2, {"", {axis_value({}, "")}});
  const Axis& down = axes[0];
  const Axis& across = axes[1];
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

std::string draw_timeline(const Profile& profile) {
  constexpr std::size_t kMostCores = 3;
  constexpr std::size_t kMostSpansPerRow = 64;
  constexpr double kLeft = 150;
  constexpr double kWidth = 790;
  constexpr int kRowHeight = 20;
  constexpr std::string_view kPipeOrder = "S MTE2 MTE1 M V FIX MTE3 ";

  // Up to the moment from which some shown core's instructions would be missing.
  std::set<std::pair<bool, std::uint32_t>> cores;
  std::map<std::tuple<bool, std::uint32_t, std::size_t>, std::vector<const Span*>> rows;
  double end = 0;
  double cut = HUGE_VAL;
  for (const Span& span : profile.spans) {
    const std::pair core(!span.on_cube_core, span.core);
    if (!cores.contains(core) && cores.size() == kMostCores) continue;
    cores.insert(core);
    auto& row = rows[{core.first, core.second, kPipeOrder.find(span.pipe + " ")}];
    if (row.size() == kMostSpansPerRow) {
      cut = std::min(cut, span.start_us);
      continue;
    }
    row.push_back(&span);
    end = std::max(end, span.start_us + span.duration_us);
  }
  end = std::min(end, cut);
  if (end <= 0) return {};

  const auto x_of = [&](double us) { return kLeft + kWidth * std::min(us / end, 1.0); };
  const int bottom = static_cast<int>(rows.size()) * kRowHeight;
  std::string svg = fmt::format(
      R"(<p>Estimated: the first {:.3g} of {:.2f} microseconds, on the first cores.</p>)"
      R"(<svg id="timeline" viewBox="0 0 970 {}" role="img" aria-label="Pipe timeline">)",
      end, profile.npu_estimate_us.value_or(0), bottom + 24);
  const double step = round_step(end / 12);
  for (int tick = 0; tick * step <= end; ++tick) {
    svg += fmt::format(R"(<line x1="{0:.1f}" x2="{0:.1f}" y1="0" y2="{1}"/>)"
                       R"(<text x="{0:.1f}" y="{2}" text-anchor="middle">{3:g} us</text>)",
                       x_of(tick * step), bottom + 4, bottom + 18, tick * step);
  }
  int y = 0;
  for (const auto& [key, spans] : rows) {
    const Span& first = *spans.front();
    svg +=
        fmt::format("\n<text x=\"0\" y=\"{}\">{} {}</text><text x=\"90\" y=\"{}\">{}</text>",
                    y + 14, first.on_cube_core ? "cube" : "vector", first.core, y + 14, first.pipe);
    for (const Span* span : spans) {
      if (span->start_us >= end) continue;
      const double x = x_of(span->start_us);
      svg += fmt::format(
          R"(<rect class="{}" x="{:.2f}" y="{}" width="{:.2f}" height="16">)"
          "<title>{}, {}: {:.3f} us</title></rect>",
          span->pipe, x, y + 2, std::max(x_of(span->start_us + span->duration_us) - x - 0.8, 0.6),
          escape_html(span->name), place_of(span->file, span->line), span->duration_us);
    }
    y += kRowHeight;
  }
  return svg + "</svg>";
}

std::string draw_ub_layout(const Profile& profile) {
  if (profile.ub_layout.empty()) return {};
  constexpr double kWidth = 970;
  const double scale = kWidth / profile.ub_bytes;
  std::string svg =
      fmt::format(R"(<p>{} of {} bytes.</p><svg id="ub-layout" viewBox="0 0 970 44" role="img" )"
                  R"(aria-label="UB layout"><rect class="free" width="970" height="44"/>)",
                  profile.ub_bytes_used, profile.ub_bytes);
  for (const UbRegion& region : profile.ub_layout) {
    const double x = region.address * scale;
    const double width = std::max(region.bytes * scale - 1, 0.6);
    svg += fmt::format(R"(<rect class="{0}" x="{1:.2f}" width="{2:.2f}" height="44">)"
                       "<title>{0}, {3}: {4} bytes at {5}</title></rect>",
                       region.position, x, width, place_of(region.file, region.line), region.bytes,
                       region.address);
    if (width < 64) continue;
    svg += fmt::format(R"(<text class="inside" x="{0:.1f}" y="18">{1}</text>)"
                       R"(<text class="inside" x="{0:.1f}" y="35">{2} B</text>)",
                       x + 5, region.position, region.bytes);
  }
  return svg + "</svg>";
}

}  // namespace hostcore::tools
