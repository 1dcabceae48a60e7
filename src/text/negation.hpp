#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "text/word_key.hpp"

namespace bayesift {

/// A negated word is scored as the pair of this and the word. Its space keeps it from being a
/// token.
inline constexpr std::string_view kNegationMark = "not …";

inline Key negated_key(Key word) { return phrase_key(word_key(kNegationMark), word); }

/// A token that is negated, and the token before it that negates it, by their positions.
struct Negated {
  std::uint32_t position;
  std::uint32_t negator;
};

/// Lists in `found` the few tokens after each negator, such as "not", up to the end of its clause.
/// Models are fitted to this rule and its lists of words, so they are part of the file format.
void find_negated(std::span<const Key> tokens, std::vector<Negated>& found);

}  // namespace bayesift
