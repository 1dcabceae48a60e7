#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "base/radix_sort.hpp"
#include "instruction_sets.hpp"
#include "model/feature_finder.hpp"
#include "model/softmax.hpp"
#include "model/weight_packer.hpp"

namespace bayesift {
namespace {

TEST(Sorting, AgreesWithTheStandardSort) {
  std::mt19937_64 random(1);
  for (const std::size_t size : {0, 1, 7, 8, 33, 191, 192, 5000}) {
    for (const unsigned bits : {2, 13, 64}) {
      std::vector<std::uint64_t> values(size);
      for (std::uint64_t& value : values) value = random() >> (64 - bits);
      std::vector<std::uint64_t> sorted = values;
      std::ranges::sort(sorted);
      on_each_instruction_set([&] {
        std::vector<std::uint64_t> copy = values;
        Buffer<std::uint64_t> spare;
        EXPECT_TRUE(std::ranges::equal(sort_by_bits(std::span(copy), 0, bits, spare), sorted));
      });
    }
  }
}

TEST(Sorting, ByBitsOrdersWideIntegersByTheirHighPart) {
  std::mt19937_64 random(1);
  std::vector<__uint128_t> values(1000);
  for (__uint128_t& value : values) value = __uint128_t{random() % 999} << 90 | random() % 99999;
  const std::multiset before(values.begin(), values.end());
  Buffer<__uint128_t> spare;
  const auto sorted = sort_by_bits(std::span(values), 10, 100, spare);
  EXPECT_TRUE(std::ranges::is_sorted(sorted, {}, [](__uint128_t value) { return value >> 10; }));
  EXPECT_TRUE(std::multiset(sorted.begin(), sorted.end()) == before);
}

struct PlainMatches {
  PlainMatches(const std::map<Key, std::uint32_t>& map, std::span<const Key> asked, bool distinct) {
    std::set<Key> seen;
    for (std::uint32_t at = 0; at < asked.size(); ++at) {
      const bool is_first = seen.insert(asked[at]).second;
      if (!map.contains(asked[at])) {
        missing.push_back(at);
        if (is_first) first_missing.push_back(at);
      } else if (is_first || !distinct) {
        values.push_back(map.at(asked[at]));
        positions.push_back(at);
      }
    }
  }

