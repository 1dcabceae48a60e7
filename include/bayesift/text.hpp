#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/option_spec.hpp"

namespace bayesift {

enum class Tokens {
  unicode,
  letters,
  alphanumeric,
  sklearn,
  whitespace,
  given,  ///< Ready-made tokens, each ended or separated by U+001F, taken as they are.
};

/// How a text becomes tokens. docs/text.md defines each step.
struct TextOptions {
  Tokens tokens = Tokens::unicode;
  bool keep_html = false;
  bool strip_urls = false;
  std::string locale = {};
  std::vector<std::string> stop_words = {};
  bool lemmatize = false;
  bool lemmatize_verbs = false;
  std::string stem = {};

  bool operator==(const TextOptions&) const = default;
};

std::span<const OptionSpec<TextOptions>> text_option_specs();

/// The built-in list for "english", else the words of the file at that path.
std::vector<std::string> read_stop_words(const std::string& name_or_path);

/// The tokens of a UTF-8 `text`, as a model with these options sees them.
std::vector<std::string> tokenize(std::string_view text, const TextOptions& options = {});

/// Gets some tokens of a text, which last until it returns, and whether they are its last.
using VisitTokens = std::function<void(std::span<const std::string_view> tokens, bool are_last)>;

/// The same for many texts, faster. The tokens of a long text come in several calls.
void tokenize(std::span<const std::string_view> texts, const TextOptions& options,
              const VisitTokens& visit);

}  // namespace bayesift
