#include "text/folded_text.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <string>

#include "bayesift/errors.hpp"
#include "text/vector_scan.hpp"

namespace bayesift {
namespace {

using Class = CharacterClass;

constexpr std::size_t kPadding = 2 * kScanBlock;
constexpr char kGivenSeparator = '\x1F';
constexpr CodePoint kCapitalDottedI = 0x130;
constexpr CodePoint kDotlessI = 0x131;
constexpr CodePoint kFinalSigma = 0x3C2;
constexpr CodePoint kSigma = 0x3C3;
constexpr std::string_view kDotAbove = "\u0307";

/// Normalising looks back over this many marks, the limit of Unicode's stream-safe text, so that
/// a run of marks takes linear time.
constexpr int kMostMarks = 30;

constexpr Role role_after(Role first) { return first == Role::head ? Role::tail : first; }

constexpr bool is_in_symbol(Role role) { return role == Role::head || role == Role::tail; }

/// The role of the first byte of a gap, word, symbol, apostrophe or mark.
constexpr Role first_role(Class type, bool after_symbol) {
  if (type != Class::mark) return static_cast<Role>(type);
  return after_symbol ? Role::tail : Role::word;
}

/// The roles of all the bytes of a simple character, by the arguments of first_role.
constexpr auto kSimpleRoles = [] {
  std::array<std::array<std::array<Role, U8_MAX_LENGTH>, 2>,
             static_cast<std::size_t>(Class::mark) + 1>
      roles{};
  for (std::size_t type = 0; type < roles.size(); ++type) {
    for (const bool after_symbol : {false, true}) {
      const Role first = first_role(static_cast<Class>(type), after_symbol);
      roles[type][after_symbol] = {first, role_after(first), role_after(first), role_after(first)};
    }
  }
  return roles;
}();

}  // namespace

FoldedText::FoldedText(const TextOptions& options)
    : tokens_(options.tokens),
      keep_html_(options.keep_html),
      turkish_(!options.locale.empty()),
      characters_(options.tokens),
      rules_(characters_.ascii_rules()) {
  if (!keep_html_) std::ranges::copy(std::array{'<', '&'}, rules_.stops);
  if (turkish_) rules_.stops[2] = 'I';
}

void FoldedText::assign(std::string_view text, Sources* sources) {
  text_ = text;
  at_ = size_ = 0;
  emoji_end_ = joiner_end_ = flag_half_end_ = kNowhere;
  sources_ = sources;
  if (sources_ != nullptr) sources_->resize(0);
  reserve(0);

  if (tokens_ == Tokens::given) take_given_tokens();
  MarkupReader markup(text);
  while (at_ < text.size()) {
    const std::size_t before = at_;
    if (rules_.is_plain(text[at_])) {
      take_plain_ascii();
    } else if (sources_ == nullptr) {
      take_simple_characters();
    }
    if (at_ == before) take_any_character(markup);
  }
  std::fill_n(roles_.data() + size_, kPadding, Role::gap);
  if (sources_ != nullptr) sources_->append(text.size(), 1);
}

void FoldedText::take_given_tokens() {
  at_ = size_ = text_.copy(bytes_.data(), text_.size());
  std::ranges::transform(text_, roles_.data(), [](char byte) {
    return byte == kGivenSeparator ? Role::gap : Role::word;
  });
  if (sources_ != nullptr) sources_->append(0, size_);
}

void FoldedText::take_plain_ascii() {
  const std::size_t count =
      fold_plain_ascii(text_.substr(at_), rules_, bytes_.data() + size_, roles_.data() + size_);
  if (sources_ != nullptr) sources_->append(at_, count);
  at_ += count;
  size_ += count;
}

// The main path beyond ASCII. It also takes a lone ASCII byte, such as the space between two words.
void FoldedText::take_simple_characters() {
  const std::string_view text = text_;
  const Characters characters = characters_;
  const AsciiRules rules = rules_;
  char* const bytes = bytes_.data();
  Role* const roles = roles_.data();
  std::size_t at = at_;
  std::size_t size = size_;
  std::uint8_t last_combining_class = 255;
  bool after_symbol = is_in_symbol(last_role());
  while (at < text.size()) {
    std::size_t next = at;
    const CodePoint code = next_character(text, next);
    if (code < 0x80) {
      if (code < 0 || !rules.is_plain(code)) break;
      if (next < text.size() && rules.is_plain(text[next])) break;
    }
    const Character character = characters[code];
    if (!character.simple) break;
    // Marks out of order need normalising. Class 0 may follow anything: wrapping makes it 256.
    if (static_cast<std::uint8_t>(character.combining_class - 1) + 1 < last_combining_class) break;
    const auto& new_roles = kSimpleRoles[static_cast<std::size_t>(character.type)][after_symbol];
    std::memcpy(bytes + size, character.bytes, sizeof character.bytes);
    std::memcpy(roles + size, new_roles.data(), sizeof new_roles);
    after_symbol =
        (character.type == Class::symbol) | ((character.type == Class::mark) & after_symbol);
    last_combining_class = character.combining_class;
    size += character.size;
    at = next;
  }
  at_ = at;
  size_ = size;
}

void FoldedText::take_any_character(MarkupReader& markup) {
  const std::size_t begin = at_;
  const Markup found = keep_html_ ? Markup{} : markup.read(at_);
  at_ += found.size;
  const CodePoint character = found.size != 0 ? found.character : next_character(text_, at_);
  if (character < 0 || character == ' ') {
    bytes_[size_] = ' ';
    roles_[size_++] = Role::gap;
  } else if (turkish_ && character == 'I') {
    const bool dotted = text_.substr(at_).starts_with(kDotAbove);
    if (dotted) at_ += kDotAbove.size();
    put(dotted ? 'i' : kDotlessI, begin);
  } else {
    put(turkish_ && character == kCapitalDottedI ? 'i' : character, begin);
  }
  if (sources_ != nullptr) note_source(begin);
}

// The bytes that have no source yet came from `text_[begin, at_)`.
void FoldedText::note_source(std::size_t begin) {
  const std::size_t count = size_ - sources_->size();
  const bool is_one_character =
      count != 0 && count == 1U + U8_COUNT_TRAIL_BYTES_UNSAFE(bytes_[sources_->size()]);
  if (is_one_character && count <= at_ - begin) {
    sources_->append(begin, count);
  } else {
    sources_->resize(size_, begin);
  }
}

// Folds and appends the character that `text_[begin, at_)` stands for.
void FoldedText::put(CodePoint character, std::size_t begin) {
  const Character entry = characters_[character];
  if (entry.size != 0) {
    if (!recompose(entry)) put_folded(entry);
  } else if (character == kCapitalSigma) {
    put(is_final_sigma(text_, begin, at_) ? kFinalSigma : kSigma, begin);
  } else {
    for_each_character(characters_.fold(character), [&](CodePoint part) { put(part, begin); });
  }
}

// If `next` merges or swaps with what was appended last, appends that again with it, normalised.
bool FoldedText::recompose(const Character& next) {
  if (size_ == 0 || (!next.composes && next.combining_class == 0)) return false;
  const std::string_view spelling(next.bytes, next.size);
  std::size_t start = size_;
  CodePoint before = previous_character(bytes(), start);
  if (next.combining_class == 0) {
    std::size_t at = 0;
    if (!have_composite(before, next_character(spelling, at))) return false;
  } else if (!next.composes && characters_[before].combining_class <= next.combining_class) {
    return false;
  }
  for (int marks = 0; start > 0 && characters_[before].combining_class != 0; ++marks) {
    if (marks == kMostMarks) return false;
    before = previous_character(bytes(), start);
  }

  const std::string joined = std::string(bytes().substr(start)).append(spelling);
  const std::string composed = compose(joined);
  if (composed == joined) return false;
  size_ = start;
  for_each_character(composed, [&](CodePoint part) { put_folded(characters_[part]); });
  if (sources_ != nullptr && sources_->size() > start) {
    const std::size_t source = (*sources_)[start];
    sources_->resize(start);
    sources_->resize(size_, source);
  }
  return true;
}

void FoldedText::put_folded(const Character& character) {
  if (character.type <= Class::mark) {
    append({character.bytes, character.size},
           first_role(character.type, is_in_symbol(last_role())));
  } else if (character.type != Class::invisible) {
    put_emoji_part(character);
  }
}

void FoldedText::put_emoji_part(const Character& character) {
  const std::string_view spelling(character.bytes, character.size);
  const bool after_emoji = emoji_end_ == size_;
  switch (character.type) {
    case Class::emoji_joiner:  // Kept only if a pictograph follows.
      if (after_emoji) joiner_end_ = size_;
      return;
    case Class::emoji_suffix:
      if (!after_emoji) return;
      append(spelling, Role::tail);
      break;
    case Class::skin_tone:
      append(spelling, after_emoji ? Role::tail : Role::head);
      break;
    case Class::flag_half: {
      const bool is_second = flag_half_end_ == size_;
      append(spelling, is_second ? Role::tail : Role::head);
      if (!is_second) flag_half_end_ = size_;
      break;
    }
    case Class::keycap:
      if (size_ == 0 ||
          std::string_view("0123456789#*").find(bytes_[size_ - 1]) == std::string_view::npos)
        return;
      roles_[size_ - 1] = Role::head;
      append("\uFE0F\u20E3", Role::tail);
      break;
    default: {
      const bool joined = joiner_end_ == size_;
      if (joined) append("\u200D", Role::tail);
      append(spelling, joined ? Role::tail : Role::head);
    }
  }
  emoji_end_ = size_;
}

void FoldedText::append(std::string_view spelling, Role first) {
  reserve(spelling.size());
  Role role = first;
  for (const char byte : spelling) {
    bytes_[size_] = byte;
    roles_[size_++] = role;
    role = role_after(first);
  }
}

// Keeps room for `extra` bytes and for the rest of the text, so that only what grows need check.
void FoldedText::reserve(std::size_t extra) {
  const std::size_t needed = size_ + extra + (text_.size() - at_) + kPadding;
  if (needed <= bytes_.size()) return;
  if (needed > std::numeric_limits<std::uint32_t>::max()) {
    throw DataError("a text is longer than 4 GB. Split it into several rows.");
  }
  bytes_.resize(needed);
  roles_.resize(needed);
}

}  // namespace bayesift
