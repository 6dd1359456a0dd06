#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "text/escape.h"
#include "tune/charts.h"

// Places are shares of the picture's width, so a style sheet zooms it by making it wider, and the
// page needs no script.
namespace hostcore::tools {
namespace {

constexpr std::size_t kMostCores = 3;
constexpr std::size_t kMostSpansPerRow = 400;
constexpr int kRowHeight = 20;
constexpr int kZooms[] = {1, 4, 16, 64};

struct ChartRows {
  std::map<std::tuple<bool, std::uint32_t, std::size_t>, std::vector<const Span*>> spans;
  double end_us = 0;  // from which some shown core's instructions would be missing
};

ChartRows rows_of(const Profile& profile) {
  constexpr std::string_view kPipeOrder = "S MTE2 MTE1 M V FIX MTE3 ";
  // The first cores of each kind, so that a cube is seen beside its vector cores.
  std::array<std::set<std::uint32_t>, 2> cores;
  ChartRows rows;
  double cut = HUGE_VAL;
  for (const Span& span : profile.spans) {
    std::set<std::uint32_t>& kin = cores[span.on_cube_core ? 0 : 1];
    if (!kin.contains(span.core) && cores[0].size() + cores[1].size() == kMostCores) continue;
    kin.insert(span.core);
    auto& row = rows.spans[{!span.on_cube_core, span.core, kPipeOrder.find(span.pipe + " ")}];
    if (row.size() == kMostSpansPerRow) {
      cut = std::min(cut, span.start_us);
      continue;
    }
    row.push_back(&span);
    rows.end_us = std::max(rows.end_us, span.start_us + span.duration_us);
  }
  rows.end_us = std::min(rows.end_us, cut);
  return rows;
}

double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  return power * (least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

std::string draw_ticks(int zoom, double end_us, int bottom) {
  std::string svg = fmt::format(R"(<g class="ticks by{}">)", zoom);
  const double step = round_step(end_us / 10 / zoom);
  for (int tick = 0; tick * step < end_us; ++tick) {
    svg += fmt::format(R"(<line x1="{0:.4f}%" x2="{0:.4f}%" y2="{1}"/>)"
                       R"(<text x="{0:.4f}%" dx="3" y="{1}">{2:g} us</text>)",
                       100 * tick * step / end_us, bottom + 16, tick * step);
  }
  return svg + "</g>\n";
}

std::string draw_row(const std::vector<const Span*>& spans, int y, double end_us) {
  std::string svg;
  const auto bar = [&](std::string_view kind, double start, double end, const std::string& title) {
    if (start >= end_us || end <= start) return;
    svg += fmt::format(
        R"(<rect class="{}" x="{:.4f}%" y="{}" width="{:.4f}%" height="16"><title>{}</title></rect>)",
        kind, 100 * start / end_us, y + 2, 100 * (std::min(end, end_us) - start) / end_us,
        escape_html(title));
  };
  for (const Span* span : spans) {
    bar("wait", span->start_us - span->wait_us, span->start_us,
        fmt::format("{} waits {:.3f} us for {}", span->pipe, span->wait_us, span->waited_for));
    bar(span->pipe, span->start_us, span->start_us + span->duration_us,
        fmt::format("{}, {}: {:.3f} us", span->name, place_of(span->file, span->line),
                    span->duration_us));
  }
  return svg + "\n";
}

// The gaps of the rows, added up by what they wait for.
std::string draw_waits(const ChartRows& rows) {
  constexpr std::size_t kMostRows = 8;
  std::map<std::pair<std::string, std::string>, double> sums;
  std::map<std::string, int> cores;
  for (const auto& [key, spans] : rows.spans) {
    ++cores[spans.front()->pipe];
    for (const Span* span : spans) {
      if (span->wait_us > 0 && span->start_us < rows.end_us)
        sums[{span->pipe, span->waited_for}] += span->wait_us;
    }
  }
  std::vector<std::pair<double, std::pair<std::string, std::string>>> waits;
  for (const auto& [wait, us] : sums) waits.emplace_back(us / cores[wait.first], wait);
  std::ranges::sort(waits, std::greater());
  Table table{{"pipe", "idle us", "waiting for"}};
  for (const auto& [us, wait] : waits) {
    if (table.size() <= kMostRows)
      table.push_back({wait.first, fmt::format("{:.2f}", us), wait.second});
  }
  return draw_table("waits", table);
}

}  // namespace

std::string draw_timeline(const Profile& profile) {
  const ChartRows rows = rows_of(profile);
  if (rows.end_us <= 0) return {};
  const int bottom = static_cast<int>(rows.spans.size()) * kRowHeight;
  std::string controls;
  std::string labels;
  std::string svg;
  for (const int zoom : kZooms) {
    controls += fmt::format(
        R"(<input type="radio" name="zoom" id="by{0}"{1}><label for="by{0}">{0}&times;</label> )",
        zoom, zoom == 1 ? " checked" : "");
    svg += draw_ticks(zoom, rows.end_us, bottom);
  }
  int y = 0;
  for (const auto& [key, spans] : rows.spans) {
    const Span& first = *spans.front();
    labels += fmt::format("<div>{} {} <strong>{}</strong></div>",
                          first.on_cube_core ? "cube" : "vector", first.core, first.pipe);
    svg += draw_row(spans, y, rows.end_us);
    y += kRowHeight;
  }
  return fmt::format(
      "<p>Estimated: the first {:.3g} of {:.2f} microseconds, on the first cores. Point at a bar "
      "for its line, or at a grey gap for what it waits for.</p>\n<div>Zoom {}"
      R"(<div class="tracks"><div class="labels">{}</div><div class="wide">)"
      R"(<svg id="timeline" height="{}" role="img" aria-label="Pipe timeline">{}</svg>)"
      "</div></div></div>\n{}",
      rows.end_us, profile.npu_estimate_us.value_or(0), controls, labels, bottom + 22, svg,
      draw_waits(rows));
}

}  // namespace hostcore::tools
