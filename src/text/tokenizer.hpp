#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "bayesift/text.hpp"
#include "text/word_key.hpp"

namespace bayesift {

/// Bytes of a text, the end excluded.
struct TextRange {
  std::size_t begin;
  std::size_t end;
};

/// Turns texts into tokens, with every text step applied. One for each thread: it reuses its
/// buffers, and what it returns is valid until the next scan.
class Tokenizer {
 public:
  /// Throws UsageError if the options are not valid.
  explicit Tokenizer(const TextOptions& options);
  Tokenizer(Tokenizer&&) noexcept;
  ~Tokenizer();

  /// The word_key of each token of `text`. Bytes that are not UTF-8 separate tokens.
  std::span<const Key> scan(std::string_view text, bool with_origins = false);

  /// The spelling of a token of the last scan; never empty.
  std::string_view word(std::size_t token) const;
  /// The bytes of the text that it came from, if the scan was `with_origins`.
  TextRange origin(std::size_t token) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace bayesift
