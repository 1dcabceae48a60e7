#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "bayesift/errors.hpp"
#include "count/word_list.hpp"

// A record holds the counts of one word and then of each phrase that starts with it, in
// lexicographic order of word numbers, so that a phrase comes right after its prefix. Each count is
// a cell, and a feature's cells go by ascending class.

namespace bayesift {

inline constexpr unsigned kLongestPhrase = 5;

/// The cells of a table all have one size, so that reading one need not wait for the one before.
/// From its low bits up, a cell holds a count, a class, and a tag. The tag is 0 for the record's
/// word; for a phrase it holds the length and the last word.
struct CellFormat {
  /// The most bytes that a cell takes, with the integer and the real that may follow it.
  static constexpr std::size_t kLongestCell = 24;

  /// Throws DataError if there are too many classes.
  CellFormat(std::size_t words, std::size_t classes)
      : class_bits(std::bit_width(classes - (classes != 0))) {
    constexpr std::size_t kMostClasses = 4'000'000;
    constexpr unsigned kFewestCountBits = 3;
    if (classes > kMostClasses) {
      throw DataError("there are over 4 million different labels. Check --label-column.");
    }
    const unsigned head_bits = std::bit_width(words) + 2 + class_bits;
    bytes = (head_bits + kFewestCountBits + 7) / 8;
    count_bits = 8 * bytes - head_bits;
    escape = (1U << count_bits) - 1;
  }

  static std::uint64_t tag_of(unsigned length, WordNumber last_word) {
    return std::uint64_t{last_word} * 4 + (length - 2);
  }
  static unsigned length_of(std::uint64_t tag) { return tag % 4 + 2; }
  static std::uint64_t last_word_of(std::uint64_t tag) { return tag / 4; }

  unsigned class_bits;
  unsigned count_bits;
  unsigned bytes;
  /// This stands in for a count that is fractional or too large. The count then follows the cell.
  std::uint32_t escape;
};

}  // namespace bayesift
