#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/memory.hpp"
#include "bayesift/text.hpp"
#include "text/splitter.hpp"
#include "text/stemmer.hpp"
#include "text/word_key.hpp"

namespace bayesift {

/// The steps that work on a word at a time: stop words, then lemmas, then stems. What becomes of
/// each distinct word is worked out once and remembered by its key.
class WordFilter {
 public:
  static bool is_needed(const TextOptions& options);

  /// Uses `splitter`, which has the same options, to spell the stop words as tokens.
  WordFilter(const TextOptions& options, Splitter& splitter);

  /// The keys of what is left of `keys`, the last tokens of `splitter`. Valid until the next call.
  std::span<const Key> apply(std::span<const Key> keys, const Splitter& splitter);

  /// Which token of the splitter a token of the last result came from.
  std::size_t source(std::size_t token) const { return kept_[token].source; }

  std::string_view word(std::size_t token, const Splitter& splitter) const;

 private:
  /// A place of the linear-probing table of words.
  struct Slot {
    Key word = 0;
    Key result = 0;
    std::uint32_t spelling = kEmpty;  ///< A place in `spellings_`, or one of the values below.
  };
  static constexpr std::uint32_t kEmpty = -1;
  static constexpr std::uint32_t kDropped = -2;
  static constexpr std::uint32_t kUnchanged = -3;

  struct Kept {
    std::uint32_t source;
    std::uint32_t spelling;
  };

  void forget_words();
  Slot& slot_of(Key word);
  void insert(const Slot& slot);
  Slot learn(Key key, std::string_view word);

  std::vector<Key> stop_words_;
  bool noun_lemmas_;
  bool verb_lemmas_;
  std::optional<Stemmer> stemmer_;

  Buffer<Slot> slots_;
  std::size_t words_ = 0;
  std::vector<std::string> spellings_;

  Buffer<Key> keys_;
  Buffer<Kept> kept_;
};

}  // namespace bayesift
