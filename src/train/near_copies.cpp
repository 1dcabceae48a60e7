#include "train/near_copies.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>
#include <vector>

#include "base/parallel.hpp"
#include "base/radix_sort.hpp"
#include "base/shards.hpp"
#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/near_copies.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bayesift::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

Sketch sketch_of(std::span<const std::uint32_t> text) {
  static constexpr Sketch kMultipliers = {0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D, 0x27D4EB2F,
                                          0x165667B1, 0xD3A2646D, 0xFD7046C5, 0xB55A4F09};
  constexpr unsigned kBitsPerWord = 22;
  const hn::CappedTag<std::uint32_t, kMultipliers.size()> d;
  Sketch sketch{};
  for (std::size_t first = 0; first < sketch.size(); first += hn::Lanes(d)) {
    const auto multipliers = hn::LoadU(d, &kMultipliers[first]);
    auto least = hn::Set(d, UINT32_MAX);
    std::uint64_t triple = (std::uint64_t{text[0]} << kBitsPerWord) + text[1];
    for (const std::uint32_t word : text.subspan(2)) {
      triple = (triple << kBitsPerWord) + word;
      const auto hash = static_cast<std::uint32_t>((triple + 1) * 0x9E3779B97F4A7C15 >> 32);
      least = hn::Min(least, hn::Mul(hn::Set(d, hash), multipliers));
    }
    hn::StoreU(least, d, &sketch[first]);
  }
  return sketch;
}

}  // namespace bayesift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bayesift {
namespace {

using Text = std::span<const std::uint32_t>;
using Link = std::pair<std::uint32_t, std::uint32_t>;

constexpr std::size_t kTokensPerShard = 1 << 16;
/// Shorter texts resemble each other by chance.
constexpr std::size_t kFewestTokens = 4;
/// Near-copies share this much of the pairs of the shorter text, and of those of the longer.
constexpr double kShareOfShorter = 0.7;
constexpr double kShareOfLonger = 0.4;
/// Among this many texts most share one place of their sketches with another by chance, so a band
/// of two is asked for.
constexpr std::size_t kManyTexts = 100'000;
/// Texts are sorted by this many low bits of a band, which are the random ones of a least hash.
constexpr unsigned kKeyBits = 26;

bool agree_twice(const Sketch& a, const Sketch& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0, std::plus(), std::equal_to()) >= 2;
}

/// Looks the pairs of the shorter text up in a Bloom filter of the longer, which `bits` is room
/// for.
bool are_near_copies(Text shorter, Text longer, std::vector<std::uint64_t>& bits) {
  if (shorter.size() > longer.size()) std::swap(shorter, longer);
  const double needed =
      std::max(kShareOfShorter * (shorter.size() - 1), kShareOfLonger * (longer.size() - 1));
  if (static_cast<double>(shorter.size() - 1) < needed) return false;
  bits.assign(std::bit_ceil(longer.size()), 0);
  const auto bit_of = [shift = 64 - std::countr_zero(64 * bits.size())](Text text, std::size_t i) {
    return (std::uint64_t{text[i - 1]} << 32 | text[i]) * 0x9E3779B97F4A7C15 >> shift;
  };
  for (std::size_t i = 1; i < longer.size(); ++i) {
    bits[bit_of(longer, i) / 64] |= 1ULL << bit_of(longer, i) % 64;
  }
  std::size_t shared = 0;
  for (std::size_t i = 1; i < shorter.size(); ++i) {
    shared += bits[bit_of(shorter, i) / 64] >> bit_of(shorter, i) % 64 & 1;
  }
  return static_cast<double>(shared) >= needed;
}

/// The low bits of each number that comes more than once, and of a few others.
class Repeats {
 public:
  explicit Repeats(std::span<const std::uint32_t> numbers)
      : mask_(std::min<std::size_t>(16 * std::bit_ceil(numbers.size() + 4), 1ULL << kKeyBits) - 1),
        twice_(mask_ / 64 + 1) {
    std::vector<std::uint64_t> once(twice_.size());
    for (const std::uint32_t number : numbers) {
      const std::size_t at = (number & mask_) / 64;
      twice_[at] |= once[at] & 1ULL << number % 64;
      once[at] |= 1ULL << number % 64;
    }
  }

  bool has(std::uint32_t number) const {
    return (twice_[(number & mask_) / 64] >> number % 64 & 1) != 0;
  }