  std::vector<std::uint32_t> values;
  std::vector<std::uint32_t> positions;
  std::vector<std::uint32_t> missing;
  std::vector<std::uint32_t> first_missing;
};

TEST(FeatureIndex, FindsWhatAMapFinds) {
  std::mt19937_64 random(1);
  Matcher matcher;
  for (const std::size_t size : {0, 1, 6, 40, 700}) {
    // With the high bits set, all keys are at home in the last bucket, and must wrap around.
    for (const Key crowding : {Key{0}, ~Key{0} << 40}) {
      std::vector<Key> keys(2 * size + 1);
      for (Key& key : keys) key = random() | crowding;
      std::vector<IndexEntry> entries(size);
      std::map<Key, std::uint32_t> map;
      for (std::size_t i = 0; i < size; ++i) {
        entries[i] = {keys[i], map[keys[i]] = static_cast<std::uint32_t>(random())};
      }
      IndexBuilder builder(size);
      builder.insert(entries);
      std::vector<Key> asked(3 * size + 2);
      for (Key& key : asked) key = keys[random() % keys.size()];
      on_each_instruction_set([&] {
        for (const bool distinct : {false, true}) {
          const Matches got = matcher.match(builder.index(), asked, distinct);
          const PlainMatches plain(map, asked, distinct);
          EXPECT_TRUE(std::ranges::equal(got.values, plain.values));
          EXPECT_TRUE(std::ranges::equal(got.positions, plain.positions));
          EXPECT_TRUE(std::ranges::equal(got.missing, plain.missing));
        }
      });
    }
  }
}

TEST(FeatureFinder, FindsThePhrasesOfALongTextAsAMapDoes) {
  std::mt19937_64 random(1);
  std::vector<Key> vocabulary(30);
  for (Key& word : vocabulary) word = random();
  // Lengths about the ends of the windows that a text is searched in.
  for (const std::size_t size : {2, 2047, 2048, 2049, 2050, 7000}) {
    std::vector<std::vector<Key>> phrases = {std::vector<Key>(size), {}, {}};
    for (Key& word : phrases[0]) word = vocabulary[random() % vocabulary.size()];
    std::vector<std::map<Key, std::uint32_t>> maps(phrases.size());
    std::vector<IndexBuilder> builders;
    std::vector<FeatureIndex> indexes;
    for (std::size_t family = 0; family < phrases.size(); ++family) {
      for (std::size_t i = 0; family != 0 && i + family < size; ++i) {
        phrases[family].push_back(phrase_key(phrases[family - 1][i], phrases[0][i + family]));
      }
      std::vector<IndexEntry> entries;
      for (std::uint32_t i = 0; i < phrases[family].size(); ++i) {
        const Key key = phrases[family][i];
        const bool has_parts =
            family == 0 || (maps[family - 1].contains(phrases[family - 1][i]) &&
                            maps[family - 1].contains(phrases[family - 1][i + 1]));
        if (has_parts && key % 4 != 0 && maps[family].emplace(key, i).second) {
          entries.push_back({key, i});
        }
      }
      builders.emplace_back(entries.size()).insert(entries);
      indexes.push_back(builders.back().index());
    }
    for (const bool presence : {false, true}) {
      FeatureFinder finder({.kind = Kind::multinomial, .ngrams = 3, .presence = presence},
                           Contents::counts, indexes);
      finder.find(vocabulary);
      const std::span<const Matches> matches = finder.find(phrases[0]);
      for (std::size_t family = 0; family < phrases.size(); ++family) {
        const PlainMatches plain(maps[family], phrases[family], presence);
        EXPECT_TRUE(std::ranges::equal(matches[family].values, plain.values));
        EXPECT_TRUE(std::ranges::equal(matches[family].positions, plain.positions));
        if (family != 0) continue;
        EXPECT_EQ(finder.unknown_words(), plain.missing.size());
        EXPECT_TRUE(
            std::ranges::equal(matches[0].missing, presence ? plain.first_missing : plain.missing));
      }
    }
  }
}

TEST(ScoringKernel, AddsWhatAPlainLoopAdds) {
  constexpr std::size_t kFeatures = 45;
  std::mt19937 random(1);
  const auto quarters = [&] { return static_cast<float>(random() % 33) / 4 - 4; };
  for (const std::size_t classes : {2, 3, 8, 37}) {
    Bases bases = zero_bases(classes);
    for (std::vector<double>& of_factor : bases) std::ranges::generate(of_factor, quarters);
    SparseVectors vectors;
    Buffer<Factors> factors;
    std::vector<double> plain(classes);
    // From vectors without a cell to vectors with all.
    for (std::size_t feature = 0; feature < kFeatures; ++feature) {
      const auto [rarity, skew] = factors.emplace_back(Factors{quarters(), quarters()});
      for (std::uint32_t c = 0; c < classes; ++c) {
        plain[c] += bases[kPlain][c] + rarity * bases[kRarity][c] + skew * bases[kSkew][c];
        if (random() % kFeatures < feature)
          plain[c] += vectors.cells.emplace_back(Cell{c, quarters()}).value;
      }
      vectors.end_vector(0);
    }
    UnpackedWeights weights(vectors, classes);
    weights.cells = vectors.cells;
    weights.factors = factors;
    weights.bases = bases;
    const PackedWeights packed = pack_weights(weights, {});
    on_each_instruction_set([&] {
      std::vector<double> sums(sums_width(classes));
      packed.family.add(packed.values, sums.data());
      for (std::size_t c = 1; c < classes; ++c) EXPECT_EQ(sums[c] - sums[0], plain[c] - plain[0]);
    });
  }
}

TEST(Softmax, AgreesWithAPlainLoop) {
  std::mt19937 random(1);
  for (const std::size_t classes : {1, 2, 7, 8, 9, 16, 77}) {
    for (int trial = 0; trial < 20; ++trial) {
      // Ties, scores too low to count, and a class that is ruled out.
      std::vector<double> scores(classes);
      for (double& score : scores) score = -500 - std::pow(random() % 9, 2);
      if (classes > 1) scores[random() % classes] = -HUGE_VAL;
      const auto winner = std::ranges::max_element(scores);
      double sum = 0;
      for (const double score : scores) sum += std::exp(score - *winner);
      on_each_instruction_set([&] {
        const Softmax softmax = softmax_of(scores);
        EXPECT_EQ(softmax.winner, winner - scores.begin());
        EXPECT_EQ(softmax.largest, *winner);
        EXPECT_NEAR(softmax.sum, sum, 1e-13);
      });
    }
  }
}

}  // namespace
}  // namespace bayesift
