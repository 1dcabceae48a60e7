#include "text/text_options.hpp"

#include <array>

#include "base/declare_option.hpp"
#include "base/strings.hpp"
#include "bayesift/text.hpp"
#include "text/stemmer.hpp"

namespace bayesift {
namespace {

/// A text option that is kept in lower case, once `check` has accepted it.
template <class Check>
OptionSpec<TextOptions> language(std::string_view name, std::string TextOptions::*field,
                                 Check check, std::string_view help) {
  OptionSpec<TextOptions> spec = declare::text(name, field, help);
  spec.set = [=](TextOptions& to, std::string_view value) {
    const std::string lower = fold_case(value);
    if (!lower.empty()) check(lower);
    to.*field = lower;
  };
  return spec;
}

void check_stemmer(const std::string& name) { const Stemmer stemmer(name); }

}  // namespace

void check_locale(std::string_view locale) {
  constexpr std::array<std::string_view, 2> kLocales = {"tr", "az"};
  if (!locale.empty()) declare::parse_choice("locale", locale, kLocales);
}

std::span<const OptionSpec<TextOptions>> text_option_specs() {
  static const std::array specs = {
      declare::choice("tokens", &TextOptions::tokens,
                      {"unicode", "letters", "alphanumeric", "sklearn", "whitespace", "given"},
                      "How a text is cut into tokens"),
      declare::flag("keep-html", &TextOptions::keep_html,
                    "Read HTML tags and entities as plain text"),
      declare::flag("strip-urls", &TextOptions::strip_urls, "Leave out web addresses"),
      language("locale", &TextOptions::locale, check_locale,
               "Lower the case as Turkish (tr) or Azerbaijani (az) does"),
      declare::list("stop-words", &TextOptions::stop_words,
                    "Words to leave out: english, or a file of them"),
      declare::flag("lemmatize", &TextOptions::lemmatize,
                    "Reduce English nouns to their dictionary form"),
      declare::flag("lemmatize-verbs", &TextOptions::lemmatize_verbs,
                    "Reduce English verbs as well as nouns"),
      language("stem", &TextOptions::stem, check_stemmer,
               "Cut words to their stems in this language, such as english"),
  };
  return specs;
}

}  // namespace bayesift