 private:
  std::size_t mask_;
  std::vector<std::uint64_t> twice_;
};

/// Sorts the texts by a `band` of their sketches and then by the next place, and compares
/// neighbours.
std::vector<Link> find_links(std::span<const Text> texts, std::span<const Sketch> sketches,
                             Shard band) {
  constexpr unsigned kSpareBits = 64 - kKeyBits;
  Buffer<std::uint32_t> keys(texts.size());
  for (std::size_t text = 0; text < texts.size(); ++text) {
    const auto places = std::span(sketches[text]).subspan(band.begin, band.size());
    keys[text] = std::accumulate(places.begin(), places.end(), 0U);
  }
  // Most texts share the band with no other, and need not be sorted.
  const Repeats repeats(keys);
  const unsigned index_bits = std::bit_width(texts.size());
  Buffer<std::uint64_t> unsorted;
  unsorted.reserve(texts.size());
  for (std::size_t text = 0; text < texts.size(); ++text) {
    if (!repeats.has(keys[text]) || texts[text].size() < kFewestTokens) continue;
    const std::uint64_t next = sketches[text][band.end % Sketch().size()];
    unsorted.push_back(std::uint64_t{keys[text]} << kSpareBits |
                       (next << index_bits | text) % (1ULL << kSpareBits));
  }
  Buffer<std::uint64_t> spare;
  const std::span order = sort_by_bits(std::span(unsorted), index_bits, 64, spare);
  std::vector<Link> links;
  for (std::size_t i = 1; i < order.size(); ++i) {
    if ((order[i - 1] ^ order[i]) >> kSpareBits != 0) continue;
    links.emplace_back(order[i - 1] % (1ULL << index_bits), order[i] % (1ULL << index_bits));
  }
  // The texts lie all over memory, so each step of the way to them is prefetched.
  constexpr std::size_t kAhead = 12;
  std::vector<std::uint64_t> bits;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < links.size(); ++i) {
    const auto [far_a, far_b] = links[std::min(i + 2 * kAhead, links.size() - 1)];
    const auto [near_a, near_b] = links[std::min(i + kAhead, links.size() - 1)];
    for (const std::uint32_t text : {far_a, far_b}) {
      __builtin_prefetch(&sketches[text]);
      __builtin_prefetch(&texts[text]);
    }
    for (const std::uint32_t text : {near_a, near_b}) __builtin_prefetch(texts[text].data());
    const auto [a, b] = links[i];
    if (agree_twice(sketches[a], sketches[b]) && are_near_copies(texts[a], texts[b], bits)) {
      links[kept++] = {a, b};
    }
  }
  return {links.begin(), links.begin() + static_cast<std::ptrdiff_t>(kept)};
}

}  // namespace

Sketch sketch_of(std::span<const std::uint32_t> text) { return BAYESIFT_DISPATCH(sketch_of)(text); }

Buffer<std::uint32_t> cluster_near_copies(std::span<const Text> texts, const Execution& execution) {
  Buffer<Sketch> sketches(texts.size());
  const std::vector<Shard> shards = cut_shards(
      texts.size(), kTokensPerShard, [&](std::size_t text) { return texts[text].size(); });
  parallel_for(execution, "finding copies", shards.size(), [&](std::size_t task, unsigned) {
    for (std::size_t text = shards[task].begin; text < shards[task].end; ++text) {
      sketches[text] = texts[text].size() >= kFewestTokens ? sketch_of(texts[text]) : Sketch{};
    }
  });
  const std::vector<Shard> bands = cut_shards(Sketch().size(), texts.size() < kManyTexts ? 1 : 2);
  std::vector<std::vector<Link>> links(bands.size());
  parallel_for(execution, "finding copies", bands.size(), [&](std::size_t band, unsigned) {
    links[band] = find_links(texts, sketches, bands[band]);
  });

  // This is a union-find in which the lower index is always the parent.
  Buffer<std::uint32_t> parents(texts.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](std::uint32_t text) {
    while (parents[text] != text) text = parents[text] = parents[parents[text]];
    return text;
  };
  for (const std::vector<Link>& some : links) {
    for (const auto& [a, b] : some) {
      const Link roots = std::minmax({root_of(a), root_of(b)});
      parents[roots.second] = roots.first;
    }
  }
  for (std::uint32_t& parent : parents) parent = parents[parent];
  return parents;
}

}  // namespace bayesift
#endif
