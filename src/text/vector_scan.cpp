#include "text/vector_scan.hpp"

#include <cstring>

#include "base/set_bits.hpp"
#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "text/vector_scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bayesift::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Signed, so that every instruction set can compare them and bytes beyond ASCII are negative.
using Bytes = hn::CappedTag<std::int8_t, kScanBlock>;
using Vector = hn::Vec<Bytes>;
using Mask = hn::Mask<Bytes>;
constexpr std::size_t kLanes = hn::MaxLanes(Bytes{});

template <class Byte>
HWY_INLINE Vector all(Byte byte) {
  return hn::Set(Bytes{}, static_cast<std::int8_t>(byte));
}

HWY_INLINE Vector load(const void* from) {
  return hn::LoadU(Bytes{}, static_cast<const std::int8_t*>(from));
}

HWY_INLINE void store(Vector bytes, void* to) {
  hn::StoreU(bytes, Bytes{}, static_cast<std::int8_t*>(to));
}

HWY_INLINE Mask within(Vector bytes, char first, char last) {
  return hn::And(hn::Gt(bytes, all(first - 1)), hn::Lt(bytes, all(last + 1)));
}

/// Folds one vector of bytes, and returns the place of the first that is not plain, or -1.
HWY_INLINE std::intptr_t fold_vector(Vector bytes, const AsciiRules& rules, char* folded,
                                     Role* roles) {
  const Vector lower = hn::Or(bytes, all(0x20));
  const Mask letter = within(lower, 'a', 'z');
  store(hn::IfThenElse(letter, lower, bytes), folded);

  Vector role = hn::IfThenElseZero(within(bytes, '!', '~'), all(rules.other));
  role = hn::IfThenElse(within(bytes, '0', '9'), all(rules.digit), role);
  role = hn::IfThenElse(hn::Eq(bytes, all('_')), all(rules.underscore), role);
  role = hn::IfThenElse(hn::Eq(bytes, all('\'')), all(rules.apostrophe), role);
  store(hn::IfThenElse(letter, all(Role::word), role), roles);

  Mask stop = hn::Lt(bytes, all(0));
  for (const std::uint8_t byte : rules.stops) stop = hn::Or(stop, hn::Eq(bytes, all(byte)));
  return hn::FindFirstTrue(Bytes{}, stop);
}

/// The `count` bytes at `from`, fewer than a vector, then anything. `spare` has room for a vector.
HWY_INLINE Vector load_last(const char* from, std::size_t count, [[maybe_unused]] char* spare) {
#if HWY_MEM_OPS_MIGHT_FAULT
  return load(std::memcpy(spare, from, count));
#else
  return hn::MaskedLoad(hn::FirstN(Bytes{}, count), Bytes{},
                        reinterpret_cast<const std::int8_t*>(from));
#endif
}

std::size_t fold_ascii(std::string_view text, const AsciiRules& shared_rules, char* folded,
                       Role* roles) {
  const AsciiRules rules = shared_rules;  // A copy, which the stores cannot alias.
  std::size_t at = 0;
  for (; at + kLanes <= text.size(); at += kLanes) {
    const auto stop = fold_vector(load(text.data() + at), rules, folded + at, roles + at);
    if (stop >= 0) return at + stop;
  }
  const std::size_t rest = text.size() - at;
  if (rest == 0) return at;
  const Vector last = load_last(text.data() + at, rest, folded + at);
  const auto stop = fold_vector(last, rules, folded + at, roles + at);
  return at + HWY_MIN(rest, static_cast<std::size_t>(stop));
}

/// One bit for each byte of a block that has the role.
HWY_INLINE std::uint64_t having(Role role, const Role* block) {
  std::uint64_t bits = 0;
  for (std::size_t at = 0; at < kScanBlock; at += kLanes) {
    std::uint64_t part = 0;
    hn::StoreMaskBits(Bytes{}, hn::Eq(load(block + at), all(role)),
                      reinterpret_cast<std::uint8_t*>(&part));
    bits |= part << at;
  }
  return bits;
}

/// Appends the place of each set bit. Writing eight at a time, past the end, needs no branch.
HWY_INLINE std::uint32_t* append_places(std::uint64_t bits, std::uint32_t base, std::uint32_t* to) {
  const hn::CappedTag<std::uint32_t, 8> places;
  auto offset = hn::Set(places, base);
  HWY_UNROLL(8)
  for (std::size_t step = 0; step < kScanBlock / 8; ++step, bits >>= 8) {
    const std::uint32_t* const set = kSetBits[bits & 0xFF].data();
    for (std::size_t at = 0; at < 8; at += hn::Lanes(places)) {
      hn::StoreU(hn::Add(offset, hn::Load(places, set + at)), places, to + at);
    }
    to += hwy::PopCount(bits & 0xFF);
    offset = hn::Add(offset, hn::Set(places, 8));
  }
  return to;
}

std::size_t find_bounds(const Role* roles, std::size_t size, std::uint32_t* begins,
                        std::uint32_t* ends) {
  const std::uint32_t* const first = begins;
  std::uint64_t after_word = 0;  // Whether the block before ended in a word; in any token.
  std::uint64_t after_token = 0;
  for (std::size_t base = 0; base <= size; base += kScanBlock) {
    const Role* block = roles + base;
    const std::uint64_t letters = having(Role::word, block);
    const std::uint64_t apostrophes = having(Role::apostrophe, block);
    const std::uint64_t gaps = having(Role::gap, block);
    const std::uint64_t before_word = block[kScanBlock] == Role::word;
    const std::uint64_t inner =
        apostrophes & (letters << 1 | after_word) & (letters >> 1 | before_word << 63);
    const std::uint64_t words = letters | inner;
    const std::uint64_t starts =
        (words & ~(words << 1 | after_word)) | having(Role::head, block) | (apostrophes & ~inner);
    begins = append_places(starts, base, begins);
    ends = append_places((~gaps << 1 | after_token) & (starts | gaps), base, ends);
    after_word = words >> 63;
    after_token = ~gaps >> 63;
  }
  return begins - first;
}

}  // namespace
}  // namespace bayesift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bayesift {

std::size_t fold_plain_ascii(std::string_view text, const AsciiRules& rules, char* folded,
                             Role* roles) {
  return BAYESIFT_DISPATCH(fold_ascii)(text, rules, folded, roles);
}

std::size_t find_tokens(const Role* roles, std::size_t size, std::uint32_t* begins,
                        std::uint32_t* ends) {
  return BAYESIFT_DISPATCH(find_bounds)(roles, size, begins, ends);
}

}  // namespace bayesift
#endif
