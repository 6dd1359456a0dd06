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
.list tr { border-bottom: 1px solid var(--faint); }
.list :is(th, td):last-child { text-align: left; }
svg { width: 100%; font-size: 12px; }
svg text { fill: currentColor; }
svg .inside { fill: #fff; pointer-events: none; }
svg line { stroke: var(--faint); }
svg rect { fill: #777; }
svg .free { fill: var(--faint); }
svg .MTE2, svg .VECIN { fill: #0072b2; }
svg .V, svg .M, svg .VECCALC { fill: #008462; }
svg .MTE3, svg .FIX, svg .VECOUT { fill: #c75400; }
svg .MTE1, svg .A2, svg .B2 { fill: #b0578a; }
svg .A1, svg .B1 { fill: #0072b2; }
svg .CO1 { fill: #008462; }
svg .S { fill: #6a51a3; }
#lines td:last-child { font: 13px monospace; }
.tracks { display: flex; gap: .6em; margin: .5em 0; }
.tracks .wide { flex: 1; min-width: 0; }
.labels { font-size: 12px; line-height: 20px; white-space: nowrap; }
#timeline { display: block; }
#timeline rect { stroke: Canvas; stroke-width: .4; }
#timeline .wait { fill: #8882; }
#timeline rect:hover { stroke: CanvasText; stroke-width: 1; }
.ticks { display: none; }
#by1:checked ~ * .by1, #by4:checked ~ * .by4, #by16:checked ~ * .by16, #by64:checked ~ * .by64 { display: inline; }
#by4:checked ~ * #timeline { width: 400%; }
#by16:checked ~ * #timeline { width: 1600%; }
#by64:checked ~ * #timeline { width: 6400%; }
)";

std::string section(std::string_view heading, const std::string& body) {
  return body.empty() ? "" : fmt::format("<h2>{}</h2>\n{}\n", heading, body);
}

std::string block(std::string_view id, const std::string& text) {
  return fmt::format(R"(<pre id="{}">{}</pre>)", id, escape_html(text));
}

std::string page(const std::string& title, const std::string& body) {
  return fmt::format(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title><style>{1}</style></head><body>
<h1>{0}</h1>
{2}</body></html>
)",
                     escape_html(title), kStyle, body);
}

std::string explanation(const Profile& profile) {
  return section("Where the time goes", draw_time(profile)) +
         section("Pipe timeline", draw_timeline(profile)) +
         section("Local memory", draw_layouts(profile));
}

}  // namespace

std::string to_html(const SearchResult& result) {
  std::string html =
      fmt::format("<p>{}. Outputs were compared {}.</p><p>{}</p>\n", escape_html(tally_of(result)),
                  escape_html(result.verification), escape_html(basis_of(result)));
  if (result.winner) {
    const Winner& winner = *result.winner;
    html += section("Best", block("options", options_text(winner.choice)) +
                                block("profile", to_string(winner.profile)));
    html += explanation(winner.profile);
    html += section("Heat map", draw_heat_map(result));
    html += section("Tiling data", block("tiling-data", to_initializer(winner.plan)));
  }
  return page("Tuning " + title_of(result),
              html + section("All candidates", draw_table("candidates", table_of(result))));
}

std::string to_html(std::span<const SearchResult> results) {
  const SearchResult& first = results.front();
  std::string html = fmt::format("<p>{}</p>{}\n", escape_html(basis_of(first)),
                                 draw_table("shapes", table_of(results)));
  for (const SearchResult& result : results) {
    if (!result.winner) continue;
    html +=
        section(escape_html(inputs_of(result)),
                fmt::format("<pre>{}\n{}</pre>", escape_html(options_text(result.winner->choice)),
                            escape_html(to_string(result.winner->profile))));
  }
  return page(fmt::format("Tuning {} on {}", first.op, first.chip->name), html);
}

std::string to_html(const Profile& profile) {
  return page(fmt::format("Profile of {} on {}", profile.kernel, profile.chip),
              block("profile", to_string(profile)) + explanation(profile));
}

}  // namespace hostcore::tools
