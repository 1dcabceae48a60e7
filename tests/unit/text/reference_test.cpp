// The default tokens against a slow tokenizer that follows docs/text.md step by step.

#include <gtest/gtest.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/uscript.h>

#include <algorithm>
#include <array>
#include <random>
#include <string>
#include <vector>

#include "instruction_sets.hpp"
#include "text/tokenizer.hpp"

namespace bayesift {
namespace {

struct Piece {
  std::string_view written;
  std::string_view meant = written;
};

// clang-format off
constexpr Piece kPieces[] = {
    {" "}, {" "}, {" "}, {"\r\n"}, {"\u00A0"}, {"\u3000"}, {"a"}, {"E"}, {"o"}, {"7"}, {"The"},
    {"internationalisations"}, {"plain ASCII that is long enough to fill more than one whole block"},
    {"'"}, {"’", "'"}, {"!"}, {"_"}, {"="}, {"<3"}, {"< "}, {"& "}, {"<me@x.org>"}, {"…"}, {"€"},
    {"<br />", " "}, {"<A href='x>y'>", " "}, {"</p>", " "}, {"<!-- <b> -->", " "}, {"&amp;", "&"},
    {"&Eacute;", "É"}, {"&#x301;", "\u0301"}, {"&#39;", "'"}, {"\xFF", " "}, {"\xE4\xB8", " "},
    {"ß"}, {"İ"}, {"Σ"}, {"ς"}, {"Ж"}, {"и"}, {"ê"}, {"Å"}, {"Ⱥ"}, {"ﬁ"}, {"Ａ"}, {"½"}, {"ﷺ"},
    {"\u0301"}, {"\u0306"}, {"\u0323"}, {"\u0338"}, {"\u0316"}, {"\u0344"}, {"\u00AD"}, {"\u200C"},
    {"天"}, {"𠀋"}, {"か"}, {"\u3099"}, {"ｶ"}, {"ﾞ"}, {"ー"}, {"น"}, {"\u0E49"}, {"\u0E38"}, {"ำ"},
    {"한"}, {"\u1100"}, {"\u1161"}, {"\u11A8"}, {"क"}, {"\u093C"}, {"\u094D"}, {"\u093F"},
    {"\u0BC6"}, {"\u0BBE"}, {"ا"}, {"\u0653"}, {"\u064E"}, {"\u0651"}, {"٣"}, {"😍"}, {"𝐀"},
};

// What the reference leaves to the examples of tokenizer_test.cpp.
constexpr std::string_view kOtherPieces[] = {
    "\u200D", "\uFE0F", "\u20E3", "🏽", "🇩", "↔", "\U000E0067", "#", "I", "\u0307", "\x1F", "<", ">",
    "&", ";", "http://", "www.", "(", ")", ".", "cats", "was",
};
// clang-format on

bool stands_alone(UChar32 character) {
  constexpr std::array kScripts = {USCRIPT_HAN, USCRIPT_HIRAGANA, USCRIPT_KATAKANA, USCRIPT_THAI};
  return character == U'ー' ||
         std::ranges::count(kScripts, u_getIntPropertyValue(character, UCHAR_SCRIPT)) != 0;
}

bool is_mark(UChar32 character) { return (U_GET_GC_MASK(character) & U_GC_M_MASK) != 0; }

bool is_word_part(UChar32 character) {
  return is_mark(character) || (u_isalnum(character) && !stands_alone(character));
}

std::vector<std::string> reference_tokens(const std::string& plain_text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::UnicodeString text = icu::Normalizer2::getNFKCCasefoldInstance(status)->normalize(
      icu::UnicodeString::fromUTF8(plain_text), status);
  const auto continues = [&](UChar32 first, std::int32_t at) {
    if (!is_word_part(first)) return first != '\'' && is_mark(text.char32At(at));
    return is_word_part(text.char32At(text[at] == '\'' ? at + 1 : at));
  };
  std::vector<std::string> tokens;
  for (std::int32_t at = 0; at < text.length();) {
    const std::int32_t begin = at;
    const UChar32 first = text.char32At(at);
    at = text.moveIndex32(at, 1);
    if (u_isUWhiteSpace(first)) continue;
    while (continues(first, at)) at = text.moveIndex32(at, 1);
    text.tempSubStringBetween(begin, at).toUTF8String(tokens.emplace_back());
  }
  return tokens;
}

struct Sample {
  std::string written;
  std::string meant;
};

Sample random_sample(std::mt19937& random) {
  // A few kinds of piece at a time, so that each pair and triple of them meets often.
  std::vector<Piece> kinds(2 + random() % 8);
  for (Piece& kind : kinds) kind = kPieces[random() % std::size(kPieces)];
  Sample sample;
  for (std::size_t left = random() % 15; left > 0; --left) {
    const Piece& piece = kinds[random() % kinds.size()];
    sample.written += piece.written;
    sample.meant += piece.meant;
  }
  return sample;
}

void expect_tokens(const Tokenizer& tokenizer, std::span<const Key> keys, const Sample& sample) {
  std::vector<std::string> words;
  for (std::size_t token = 0; token < keys.size(); ++token) {
    words.emplace_back(tokenizer.word(token));
    ASSERT_EQ(keys[token], word_key(words.back()));
  }
  ASSERT_EQ(words, reference_tokens(sample.meant)) << testing::PrintToString(sample.written);
}

TEST(DefaultTokens, EqualThoseOfTheReference) {
  std::mt19937 random(3);
  on_each_instruction_set([&] {
    Tokenizer tokenizer({});
    for (int round = 0; round < 5000 && !testing::Test::HasFailure(); ++round) {
      const Sample sample = random_sample(random);
      expect_tokens(tokenizer, tokenizer.scan(sample.written), sample);
    }
  });
}

std::string random_jumble(std::mt19937& random) {
  std::vector<std::string> kinds = {random_sample(random).written};
  for (int kind = 0; kind < 3; ++kind) {
    kinds.emplace_back(kPieces[random() % std::size(kPieces)].written);
    kinds.emplace_back(kOtherPieces[random() % std::size(kOtherPieces)]);
  }
  std::string text;
  for (std::size_t left = random() % 12; left > 0; --left) text += kinds[random() % kinds.size()];
  return text;
}

void expect_sound_tokens(Tokenizer& tokenizer, const std::string& text) {
  SCOPED_TRACE(text);
  const std::span<const Key> scanned = tokenizer.scan(text);
  const std::vector<Key> keys(scanned.begin(), scanned.end());
  ASSERT_TRUE(std::ranges::equal(tokenizer.scan(text, true), keys));
  std::vector<TextRange> origins(keys.size());
  for (std::size_t token = 0; token < keys.size(); ++token)
    origins[token] = tokenizer.origin(token);
  EXPECT_TRUE(std::ranges::is_sorted(origins, {}, &TextRange::begin));
  for (std::size_t token = 0; token < keys.size(); ++token) {
    EXPECT_FALSE(tokenizer.word(token).empty());
    EXPECT_EQ(word_key(tokenizer.word(token)), keys[token]);
    EXPECT_LT(origins[token].begin, origins[token].end);
    EXPECT_LE(origins[token].end, text.size());
  }
}

TEST(TokensOfAnyOptions, AreTheSameWithOriginsWhichLieInOrderInTheText) {
  std::mt19937 random(4);
  for (int round = 0; round < 120 && !testing::Test::HasFailure(); ++round) {
    const auto coin = [&] { return random() % 2 == 0; };
    Tokenizer tokenizer({.tokens = coin() ? Tokens::unicode : static_cast<Tokens>(round % 6),
                         .keep_html = coin(),
                         .strip_urls = coin(),
                         .locale = coin() ? "tr" : "",
                         .stop_words = {coin() ? "the" : ""},
                         .lemmatize_verbs = coin(),
                         .stem = coin() ? "english" : ""});
    for (int text = 0; text < 100; ++text) expect_sound_tokens(tokenizer, random_jumble(random));
  }
}

}  // namespace
}  // namespace bayesift
