#include <fmt/core.h>

#include "text/escape.h"
#include "tune/charts.h"
#include "tune/report.h"

namespace hostcore::tools {
namespace {

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --faint: #8883; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 980px; margin: 2em auto; padding: 0 1em; }
h1 { font-size: 1.4em; overflow-wrap: anywhere; }
h2 { font-size: 1.1em; margin: 1.8em 0 .4em; }
p { margin: .4em 0; }
pre { background: var(--faint); padding: .7em; border-radius: 4px; white-space: pre-wrap; overflow-wrap: anywhere; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25em .7em; text-align: right; }
#heat-map td { min-width: 3.2em; border: 1px solid Canvas; }
#heat-map .axis { text-align: center; }
#heat-map .none { color: #888; text-align: center; background: var(--faint); }
#heat-map .best { font-weight: bold; outline: 3px solid #e69f00; outline-offset: -3px; }
#candidates tr { border-bottom: 1px solid var(--faint); }
#candidates :is(th, td):last-child { text-align: left; }
svg { width: 100%; font-size: 12px; }
svg text { fill: currentColor; }
svg .inside { fill: #fff; pointer-events: none; }
svg line { stroke: var(--faint); }
svg rect { fill: #777; }
svg .free { fill: var(--faint); }
svg .MTE2, svg .VECIN { fill: #0072b2; }
svg .V, svg .M, svg .VECCALC { fill: #008462; }
svg .MTE3, svg .FIX, svg .VECOUT { fill: #c75400; }
svg .MTE1 { fill: #b0578a; }
)";

std::string section(std::string_view heading, const std::string& body) {
  return body.empty() ? "" : fmt::format("<h2>{}</h2>\n{}\n", heading, body);
}

std::string block(std::string_view id, const std::string& text) {
  return fmt::format(R"(<pre id="{}">{}</pre>)", id, escape_html(text));
}

std::string draw_table(const Table& table) {
  std::string html = R"(<div class="wide"><table id="candidates">)";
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

}  // namespace

std::string to_html(const SearchResult& result) {
  std::string html = fmt::format(
      R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Tuning {0}</title><style>{1}</style></head><body>
<h1>Tuning {0}</h1>
<p>{2}. Outputs were compared {3}.</p><p>{4}</p>
)",
      escape_html(title_of(result)), kStyle, escape_html(tally_of(result)),
      escape_html(result.verification), escape_html(basis_of(result)));
  if (result.winner) {
    const Winner& winner = *result.winner;
    html += section("Best", block("options", options_text(winner.choice)) +
                                block("profile", to_string(winner.profile)));
    html += section("Heat map", draw_heat_map(result));
    html += section("Pipe timeline of the best", draw_timeline(winner.profile));
    html += section("UB layout of the best", draw_ub_layout(winner.profile));
    html += section("Tiling data", block("tiling-data", to_initializer(winner.plan)));
  }
  return html + section("All candidates", draw_table(table_of(result))) + "</body></html>\n";
}

}  // namespace hostcore::tools
