#include "text/lemmas.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <span>

#include "base/strings.hpp"
#include "text/word_key.hpp"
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

class PartOfSpeech {
 public:
  /// Each line of `exceptions` is an inflected form, then its lemmas, with spaces between.
  PartOfSpeech(std::string_view lemmas, std::string_view exceptions,
               std::span<const SuffixRule> rules)
      : rules_(rules) {
    lemmas_.reserve(std::ranges::count(lemmas, '\n'));
    for_each_piece(lemmas, "\n", [&](std::string_view lemma) { lemmas_.insert(word_key(lemma)); });
    for_each_piece(exceptions, "\n", [&](std::string_view line) {
      const std::size_t space = line.find(' ');
      exceptions_[word_key(line.substr(0, space))] = line.substr(space + 1);
    });
  }

  std::optional<std::string> lemma(std::string_view word) const {
    std::optional<std::string> best;
    const auto consider = [&](std::string_view form) {
      if ((!best || form.size() < best->size()) && has(form)) best = form;
    };
    if (const auto forms = exceptions_.find(word_key(word)); forms != exceptions_.end()) {
      for_each_piece(forms->second, " ", consider);
    } else {
      for (const auto& [inflected, base] : rules_) {
        if (word.back() != inflected.back() || !word.ends_with(inflected)) continue;
        consider(std::string(word.substr(0, word.size() - inflected.size())).append(base));
      }
    }
    return best && (best->size() < word.size() || !has(word)) ? best : std::nullopt;
  }

 private:
  bool has(std::string_view form) const { return lemmas_.contains(word_key(form)); }

  boost::unordered_flat_set<Key> lemmas_;
  boost::unordered_flat_map<Key, std::string_view> exceptions_;
  std::span<const SuffixRule> rules_;
};

}  // namespace

std::optional<std::string> noun_lemma(std::string_view word) {
  static const PartOfSpeech nouns(wordnet::kNouns, wordnet::kNounExceptions, kNounRules);
  return nouns.lemma(word);
}

std::optional<std::string> verb_lemma(std::string_view word) {
  static const PartOfSpeech verbs(wordnet::kVerbs, wordnet::kVerbExceptions, kVerbRules);
  return verbs.lemma(word);
}

}  // namespace bayesift
