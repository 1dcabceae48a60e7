#include <fmt/core.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "model/scorer.hpp"
#include "model/softmax.hpp"

namespace bayesift {
namespace {

/// See Explanation::evidence.
constexpr std::size_t kTokensListedApart = 100'000;

std::optional<std::uint32_t> runner_up(std::span<const double> scores, std::uint32_t winner) {
  std::optional<std::uint32_t> best;
  for (std::uint32_t c = 0; c < scores.size(); ++c) {
    if (c != winner && (!best || scores[c] > scores[*best])) best = c;
  }
  return best;
}

}  // namespace

/// Lists by how much each part of the row that was scored last favours a winner over a rival.
class Scorer::Explainer {
 public:
  Explainer(Scorer& scorer, std::size_t winner, std::size_t rival, std::vector<Evidence>& evidence)
      : scorer_(scorer), winner_(winner), rival_(rival), evidence_(evidence) {}

  /// A word's grams count as part of the word.
  void add_family(std::size_t family) {
    const Scoring& scoring = scorer_.scoring_;
    const auto [values, positions, missing] = scorer_.matches_[family];
    const Grams grams = family == 0 ? scoring.grams : Grams::none;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double lead = lead_of(scorer_.families_[family], values.subspan(i, 1));
      add(positions[i], family, lead + (grams == Grams::apart ? lead_of_grams(positions[i]) : 0));
    }
    for (const std::uint32_t position : missing) {
      if (!scoring.unknown.empty()) add(position, family, gap(scoring.unknown));
      if (grams != Grams::none) add(position, family, lead_of_grams(position));
    }
  }

  void add_columns(const Rows& row) {
    const ModelParts& model = scorer_.model_;
    const Schema& schema = model.description.schema;
    const std::span scores(scorer_.sums_.data(), scorer_.classes_);
    for (std::size_t column = 0; column < model.columns.size(); ++column) {
      if (!model.columns.score(column, row, {}, scores)) continue;
      const std::size_t category = column - schema.numeric.size();
      std::string feature =
          column < schema.numeric.size()
              ? fmt::format("{}={}", schema.numeric[column], row.numbers[column])
              : fmt::format("{}={}", schema.category[category], row.categories[category]);
      evidence_.push_back(
          {std::move(feature), scorer_.scoring_.column_weights[column] * gap(scores), 0, 0});
    }
  }

 private:
  double gap(std::span<const double> by_class) const {
    return by_class[winner_] - by_class[rival_];
  }

  double lead_of(const FamilyWeights& family, std::span<const std::uint32_t> values) const {
    Buffer<double>& sums = scorer_.sums_;
    sums[winner_] = sums[rival_] = 0;
    family.add(values, sums.data());
    return scorer_.scale_ * gap(sums);
  }

  double lead_of_grams(std::size_t position) const {
    return lead_of(scorer_.families_.back(),
                   scorer_.finder_.find_grams(scorer_.tokenizer_.word(position)));
  }

  void add(std::size_t first, std::size_t family, double lead) {
    if (lead == 0) return;
    const std::size_t last = first + family;
    if (first >= kTokensListedApart) {
      Key key = scorer_.words_[first];
      for (const Key word : scorer_.words_.subspan(first + 1, family)) key = phrase_key(key, word);
      if (const auto [entry, is_new] = late_entries_.try_emplace(key, evidence_.size()); !is_new) {
        evidence_[entry->second].weight += lead;
        return;
      }
    }
    const Tokenizer& tokenizer = scorer_.tokenizer_;
    std::string feature(tokenizer.word(first));
    for (std::size_t word = first + 1; word <= last; ++word)
      (feature += ' ') += tokenizer.word(word);
    evidence_.push_back(
        {std::move(feature), lead, tokenizer.origin(first).begin, tokenizer.origin(last).end});
  }

  Scorer& scorer_;
  std::size_t winner_;
  std::size_t rival_;
  std::vector<Evidence>& evidence_;
  boost::unordered_flat_map<Key, std::size_t> late_entries_;
};

Explanation Scorer::explain(const Rows& row) {
  const std::span<const double> scores = score(row, true);
  const auto [winner, largest, sum] = softmax_of(scores);
  Explanation explanation = model_.description.options.multi_label
                                ? Explanation{{winner, sigmoid(largest)}, {}, 0, {}}
                                : Explanation{{winner, 1 / sum}, runner_up(scores, winner), 0, {}};
  const std::size_t rival = explanation.against.value_or(classes_ - 1);
  explanation.bias = scoring_.bias[winner] - scoring_.bias[rival];

  Explainer explainer(*this, winner, rival, explanation.evidence);
  for (std::size_t family = 0; family < matches_.size(); ++family) explainer.add_family(family);
  explainer.add_columns(row);
  std::ranges::stable_sort(explanation.evidence, std::greater(),
                           [](const Evidence& evidence) { return std::abs(evidence.weight); });
  return explanation;
}

}  // namespace bayesift
