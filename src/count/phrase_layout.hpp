#pragma once

#include <bit>
#include <cstddef>

#include "bayesift/errors.hpp"

namespace bayesift {

/// How a phrase is packed into one integer, so that integer order is record order: from the high
/// end, the numbers of the words after its first, then some low bits that tell where it came from.
struct PhraseLayout {
  /// Throws DataError if that takes over 128 bits.
  PhraseLayout(unsigned longest_phrase, std::size_t words, std::size_t origins)
      : longest(longest_phrase),
        word_bits(std::bit_width(words)),
        origin_bits(std::bit_width(origins)) {
    if (shift(1) <= 128) return;
    throw DataError(
        "the texts have too many distinct words for phrases this long. Lower --ngrams.");
  }

  /// Where the last word of a phrase of `length` words starts.
  unsigned shift(unsigned length) const { return origin_bits + (longest - length) * word_bits; }
  bool fits_64_bits() const { return shift(1) <= 64; }

  unsigned longest;
  unsigned word_bits;
  unsigned origin_bits;
};

}  // namespace bayesift
