#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/bytes.hpp"
#include "text/word_key.hpp"

namespace bayesift {

/// A word's place in its list, counted from 1. 0 stands for no word.
using WordNumber = std::uint32_t;

/// Distinct words in ascending order of their keys. That order depends on the words alone, and
/// uniting two lists keeps it.
class WordList {
 public:
  /// Room for this many words, and this many bytes of all their spellings.
  explicit WordList(std::size_t words = 0, std::size_t bytes = 0) : text_(bytes) {
    keys_.reserve(words);
    starts_.reserve(words + 1);
    starts_.push_back(0);
  }

  /// kSlackBytes must follow `spelling`, as they follow those of a list.
  void add(Key key, std::string_view spelling) {
    keys_.push_back(key);
    text_.raw_with_slack(spelling);
    starts_.push_back(text_.size());
  }

  std::size_t size() const { return keys_.size(); }
  std::span<const Key> keys() const { return keys_; }
  std::string_view spelling(std::size_t word) const {
    return {text_.view().data() + starts_[word], starts_[word + 1] - starts_[word]};
  }
  std::size_t spelling_bytes() const { return text_.size(); }

  /// The words of a feature, joined by spaces.
  std::string spell(std::span<const WordNumber> feature) const;

 private:
  Buffer<Key> keys_;
  ByteWriter text_;
  Buffer<std::size_t> starts_;
};

/// The words that are in any of `lists`.
WordList unite(std::span<const WordList* const> lists);

/// The words of `all` at these ascending `places`.
WordList words_at(const WordList& all, std::span<const std::uint32_t> places);

/// Where each word of `part` stands in `whole`, which has them all.
Buffer<std::uint32_t> places_in(const WordList& whole, const WordList& part);

}  // namespace bayesift
