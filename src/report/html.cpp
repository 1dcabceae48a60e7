#include "report/html.hpp"

#include <algorithm>

#include "embedded/report_css.hpp"

namespace bayesift {

std::string_view report_style_sheet() { return embedded::report_css; }

namespace report {

std::string Html::escaped(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (const char byte : text) {
    const bool is_control = static_cast<unsigned char>(byte) < ' ' && byte != '\n';
    if (byte == '&') {
      result += "&amp;";
    } else if (byte == '<') {
      result += "&lt;";
    } else if (byte == '"') {
      result += "&#34;";
    } else {
      result += is_control ? ' ' : byte;
    }
  }
  return result;
}

Html name(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  const std::size_t end = character_start(text, kLongest);
  Html pieces;
  for_each_piece(text.substr(0, end), "_", [&, is_first = true](std::string_view piece) mutable {
    if (!std::exchange(is_first, false)) pieces.add("_<wbr>");
    pieces.add("{}", piece);
  });
  return html("<bdi>{}{}</bdi>", pieces, end < text.size() ? "…" : "");
}

std::string percent(double share) {
  if (share <= 0) return "0%";
  if (share >= 1) return "100%";
  if (share < 0.0005) return "<0.1%";
  if (share >= 0.9995) return ">99.9%";
  return fmt::format("{:.1f}%", 100 * share);
}

double share_of(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

Html bar(double fraction, std::string_view style) {
  return html(R"(<svg class="bar {}" aria-hidden=true><rect width={:.1f}% height=100% /></svg>)",
              style, fraction > 0 ? 100 * std::min(fraction, 1.0) : 0.0);
}

Html tile(const Html& term, const Html& figure, const Html& remark) {
  return html("<div><dt>{}<dd class=figure>{}<dd>{}</div>", term, figure, remark);
}

Html section(std::string_view id, const Html& heading, const Html& guide, const Html& body) {
  if (body.empty()) return {};
  return html("<section class={}><h2>{}</h2><p class=guide>{}</p>{}</section>\n", id, heading,
              guide, body);
}

Html scrolling(std::string_view description, std::size_t lines, const Html& table) {
  const bool is_tall = lines > 20;
  Html result = html(R"(<div class="scroll {}" tabindex=0 role=group aria-label="{}">{}</div>)",
                     is_tall ? "tall" : "", description, table);
  // Many systems show no scroll bar until it is used.
  if (is_tall) result.add("<p class=more>Scroll the table to see all {}.</p>", lines);
  return result;
}

std::string wrap(const Html& body, HtmlForm form, std::string_view title) {
  // The other classes keep a notebook from typesetting what stands between two dollar signs.
  const Html element =
      html(R"(<div class="bayesift tex2jax_ignore mathjax_ignore">{}</div>)", body);
  if (form == HtmlForm::bare) return element.str();
  const std::string style = fmt::format("<style>{}</style>", report_style_sheet());
  if (form == HtmlForm::fragment) return fmt::format("<div>{}{}</div>", style, element.str());
  return fmt::format(R"(<!doctype html>
<html lang=en class=bayesift-page>
<meta charset=utf-8>
<meta name=viewport content="width=device-width, initial-scale=1">
<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'">
{}
{}
<main>{}</main>
</html>
)",
                     html("<title>{}</title>", title).str(), style, element.str());
}

}  // namespace report
}  // namespace bayesift
