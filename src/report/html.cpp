#include "report/html.hpp"

#include <xxhash.h>

#include <algorithm>

#include "embedded/report_css.hpp"

namespace bayesift {

std::string_view report_style_sheet() { return embedded::report_css; }

namespace report {
namespace {

/// `text` with a place to break a line after each underscore, and within each very long word.
Html breakable(std::string_view text) {
  constexpr std::size_t kLongestWord = 28;
  Html pieces;
  std::size_t begin = 0;
  for (std::size_t at = 1, word = 0; at < text.size(); ++at) {
    if (text[at - 1] == ' ') word = at;
    const bool is_long =
        at - word >= kLongestWord && is_visible_ascii(text[at]) && is_visible_ascii(text[at - 1]);
    if (text[at - 1] != '_' && !is_long) continue;
    pieces.add("{}<wbr>", text.substr(begin, at - begin));
    begin = word = at;
  }
  return pieces.add("{}", text.substr(begin));
}

}  // namespace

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
  constexpr std::size_t kLongest = 300;
  constexpr std::size_t kEnds = 100;
  if (text.size() <= kLongest) return html("<bdi>{}</bdi>", breakable(text));
  return html("<bdi>{}…{}</bdi> <i>#{:06x}</i>",
              breakable(text.substr(0, character_start(text, kEnds))),
              breakable(text.substr(character_start(text, text.size() - kEnds))),
              XXH3_64bits(text.data(), text.size()) >> 40);
}

Html value_name(std::string_view value) {
  return value.empty() ? html("<i>empty</i>") : name(value);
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

Html interval_bar(double fraction, double low, double high) {
  return html(R"(<svg class="bar estimated" aria-hidden=true><rect width={:.1f}% height=100% />)"
              R"(<line x1={:.1f}% x2={:.1f}% y1=50% y2=50% /></svg>)",
              100 * fraction, 100 * low, 100 * high);
}

Html remark(std::string_view style, std::string_view text) {
  if (text.empty()) return {};
  Html words;
  for_each_piece(text, " ", [&](std::string_view word) {
    // A browser would break an option after its dashes.
    const bool is_option = word.starts_with("--") && word.size() < 24;
    words.add("{}{}", words.empty() ? "" : " ",
              is_option ? html("<code>{}</code>", word) : html("{}", word));
  });
  return html("<p class={}>{}</p>", style, words);
}

Html tile(const Html& term, const Html& figure, const Html& detail) {
  return html("<div><dt>{}<dd class=figure>{}<dd>{}</div>", term, figure, detail);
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
