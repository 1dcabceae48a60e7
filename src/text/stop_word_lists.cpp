#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "base/files.hpp"
#include "base/strings.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/text.hpp"
#include "text/utf8.hpp"

namespace bayesift {
namespace {

/// The Snowball project's list as NLTK has it: with contractions both whole and in pieces.
constexpr std::string_view kEnglish =
    "a about above after again against ain all am an and any are aren aren't as at be because been "
    "before being below between both but by can couldn couldn't d did didn didn't do does doesn "
    "doesn't doing don don't down during each few for from further had hadn hadn't has hasn hasn't "
    "have haven haven't having he he'd he'll he's her here hers herself him himself his how i i'd "
    "i'll i'm i've if in into is isn isn't it it'd it'll it's its itself just ll m ma me mightn "
    "mightn't more most mustn mustn't my myself needn needn't no nor not now o of off on once only "
    "or other our ours ourselves out over own re s same shan shan't she she'd she'll she's should "
    "should've shouldn shouldn't so some such t than that that'll the their theirs them themselves "
    "then there these they they'd they'll they're they've this those through to too under until up "
    "ve very was wasn wasn't we we'd we'll we're we've were weren weren't what when where which "
    "while who whom why will with won won't wouldn wouldn't y you you'd you'll you're you've your "
    "yours yourself yourselves";

constexpr std::string_view kByteOrderMark = "\uFEFF";

std::string read_utf8(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::string line; std::getline(file, line);) text.append(line).push_back('\n');
  if (!file.eof()) throw_file_error(path, "read the stop words (name a file, or english)");
  for (std::size_t at = 0; at < text.size();) {
    if (next_character(text, at) > 0) continue;
    const auto line = std::count(text.data(), text.data() + at, '\n') + 1;
    throw DataError(
        fmt::format("{}, line {}: this is not UTF-8. Save the stop words as UTF-8.", path, line));
  }
  return text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
}

}  // namespace

std::vector<std::string> read_stop_words(const std::string& name_or_path) {
  std::string text =
      fold_case(name_or_path) == "english" ? std::string(kEnglish) : read_utf8(name_or_path);
  std::ranges::replace_if(
      text, [](char byte) { return byte >= '\t' && byte <= '\r'; }, ' ');
  std::vector<std::string> words;
  for_each_piece(text, " ", [&](std::string_view word) {
    if (!word.empty()) words.emplace_back(word);
  });
  // One order, so that models made with the same words are the same.
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return words;
}

}  // namespace bayesift
