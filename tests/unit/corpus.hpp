#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "base/strings.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/trainer.hpp"

namespace bayesift {

struct TestRow {
  std::string label;
  std::string text;
  double weight = 1;
  std::vector<double> numbers = {};
  std::vector<std::string> categories = {};
};

using Corpus = std::vector<TestRow>;

/// Lends a corpus to the library, as in `train(Lent(corpus))`.
class Lent {
 public:
  explicit Lent(std::span<const TestRow> corpus) {
    for (const TestRow& row : corpus) {
      texts_.emplace_back(row.text);
      labels_.emplace_back(row.label);
      weights_.push_back(row.weight);
      numbers_.insert(numbers_.end(), row.numbers.begin(), row.numbers.end());
      categories_.insert(categories_.end(), row.categories.begin(), row.categories.end());
    }
  }

  operator Rows() const { return {texts_, labels_, weights_, numbers_, categories_}; }

 private:
  std::vector<std::string_view> texts_;
  std::vector<std::string_view> labels_;
  std::vector<double> weights_;
  std::vector<double> numbers_;
  std::vector<std::string_view> categories_;
};

struct CorpusShape {
  std::size_t rows = 200;
  std::size_t classes = 3;
  std::size_t words = 300;
  std::size_t longest_text = 16;
  /// The share of words that depend on the class.
  double signal = 0.4;
  /// Weights are quarters, so that their sums are exact in any order.
  bool weighted = false;
  bool multi_label = false;
  /// With the columns of `schema()`.
  bool columns = false;
  unsigned seed = 1;

  Schema schema() const {
    return columns ? Schema{.numeric = {"price"}, .category = {"shop"}} : Schema{};
  }
};

/// Words are made of few syllables, so that they share character grams.
inline std::string word_of(std::size_t number) {
  static constexpr const char* kSyllables[] = {"a", "ba", "ko", "lim", "ne", "su", "tor", "é"};
  std::string word = kSyllables[number % 8];
  while ((number /= 8) != 0) word += kSyllables[number % 8];
  return word;
}

/// Labels sort as their numbers do.
inline std::string label_of(std::size_t number) { return "c" + std::to_string(100'000 + number); }

/// Random rows, some of them empty, in which a few words are common and most are rare.
inline Corpus make_corpus(const CorpusShape& shape) {
  std::mt19937 random(shape.seed);
  const auto share = [&] { return static_cast<double>(random()) / 0x1p32; };
  Corpus corpus(shape.rows);
  for (TestRow& row : corpus) {
    const std::size_t own = random() % shape.classes;
    row.label = label_of(own);
    for (std::size_t left = random() % (shape.longest_text + 1); left > 0; --left) {
      auto word = static_cast<std::size_t>(std::pow(shape.words, share())) - 1;
      if (share() < shape.signal) word = (word + 1) * shape.classes + own;
      row.text += word_of(word) + (left > 1 ? " " : "");
    }
    if (shape.weighted) row.weight = static_cast<double>(random() % 9) / 4;
    if (shape.multi_label && share() < 0.4) row.label += "|" + label_of(random() % shape.classes);
    if (shape.multi_label && share() < 0.1) row.label = "";
    if (!shape.columns) continue;
    row.numbers = {share() < 0.1 ? NAN : static_cast<double>(own) + 3 * share()};
    row.categories = {share() < 0.1 ? "" : word_of(own + static_cast<std::size_t>(1 / share()))};
  }
  return corpus;
}

inline std::vector<std::string> pieces_of(std::string_view text, std::string_view separator) {
  std::vector<std::string> pieces;
  if (text.empty()) return pieces;
  for_each_piece(text, separator, [&](std::string_view piece) { pieces.emplace_back(piece); });
  return pieces;
}

inline std::set<std::string> labels_of(const TestRow& row) {
  const std::vector<std::string> labels = pieces_of(row.label, "|");
  return {labels.begin(), labels.end()};
}

/// How often each phrase of `length` words occurs in a text of single spaces and plain words.
inline std::map<std::string, int> phrases_of(std::string_view text, std::size_t length) {
  const std::vector<std::string> words = pieces_of(text, " ");
  std::map<std::string, int> phrases;
  for (std::size_t first = 0; first + length <= words.size(); ++first) {
    std::string phrase = words[first];
    for (std::size_t i = 1; i < length; ++i) (phrase += ' ') += words[first + i];
    ++phrases[phrase];
  }
  return phrases;
}

/// Row after row, the log-probability of each class.
inline std::vector<double> logs_of(const Model& model, std::span<const TestRow> corpus) {
  std::vector<double> logs(corpus.size() * model.classes().size());
  model.log_probabilities(Lent(corpus), logs);
  return logs;
}

inline Guess guess_of(const Model& model, std::string_view text) {
  return model.predict({.texts = {&text, 1}})[0].ranked[0];
}

inline double accuracy_of(const Model& model, const Corpus& corpus) {
  const Predictions predictions = model.predict(Lent(corpus));
  double right = 0;
  for (std::size_t row = 0; row < corpus.size(); ++row) {
    const std::string& label = model.classes()[predictions[row].ranked[0].class_index].label;
    right += labels_of(corpus[row]).contains(label);
  }
  return right / static_cast<double>(corpus.size());
}

/// Options that take each way through training and scoring, for a corpus with columns.
inline std::vector<Options> every_kind() {
  return {{.kind = Kind::automatic},
          {.kind = Kind::nbsvm},
          {.kind = Kind::multinomial, .ngrams = 2},
          {.kind = Kind::multinomial, .presence_at_predict = true, .unknown = Unknown::smooth},
          {.kind = Kind::complement},
          {.kind = Kind::bernoulli},
          {.kind = Kind::gaussian},
          {.kind = Kind::categorical},
          {.kind = Kind::automatic, .multi_label = true},
          {.kind = Kind::nbsvm, .multi_label = true},
          {.kind = Kind::multinomial, .multi_label = true}};
}

inline std::string trace_of(const Options& options) {
  return std::string(name_of(options.kind)) + ", ngrams " + std::to_string(options.ngrams) +
         (options.presence ? ", presence" : "") + (options.multi_label ? ", multi-label" : "");
}

}  // namespace bayesift
