#include "text/splitter.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "text/urls.hpp"
#include "text/vector_scan.hpp"

namespace bayesift {
namespace {

static_assert(std::endian::native == std::endian::little);

using Halves = std::array<std::uint64_t, 2>;

/// For each size of a short word, the bits of its bytes.
constexpr auto kWordBits = [] {
  std::array<Halves, kShortWordBytes + 1> bits{};
  for (std::size_t size = 0; size < bits.size(); ++size) {
    for (std::size_t byte = 0; byte < size; ++byte) bits[size][byte / 8] |= 0xFFULL << byte % 8 * 8;
  }
  return bits;
}();

[[gnu::noinline]] Key long_word_key(const char* word, std::size_t size) {
  return word_key({word, size});
}

/// word_key, for a word that 16 readable bytes start with.
Key padded_word_key(const char* word, std::size_t size) {
  if (size > kShortWordBytes) [[unlikely]]
    return long_word_key(word, size);
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  std::memcpy(&low, word, sizeof low);
  std::memcpy(&high, word + sizeof low, sizeof high);
  return short_word_key(low & kWordBits[size][0], high & kWordBits[size][1], size);
}

/// A long text's tokens are counted roughly, as room for one a byte would be eight times its size.
std::size_t most_tokens(std::span<const Role> roles) {
  constexpr std::size_t kLongText = 1 << 20;
  if (roles.size() < kLongText) return roles.size();
  std::uint32_t starts = 1;
  for (std::size_t at = 1; at < roles.size(); ++at) {
    const Role here = roles[at];
    const Role before = roles[at - 1];
    const bool goes_on = ((here == Role::tail) & (before != Role::gap)) |
                         ((here == Role::word) & (before == Role::word));
    starts += (roles[at] != Role::gap) & !goes_on;
  }
  return starts;
}

}  // namespace

Splitter::Splitter(const TextOptions& options)
    : strip_urls_(options.strip_urls && options.tokens != Tokens::given),
      drops_single_characters_(options.tokens == Tokens::sklearn),
      folded_(options) {
  std::vector<Key> keys;
  for (const std::string& entry : options.stop_words) {
    for (const Key key : split(entry)) keys.push_back(key);
  }
  stop_words_ = KeySet(keys);
}

std::span<const Key> Splitter::split(std::string_view text, bool with_origins) {
  folded_.assign(text, with_origins ? &sources_ : nullptr);
  const std::span<Role> roles = folded_.roles();
  if (strip_urls_) blank_urls(folded_.bytes(), roles);
  const std::size_t room = most_tokens(roles) + kScanBlock;
  std::size_t count =
      find_tokens(roles.data(), roles.size(), at_least(begins_, room), at_least(ends_, room));
  if (drops_single_characters_) count = drop_single_characters(count);
  make_keys(count);
  return {keys_.data(), stop_words_.empty() ? count : drop_stop_words(count)};
}

TextRange Splitter::origin(std::size_t token) const {
  // One character may fold to several tokens; each of them gets all of it.
  std::size_t next = ends_[token];
  const std::size_t last_source = sources_[next - 1];
  while (sources_[next] == last_source) ++next;
  return {sources_[begins_[token]], sources_[next]};
}

std::size_t Splitter::drop_single_characters(std::size_t count) {
  const char* const bytes = folded_.bytes().data();
  std::size_t kept = 0;
  for (std::size_t token = 0; token < count; ++token) {
    const std::uint32_t begin = begins_[token];
    const std::uint32_t end = ends_[token];
    begins_[kept] = begin;
    ends_[kept] = end;
    kept += end - begin > 1U + U8_COUNT_TRAIL_BYTES_UNSAFE(bytes[begin]) ? 1 : 0;
  }
  return kept;
}

void Splitter::make_keys(std::size_t count) {
  const char* const bytes = folded_.bytes().data();
  const std::uint32_t* const begins = begins_.data();
  const std::uint32_t* const ends = ends_.data();
  Key* const keys = at_least(keys_, count);
#pragma GCC unroll 4
  for (std::size_t token = 0; token < count; ++token) {
    keys[token] = padded_word_key(bytes + begins[token], ends[token] - begins[token]);
  }
}

std::size_t Splitter::drop_stop_words(std::size_t count) {
  std::size_t kept = 0;
  for (std::size_t token = 0; token < count; ++token) {
    const Key key = keys_[token];
    const bool stays = !stop_words_.contains(key);
    keys_[kept] = key;
    begins_[kept] = begins_[token];
    ends_[kept] = ends_[token];
    kept += stays ? 1 : 0;
  }
  return kept;
}

}  // namespace bayesift
