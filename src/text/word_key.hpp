#pragma once

#include <xxhash.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace bayesift {

/// The 64-bit key that stands for a word or a phrase. Keys are saved in models, so these functions
/// are part of the file format.
using Key = std::uint64_t;

inline constexpr std::size_t kShortWordBytes = 16;

/// The two halves of a 128-bit product, XORed.
inline std::uint64_t folded_product(std::uint64_t a, std::uint64_t b) {
  const __uint128_t product = static_cast<__uint128_t>(a) * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

/// The key of a word of up to 16 bytes, given as two little-endian halves padded with zeros.
inline Key short_word_key(std::uint64_t low, std::uint64_t high, std::size_t size) {
  return folded_product(low ^ 0x9E3779B97F4A7C15, (high ^ 0xC2B2AE3D27D4EB4F) + (size << 56));
}

inline Key word_key(std::string_view word) {
  if (word.size() > kShortWordBytes) return XXH3_64bits(word.data(), word.size());
  std::uint64_t halves[2] = {};
  std::ranges::copy(word, reinterpret_cast<char*>(halves));
  return short_word_key(halves[0], halves[1], word.size());
}

/// The key of the word or phrase `prefix` followed by `word`.
inline Key phrase_key(Key prefix, Key word) {
  return folded_product(prefix ^ 0xD6E8FEB86659FD93, word ^ 0xA0761D6478BD642F);
}

}  // namespace bayesift
