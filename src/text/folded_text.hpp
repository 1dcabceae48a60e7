#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/memory.hpp"
#include "bayesift/text.hpp"
#include "text/characters.hpp"
#include "text/html.hpp"
#include "text/roles.hpp"
#include "text/sources.hpp"

namespace bayesift {

/// A text without its HTML, normalised and case-folded, with the role of each byte. Its buffers are
/// reused from text to text, and padded as vector_scan.hpp asks.
class FoldedText {
 public:
  explicit FoldedText(const TextOptions& options);

  /// If `sources` is not null, it gets for the first byte of each folded character the offset in
  /// `text` of the character behind it, and last the size of `text`. Throws DataError if offsets
  /// would pass 32 bits.
  void assign(std::string_view text, Sources* sources);

  std::string_view bytes() const { return {bytes_.data(), size_}; }
  std::span<Role> roles() { return {roles_.data(), size_}; }

 private:
  static constexpr std::size_t kNowhere = -1;

  // Each of these appends what stands at `at_`, and moves past it.
  void take_given_tokens();
  void take_plain_ascii();
  void take_simple_characters();
  void take_any_character(MarkupReader& markup);

  void note_source(std::size_t begin);
  void put(CodePoint character, std::size_t begin);
  bool recompose(const Character& next);
  void put_folded(const Character& character);
  void put_emoji_part(const Character& character);
  void append(std::string_view spelling, Role first);
  void reserve(std::size_t extra);
  Role last_role() const { return size_ == 0 ? Role::gap : roles_[size_ - 1]; }

  Tokens tokens_;
  bool keep_html_;
  bool turkish_;
  Characters characters_;
  AsciiRules rules_;

  std::string_view text_;
  std::size_t at_ = 0;
  Sources* sources_ = nullptr;

  Buffer<char> bytes_;
  Buffer<Role> roles_;
  std::size_t size_ = 0;

  // Where the last emoji, the last joiner and the last unpaired half of a flag ended.
  std::size_t emoji_end_ = kNowhere;
  std::size_t joiner_end_ = kNowhere;
  std::size_t flag_half_end_ = kNowhere;
};

}  // namespace bayesift
