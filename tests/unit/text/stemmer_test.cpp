#include "text/stemmer.hpp"

#include <gtest/gtest.h>
#include <libstemmer.h>

#include <map>

#include "bayesift/errors.hpp"

namespace bayesift {
namespace {

TEST(StemmerFingerprint, TellsEachStemmerFromEveryOther) {
  std::map<std::uint64_t, std::string> seen;
  for (const char** name = sb_stemmer_list(); *name != nullptr; ++name) {
    const auto [other, is_new] = seen.emplace(stemmer_fingerprint(*name), *name);
    EXPECT_TRUE(is_new) << *name << " and " << other->second;
  }
  EXPECT_EQ(stemmer_fingerprint("nl"), stemmer_fingerprint("dutch"));
}

TEST(StemmerFingerprint, OfAnotherVersionIsRefused) {
  EXPECT_NO_THROW(require_same_stemmer("english", stemmer_fingerprint("english")));
  EXPECT_NO_THROW(require_same_stemmer("english", 0));
  EXPECT_THROW(require_same_stemmer("english", stemmer_fingerprint("porter")), ModelError);
}

}  // namespace
}  // namespace bayesift
