#include "text/lemmas.hpp"

#include <optional>
#include <span>

#include "base/strings.hpp"
#include "wordnet_tables.hpp"

namespace bayesift {
namespace {

struct SuffixRule {
  std::string_view inflected;
  std::string_view base;
};

constexpr SuffixRule kNounRules[] = {{"s", ""},      {"ses", "s"},   {"ves", "f"},
                                     {"xes", "x"},   {"zes", "z"},   {"ches", "ch"},
                                     {"shes", "sh"}, {"men", "man"}, {"ies", "y"}};
constexpr SuffixRule kVerbRules[] = {{"s", ""},   {"ies", "y"}, {"es", "e"},  {"es", ""},
                                     {"ed", "e"}, {"ed", ""},   {"ing", "e"}, {"ing", ""}};

/// A table is sorted lines, each ended by a line feed. It is searched where it lies, so it costs
/// nothing until it is used.
struct PartOfSpeech {
  std::string_view lemmas;
  std::string_view exceptions;  ///< An inflected form, then its lemmas, with spaces between.
  std::span<const SuffixRule> rules;
};

/// The line of `table` whose first word is `word`.
std::optional<std::string_view> find_line(std::string_view table, std::string_view word) {
  while (!table.empty()) {
    std::size_t begin = table.size() / 2;
    while (begin > 0 && table[begin - 1] != '\n') --begin;
    std::size_t end = begin;
    while (table[end] > ' ') ++end;
    const int order = word.compare(table.substr(begin, end - begin));
    while (table[end] != '\n') ++end;
    if (order == 0) return table.substr(begin, end - begin);
    table = order < 0 ? table.substr(0, begin) : table.substr(end + 1);
  }
  return std::nullopt;
}

std::string lemma(std::string_view word, const PartOfSpeech& part) {
  std::string best;
  const auto consider = [&](std::string_view form) {
    if ((best.empty() || form.size() < best.size()) && find_line(part.lemmas, form)) best = form;
  };
  if (const auto forms = find_line(part.exceptions, word)) {
    for_each_piece(*forms, " ", consider);
  } else {
    for (const auto& [inflected, base] : part.rules) {
      if (!word.ends_with(inflected)) continue;
      consider(std::string(word.substr(0, word.size() - inflected.size())).append(base));
    }
  }
  const bool stays = best.empty() || (best.size() >= word.size() && find_line(part.lemmas, word));
  return stays ? std::string(word) : best;
}

}  // namespace

std::string noun_lemma(std::string_view word) {
  return lemma(word, {wordnet::kNouns, wordnet::kNounExceptions, kNounRules});
}

std::string verb_lemma(std::string_view word) {
  return lemma(word, {wordnet::kVerbs, wordnet::kVerbExceptions, kVerbRules});
}

}  // namespace bayesift
