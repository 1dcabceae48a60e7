#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/memory.hpp"
#include "bayesift/text.hpp"
#include "text/folded_text.hpp"
#include "text/key_set.hpp"
#include "text/tokenizer.hpp"
#include "text/word_key.hpp"

namespace bayesift {

/// Cuts texts into tokens: every text step but lemmas and stems.
class Splitter {
 public:
  explicit Splitter(const TextOptions& options);

  /// The key of each token, valid until the next call. `with_origins` makes origin() work.
  std::span<const Key> split(std::string_view text, bool with_origins = false);

  std::string_view word(std::size_t token) const {
    return {folded_.bytes().data() + begins_[token], ends_[token] - begins_[token]};
  }

  TextRange origin(std::size_t token) const;

 private:
  std::size_t drop_single_characters(std::size_t count);
  void make_keys(std::size_t count);
  std::size_t drop_stop_words(std::size_t count);

  bool strip_urls_;
  bool drops_single_characters_;
  KeySet stop_words_;
  FoldedText folded_;
  Sources sources_;
  Buffer<std::uint32_t> begins_;
  Buffer<std::uint32_t> ends_;
  Buffer<Key> keys_;
};

}  // namespace bayesift
