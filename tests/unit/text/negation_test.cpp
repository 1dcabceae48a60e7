#include "text/negation.hpp"

#include <gtest/gtest.h>

#include <string>

#include "text/tokenizer.hpp"

namespace bayesift {
namespace {

/// The negated words of `text`, each after its negator.
std::string negations_in(std::string_view text) {
  Tokenizer tokenizer({});
  std::vector<Negated> found;
  find_negated(tokenizer.scan(text), found);
  std::string listed;
  for (const auto [position, negator] : found) {
    (((listed += tokenizer.word(negator)) += '>') += tokenizer.word(position)) += ' ';
  }
  return listed;
}

TEST(Negation, ReachesFourWords) {
  EXPECT_EQ(negations_in("It WASN’T a very good film at all"),
            "wasn't>a wasn't>very wasn't>good wasn't>film ");
}

TEST(Negation, EndsWithItsClause) {
  EXPECT_EQ(negations_in("No problems, great phone"), "no>problems ");
  EXPECT_EQ(negations_in("not cheap but good"), "not>cheap ");
  EXPECT_EQ(negations_in("not only good"), "");
  EXPECT_EQ(negations_in("neither good nor bad. Or not"), "neither>good nor>bad ");
}

TEST(Negation, KnowsOtherLanguages) {
  EXPECT_EQ(negations_in("Nicht gut, aber billig"), "nicht>gut ");
  EXPECT_EQ(negations_in("Не плохо"), "не>плохо ");
  EXPECT_EQ(negations_in("不好吃,很贵"), "不>好 不>吃 ");
}

}  // namespace
}  // namespace bayesift
