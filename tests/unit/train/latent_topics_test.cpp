#include "train/latent_topics.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "corpus.hpp"
#include "train/unlabelled_pool.hpp"

namespace bayesift {
namespace {

// With fewer words than topics, the topics span them all. Then the topics of two texts have the
// inner product of their words' rarities, and the directions that are left over must add nothing.
TEST(LatentTopics, KeepInnerProductsWhereTheySpanEveryWord) {
  const Execution execution;
  UnlabelledPool pool({}, execution);
  pool.add(Lent(make_corpus({.rows = 300, .words = 20, .signal = 0})));
  const std::shared_ptr<const KeptRows> texts = pool.texts();
  const WordBags bags(*texts, texts->list.size());
  ASSERT_GT(bags.rarities.size(), 10);
  const LatentTopics topics(bags);
  for (std::size_t text = 1; text < 50; ++text) {
    double wanted = 0;
    for (const std::uint32_t word : bags[text]) {
      if (std::ranges::count(bags[text - 1], word) != 0) wanted += std::pow(bags.rarities[word], 2);
    }
    const std::vector<float> own = topics.place_of(bags[text], 1);
    const std::vector<float> other = topics.place_of(bags[text - 1], 1);
    EXPECT_NEAR(std::inner_product(own.begin(), own.end(), other.begin(), 0.0), wanted, 0.01);
  }
}

}  // namespace
}  // namespace bayesift
