#include "model/scorer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "count/intake.hpp"

namespace bayesift {
namespace {

/// Below this, e to the power is lost beside 1.
constexpr double kNegligibleLog = -40;

double log_sigmoid(double odds) {
  return std::min(odds, 0.0) - std::log1p(std::exp(-std::abs(odds)));
}

void log_softmax(std::span<double> scores) {
  const double largest = std::ranges::max(scores);
  double sum = 0;
  for (double& score : scores) {
    score -= largest;
    if (score > kNegligibleLog) sum += std::exp(score);
  }
  const double log_sum = std::log(sum);
  for (double& score : scores) score -= log_sum;
}

}  // namespace

Scorer::Scorer(const ModelParts& model)
    : model_(model),
      scoring_(model.description.scoring),
      families_(model.families()),
      classes_(model.description.classes.size()),
      tokenizer_(model.description.options.text),
      finder_(model.description.options, model.description.contents, indexes_of(families_)),
      factors_(families_.size()),
      sums_(sums_width(classes_)),
      scores_(classes_) {}

template <class OnFound, class OnUnknown>
double Scorer::find_features(std::span<const Key> words, OnFound on_found, OnUnknown on_unknown) {
  const std::span<const Matches> matches = finder_.find(words);
  known_ = words.empty() ? 0 : 1 - static_cast<double>(finder_.unknown_words()) / words.size();
  for (std::size_t family = 0; family < matches.size(); ++family) {
    on_found(Found{family, matches[family].values, matches[family].positions});
    if (!scoring_.unknown.empty()) on_unknown(family + 1, matches[family].missing);
  }
  const auto find_grams = [&](std::span<const std::uint32_t> positions) {
    for (const std::uint32_t word : positions) {
      on_found(Found{matches.size(), finder_.find_grams(tokenizer_.word(word)), {}, word});
    }
  };
  if (scoring_.grams != Grams::none) find_grams(matches[0].missing);
  if (scoring_.grams == Grams::apart) find_grams(matches[0].positions);
  return tunes_itself(model_.description.options.kind) ? length_scale(matches[0]) : 1;
}

void Scorer::score(const Rows& row) {
  std::ranges::fill(sums_, 0);
  std::ranges::fill(factors_, FactorSums{});
  std::size_t unknown = 0;
  const double scale = find_features(
      tokenizer_.scan(reads_text(model_.description.options.kind) ? row.texts[0] : ""),
      [&](const Found& found) {
        families_[found.family].add_rows(found.values, sums_.data(), factors_[found.family]);
      },
      [&](unsigned, std::span<const std::uint32_t> positions) { unknown += positions.size(); });
  for (std::size_t family = 0; family < families_.size(); ++family) {
    families_[family].add_bases(factors_[family], sums_.data());
  }
  for (std::size_t c = 0; c < classes_; ++c) scores_[c] = scoring_.bias[c] + scale * sums_[c];
  for (std::size_t c = 0; c < scoring_.unknown.size(); ++c)
    scores_[c] += unknown * scoring_.unknown[c];

  for (std::size_t column = 0; column < model_.columns.size(); ++column) {
    if (!model_.columns.score(column, row, {}, {sums_.data(), classes_})) continue;
    for (std::size_t c = 0; c < classes_; ++c)
      scores_[c] += scoring_.column_weights[column] * sums_[c];
  }
}

std::span<const double> Scorer::log_probabilities(const Rows& row) {
  score(row);
  const std::span labels(scores_.data(), model_.labels.size());
  if (model_.description.options.multi_label) {
    for (double& label : labels) label = log_sigmoid(label - scores_.back());
  } else {
    log_softmax(labels);
  }
  return labels;
}

Explanation Scorer::explain(const Rows& row) {
  const std::span<const double> logs = log_probabilities(row);
  const auto winner = static_cast<std::uint32_t>(std::ranges::max_element(logs) - logs.begin());
  Explanation explanation{{winner, std::exp(logs[winner])}, {}, 0, {}};
  if (!model_.description.options.multi_label) {
    for (std::uint32_t c = 0; c < logs.size(); ++c) {
      if (c != winner && (!explanation.against || logs[c] > logs[*explanation.against])) {
        explanation.against = c;
      }
    }
  }
  const std::size_t rival = explanation.against.value_or(classes_ - 1);
  explanation.bias = scoring_.bias[winner] - scoring_.bias[rival];
  if (reads_text(model_.description.options.kind)) {
    explain_text(row.texts[0], winner, rival, explanation.evidence);
  }
  explain_columns(row, winner, rival, explanation.evidence);
  std::ranges::stable_sort(explanation.evidence, std::greater(),
                           [](const Evidence& evidence) { return std::abs(evidence.weight); });
  return explanation;
}

void Scorer::explain_text(std::string_view text, std::size_t winner, std::size_t rival,
                          std::vector<Evidence>& evidence) {
  std::vector<TextRange> origins;
  const std::span<const Key> words = tokenizer_.scan(text, origins);
  const unsigned longest = longest_phrase(model_.description.options);
  // By position, then length. A word's grams count as part of the word.
  std::vector<double> leads(words.size() * longest);
  const auto lead_of = [&](std::size_t family, std::span<const std::uint32_t> values) {
    sums_[winner] = sums_[rival] = 0;
    families_[family].add(values, sums_.data());
    return sums_[winner] - sums_[rival];
  };
  const double scale = find_features(
      words,
      [&](const Found& found) {
        if (found.family == longest) leads[found.word * longest] += lead_of(longest, found.values);
        for (std::size_t i = 0; i < found.positions.size(); ++i) {
          leads[found.positions[i] * longest + found.family] +=
              lead_of(found.family, found.values.subspan(i, 1));
        }
      },
      [&](unsigned length, std::span<const std::uint32_t> positions) {
        for (const std::size_t position : positions) {
          leads[position * longest + length - 1] =
              scoring_.unknown[winner] - scoring_.unknown[rival];
        }
      });

  for (std::size_t i = 0; i < leads.size(); ++i) {
    if (leads[i] == 0) continue;
    const std::size_t first = i / longest;
    const std::size_t last = first + i % longest;
    std::string feature(tokenizer_.word(first));
    for (std::size_t word = first + 1; word <= last; ++word)
      (feature += ' ') += tokenizer_.word(word);
    evidence.push_back(
        {std::move(feature), scale * leads[i], origins[first].begin, origins[last].end});
  }
}

void Scorer::explain_columns(const Rows& row, std::size_t winner, std::size_t rival,
                             std::vector<Evidence>& evidence) {
  const Schema& schema = model_.description.schema;
  for (std::size_t column = 0; column < model_.columns.size(); ++column) {
    if (!model_.columns.score(column, row, {}, {sums_.data(), classes_})) continue;
    const std::size_t category = column - schema.numeric.size();
    std::string feature =
        column < schema.numeric.size()
            ? fmt::format("{}={}", schema.numeric[column], row.numbers[column])
            : fmt::format("{}={}", schema.category[category], row.categories[category]);
    const double weight = scoring_.column_weights[column] * (sums_[winner] - sums_[rival]);
    evidence.push_back({std::move(feature), weight, 0, 0});
  }
}

}  // namespace bayesift
