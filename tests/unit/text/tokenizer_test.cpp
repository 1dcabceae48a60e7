#include "text/tokenizer.hpp"

#include <gmock/gmock.h>

#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

#include "bayesift/errors.hpp"

namespace bayesift {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// The tokens, with a space between each two.
std::string cut(std::string_view text, const TextOptions& options = {}) {
  std::string joined;
  for (const std::string& token : tokenize(text, options))
    joined += (joined.empty() ? "" : " ") + token;
  return joined;
}

std::vector<std::string> sources(std::string_view text, const TextOptions& options = {}) {
  Tokenizer tokenizer(options);
  std::vector<std::string> parts(tokenizer.scan(text, true).size());
  for (std::size_t token = 0; token < parts.size(); ++token) {
    const auto [begin, end] = tokenizer.origin(token);
    parts[token] = text.substr(begin, end - begin);
  }
  return parts;
}

std::string repeat(std::string_view piece, std::size_t times) {
  std::string text;
  while (times-- > 0) text += piece;
  return text;
}

TEST(Tokens, AreWordsAndEachOtherVisibleCharacter) {
  EXPECT_EQ(cut("I don’t like 'em, a_b 42!!"), "i don't like ' em , a _ b 42 ! !");
  EXPECT_EQ(cut("red\nblue\r\n"), "red blue");
  EXPECT_EQ(cut(" \t"), "");
  EXPECT_EQ(cut({}), "");
}

TEST(Tokens, AreNormalisedAndFolded) {
  EXPECT_EQ(cut("STRAßE ﬁne Ｗide cafe\u0301 ΟΔΟΣ οδος hy\u00ADphen"),
            "strasse fine wide café οδοσ οδοσ hyphen");
}

TEST(Tokens, AreSingleCharactersInScriptsWithoutSpaces) {
  EXPECT_EQ(cut("天气ok很好。"), "天 气 ok 很 好 。");
  EXPECT_EQ(cut("ｶﾞｰド ไม่ ລາວ ខ្ម မြ"), "ガ ー ド ไ ม่ ລ າ ວ ខ្ ម မြ");
  EXPECT_EQ(cut("한국어 हिन्दी"), "한국어 हिन्दी");
}

TEST(Tokens, KeepAnEmojiWhole) {
  const std::string family = "👨\u200D👩\u200D👧";
  const std::string rainbow = "🏳\uFE0F\u200D🌈";
  const std::string wales = "🏴\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F";
  EXPECT_THAT(tokenize("ok👍🏽" + family + rainbow + wales + "😍😍"),
              ElementsAre("ok", "👍🏽", family, rainbow, wales, "😍", "😍"));
  EXPECT_EQ(cut("🇩🇪🇫🇷🇺 top1\uFE0F\u20E3a 😍\u200Dx"), "🇩🇪 🇫🇷 🇺 top 1\uFE0F\u20E3 a 😍 x");
}

TEST(Tokens, AreSeparatedByBytesThatAreNotUtf8) {
  EXPECT_EQ(cut("a\xE5x\xC0\x80y\xED\xA0\x80z\xF0\x9F"), "a x y z");
}

TEST(Html, TagsBecomeSpaces) {
  EXPECT_EQ(cut("a<br />b<BR/>c<a href=\"x>y\" hidden>d</a ><o:p>e<td nowrap>"), "a b c d e");
  EXPECT_EQ(cut("<!DOCTYPE html PUBLIC \"x\"><?xml version='1'?>a<!-- <b>x</b> -->b"), "a b");
}

TEST(Html, WhatOnlyLooksLikeATagStays) {
  EXPECT_EQ(cut("a < b <3 <me@x.org>"), "a < b < 3 < me @ x . org >");
  EXPECT_EQ(cut("x<y and y>z <http://a> <b"), "x < y and y > z < http : / / a > < b");
}

TEST(Html, EntitiesAreDecodedOnce) {
  EXPECT_EQ(cut("caf&Eacute; don&#39;t don&#146;t &#x1F60D; a&nbsp;b"), "café don't don't 😍 a b");
  EXPECT_EQ(cut("&lt;b&gt; &amp;lt; R&D; &#xD800; &;"), "< b > & lt ; r & d ; & # xd800 ; & ;");
}

TEST(Html, CanBeKept) { EXPECT_EQ(cut("<b>&amp;", {.keep_html = true}), "< b > & amp ;"); }

TEST(TokenModes, CutAsTheirRecipesDo) {
  const std::string text = "Don’t<br>pay $5 a_b, Straße2";
  EXPECT_EQ(cut(text, {.tokens = Tokens::letters}), "don t pay a b straße");
  EXPECT_EQ(cut(text, {.tokens = Tokens::alphanumeric}), "don t pay 5 a b straße2");
  EXPECT_EQ(cut(text, {.tokens = Tokens::whitespace}), "don't pay $5 a_b, straße2");
  EXPECT_EQ(cut(text, {.tokens = Tokens::sklearn, .keep_html = true}), "don br pay a_b straße2");
}

TEST(TokenModes, SklearnLowersAndMatchesAsPythonDoes) {
  EXPECT_EQ(cut("ΟΔΟΣ ΣΑΣ.Α é ﬁn İyi cafe\u0301s x² 天气", {.tokens = Tokens::sklearn}),
            "οδος σασ ﬁn yi cafe x² 天气");
}

TEST(TokenModes, GivenTokensAreUntouched) {
  EXPECT_THAT(tokenize("New York\x1F\x1F<b>É\x1F", {.tokens = Tokens::given}),
              ElementsAre("New York", "<b>É"));
}

TEST(Locale, TurkishHasTwoLettersI) {
  EXPECT_EQ(cut("ILIK İYİ I\u0307YI\u0307", {.locale = "tr"}), "ılık iyi iyi");
  EXPECT_EQ(cut("ILIK İYİ", {.tokens = Tokens::letters, .locale = "tr"}), "ılık iyi");
  EXPECT_EQ(cut("ILIK"), "ilik");
}

TEST(Urls, GoWithoutTheRestOfTheLine) {
  const TextOptions options{.strip_urls = true};
  EXPECT_EQ(cut("see HTTPS://a.b/c?d=1&amp;e=(f) now, www.x.org.", options), "see now , .");
  EXPECT_EQ(cut("(http://a.b/ü) http://t.cn/x很好 http://a<br>b", options), "( ) 很 好 b");
  EXPECT_EQ(cut("awww.so www. http: x", options), "awww . so www . http : x");
}

TEST(StopWords, MatchUnderEachTokenMode) {
  for (const Tokens mode : {Tokens::unicode, Tokens::letters, Tokens::alphanumeric, Tokens::sklearn,
                            Tokens::whitespace}) {
    EXPECT_EQ(cut("I DON’T like THE film", {.tokens = mode, .stop_words = {"i", "Don't", "the"}}),
              "like film");
  }
  EXPECT_EQ(cut("it's not what we've wanted", {.stop_words = read_stop_words("English")}),
            "wanted");
}

TEST(StopWords, AreReadFromAFile) {
  const std::string path = testing::TempDir() + "bayesift_stop_words.txt";
  std::ofstream(path) << "\uFEFFund\r\n\r\nfür  das\nund";
  EXPECT_THAT(read_stop_words(path), ElementsAre("das", "für", "und"));
  std::ofstream(path) << "und\nf\xFCr\n";
  EXPECT_THAT([&] { read_stop_words(path); }, ThrowsMessage<DataError>(HasSubstr("line 2")));
  std::remove(path.c_str());
  EXPECT_THAT([&] { read_stop_words(path); }, ThrowsMessage<FileError>(HasSubstr(path)));
}

TEST(WordForms, AreLemmasOfNounsAndOnRequestOfVerbs) {
  const std::string text = "Geese churches glass reading reads went zzqxs";
  EXPECT_EQ(cut(text, {.lemmatize = true}), "goose church glass reading read went zzqxs");
  EXPECT_EQ(cut(text + " was", {.lemmatize_verbs = true}),
            "goose church glass read read go zzqxs be");
}

TEST(WordForms, AreStemsAfterStopWordsAndLemmas) {
  EXPECT_EQ(cut("Häuser", {.stem = "german"}), "haus");
  EXPECT_EQ(cut("running runs geese", {.stop_words = {"runs"}, .lemmatize = true, .stem = "en"}),
            "run goos");
}

TEST(WordForms, StayRightWhenTheirTableGrowsAndStartsAfresh) {
  Tokenizer tokenizer({.stem = "english"});
  for (int first = 0; first < 400'000; first += 100'000) {
    std::string text;
    for (int number = first; number < first + 100'000; ++number)
      text += "a" + std::to_string(number) + "cats ";
    const std::span<const Key> keys = tokenizer.scan(text);
    for (std::size_t token = 0; token < keys.size(); token += 97) {
      const std::string stem = "a" + std::to_string(first + token) + "cat";
      ASSERT_EQ(tokenizer.word(token), stem);
      ASSERT_EQ(keys[token], word_key(stem));
    }
  }
}

TEST(Origins, PointIntoTheOriginalText) {
  EXPECT_THAT(
      sources("<p>Caf&eacute;</p>STRAßE…天e\u0301 👍🏽&amp;"),
      ElementsAre("Caf&eacute;", "STRAßE", "…", "…", "…", "天", "e\u0301", "👍🏽", "&amp;"));
  EXPECT_THAT(
      sources("The Cats, www.x.org Ran",
              {.tokens = Tokens::letters, .strip_urls = true, .stop_words = {"the"}, .stem = "en"}),
      ElementsAre("Cats", "Ran"));
}

// A quadratic step would keep each of these busy for hours.
TEST(LongTexts, OfAnyShapeAreCut) {
  constexpr std::size_t kTimes = 500'000;
  const auto count = [](const std::string& text, const TextOptions& options = {}) {
    return Tokenizer(options).scan(text).size();
  };
  EXPECT_EQ(count(repeat("<", kTimes)), kTimes);
  EXPECT_EQ(count(repeat("<!--", kTimes)), 4 * kTimes);
  EXPECT_EQ(count(repeat("<a b='", kTimes)), 5 * kTimes);
  EXPECT_EQ(count(repeat("&a", kTimes)), 2 * kTimes);
  EXPECT_EQ(count(repeat("ß", kTimes)), 1);
  EXPECT_EQ(count("a" + repeat("\u0301\u0323", kTimes / 10)), 1);
  EXPECT_EQ(count(repeat("http://www.", kTimes), {.strip_urls = true}), 1);
  EXPECT_EQ(count(repeat("ys", 10 * kTimes), {.lemmatize = true, .stem = "english"}), 1);
}

TEST(TextOptions, RefuseAnUnknownLanguageAndNameTheKnownOnes) {
  EXPECT_THAT([] { tokenize("", {.stem = "klingon"}); },
              ThrowsMessage<UsageError>(HasSubstr("german")));
  EXPECT_THAT([] { tokenize("", {.locale = "fr"}); },
              ThrowsMessage<UsageError>(HasSubstr("--locale")));
}

TEST(TextOptions, SurviveTheirSpecs) {
  const TextOptions options{Tokens::letters, true, true, "tr", {"a", "b"}, true, true, "turkish"};
  TextOptions copy;
  for (const auto& spec : text_option_specs()) spec.set(copy, spec.get(options));
  EXPECT_EQ(copy, options);
}

TEST(Tokenizer, TakesATextOfMegabytes) {
  const std::string piece = "Don't (ＡＢ) 你好👍🏽 ";
  const std::vector<std::string> of_piece = tokenize(piece);
  constexpr std::size_t kFragments = 50'000;
  std::string text;
  for (std::size_t i = 0; i < kFragments; ++i) text += piece;
  const std::vector<std::string> tokens = tokenize(text);
  ASSERT_EQ(tokens.size(), kFragments * of_piece.size());
  for (auto next = tokens.begin(); next != tokens.end(); next += of_piece.size()) {
    ASSERT_TRUE(std::equal(of_piece.begin(), of_piece.end(), next));
  }
}

}  // namespace
}  // namespace bayesift
