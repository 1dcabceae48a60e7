#include "text/tokenizer.hpp"

#include <algorithm>
#include <optional>

#include "text/splitter.hpp"
#include "text/text_options.hpp"
#include "text/word_forms.hpp"

namespace bayesift {

class Tokenizer::State {
 public:
  explicit State(const TextOptions& options) : splitter_(options) {
    check_locale(options.locale);
    if (WordForms::are_asked_for(options)) forms_.emplace(options);
  }

  std::span<const Key> scan(std::string_view text, bool with_origins) {
    const std::span<const Key> keys = splitter_.split(text, with_origins);
    return forms_ ? forms_->reduce(keys, splitter_) : keys;
  }

  std::string_view word(std::size_t token) const {
    return forms_ ? forms_->spelling(token, splitter_) : splitter_.word(token);
  }

  TextRange origin(std::size_t token) const { return splitter_.origin(token); }

 private:
  Splitter splitter_;
  std::optional<WordForms> forms_;
};

Tokenizer::Tokenizer(const TextOptions& options) : state_(std::make_unique<State>(options)) {}
Tokenizer::Tokenizer(Tokenizer&&) noexcept = default;
Tokenizer::~Tokenizer() = default;

std::span<const Key> Tokenizer::scan(std::string_view text, bool with_origins) {
  return state_->scan(text, with_origins);
}

std::string_view Tokenizer::word(std::size_t token) const { return state_->word(token); }

TextRange Tokenizer::origin(std::size_t token) const { return state_->origin(token); }

void tokenize(std::span<const std::string_view> texts, const TextOptions& options,
              const VisitTokens& visit) {
  constexpr std::size_t kMostAtOnce = 1 << 16;
  Tokenizer tokenizer(options);
  std::vector<std::string_view> words;
  for (const std::string_view text : texts) {
    const std::size_t count = tokenizer.scan(text).size();
    std::size_t token = 0;
    do {
      words.resize(std::min(count - token, kMostAtOnce));
      for (std::string_view& word : words) word = tokenizer.word(token++);
      visit(words, token == count);
    } while (token < count);
  }
}

std::vector<std::string> tokenize(std::string_view text, const TextOptions& options) {
  std::vector<std::string> tokens;
  tokenize({&text, 1}, options,
           [&](auto words, bool) { tokens.insert(tokens.end(), words.begin(), words.end()); });
  return tokens;
}

}  // namespace bayesift
