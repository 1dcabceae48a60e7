#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/strings.hpp"
#include "bayesift/report.hpp"
#include "bayesift/wording.hpp"

namespace bayesift::report {

/// Markup under construction. A user's text can enter it only escaped.
class Html {
 public:
  /// Appends `markup` with each {} filled in: Html and numbers as they are, any string escaped.
  template <class... Values>
  Html& add(fmt::format_string<const Values&...> markup, const Values&... values) {
    return fill(markup, prepared(values)...);
  }

  const std::string& str() const { return markup_; }
  bool empty() const { return markup_.empty(); }

 private:
  static std::string escaped(std::string_view text);

  template <class Value>
  static decltype(auto) prepared(const Value& value) {
    if constexpr (std::is_same_v<Value, Html>) {
      return value.str();
    } else if constexpr (std::is_arithmetic_v<Value>) {
      return value;
    } else {
      return escaped(value);
    }
  }

  template <class... Values>
  Html& fill(fmt::string_view markup, const Values&... values) {
    // Not vformat_to, whose name Clang mangles otherwise than the GCC that built Debian's fmt.
    markup_ += fmt::vformat(markup, fmt::make_format_args(values...));
    return *this;
  }

  std::string markup_;
};

}  // namespace bayesift::report

/// Lets the compiler check markup that takes Html.
template <>
struct fmt::formatter<bayesift::report::Html> : fmt::formatter<fmt::string_view> {
  auto format(const bayesift::report::Html& html, format_context& context) const {
    return formatter<string_view>::format(html.str(), context);
  }
};

namespace bayesift::report {

template <class... Values>
Html html(fmt::format_string<const Values&...> markup, const Values&... values) {
  Html result;
  result.add(markup, values...);
  return result;
}

/// A label, phrase or value, set in its own direction. A very long one loses its middle, and gets a
/// hash that tells it from its like.
Html name(std::string_view text);
/// The same for a group's value, which may be empty.
Html value_name(std::string_view value);

/// "12.3%". Only 0 and 1 themselves are shown as 0% and 100%.
std::string percent(double share);
/// Returns 0 if `whole` is 0.
double share_of(std::uint64_t part, std::uint64_t whole);

/// A bar, as long as `fraction` of its place. Its length is not in a style attribute, which a
/// strict content security policy would refuse.
Html bar(double fraction, std::string_view style = {});

/// A bar with a line over it from `low` to `high`.
Html interval_bar(double fraction, double low, double high);

/// A paragraph that stands out, in the `style` "caution" or "note"; nothing if `text` is empty.
Html remark(std::string_view style, std::string_view text);

/// One large figure, for a <dl class=tiles>.
Html tile(const Html& term, const Html& figure, const Html& detail);

/// A card with a heading and a sentence on how to read it; nothing if `body` is empty.
Html section(std::string_view id, const Html& heading, const Html& guide, const Html& body);

/// A table that scrolls by itself, by keyboard too, if it is wide or has many `lines`.
Html scrolling(std::string_view description, std::size_t lines, const Html& table);

/// `body` in the given form. `title` is that of a page.
std::string wrap(const Html& body, HtmlForm form, std::string_view title);

}  // namespace bayesift::report
