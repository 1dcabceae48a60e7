#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/memory.hpp"
#include "bayesift/text.hpp"
#include "text/splitter.hpp"
#include "text/stemmer.hpp"
#include "text/word_key.hpp"

namespace bayesift {

/// Replaces words by their lemmas, then by their stems. The form of each distinct word is worked
/// out once and remembered by its key.
class WordForms {
 public:
  static bool are_asked_for(const TextOptions& options);

  explicit WordForms(const TextOptions& options);

  /// The key of the form of each of `words`, the last tokens of `splitter`. It and `spelling` are
  /// valid until the next call.
  std::span<const Key> reduce(std::span<const Key> words, const Splitter& splitter);

  std::string_view spelling(std::size_t token, const Splitter& splitter) const;

 private:
  /// A place of a linear-probing table. An empty one has the word 0.
  struct Slot {
    Key word;
    Key form;
  };

  /// Bytes of `letters_`.
  struct Spelling {
    std::uint32_t begin;
    std::uint32_t size;
  };

  void forget_words();
  void grow();
  std::size_t place_of(Key word) const;
  Key look_up(Key key, std::string_view word);
  std::string_view form_of(std::string_view word);

  bool noun_lemmas_;
  bool verb_lemmas_;
  std::optional<Stemmer> stemmer_;
  std::string lemma_;

  Buffer<Slot> slots_;
  Buffer<Spelling> spellings_;  ///< Beside `slots_`; set where the form is not the word.
  std::string letters_;
  std::size_t known_ = 0;

  std::span<const Key> words_;
  Buffer<Key> forms_;
  Buffer<std::uint32_t> missed_;
};

}  // namespace bayesift
