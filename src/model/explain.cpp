#include <fmt/core.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <numeric>
#include <tuple>

#include "bayesift/model.hpp"
#include "model/reasons.hpp"
#include "model/row_checks.hpp"
#include "model/scorer.hpp"
#include "model/softmax.hpp"
#include "model/vector_weights.hpp"

namespace bayesift {
namespace {

/// See Explanation::evidence.
constexpr std::size_t kTokensListedApart = 100'000;

/// What one feature or column gives the winner over its rival.
struct Part {
  static constexpr std::uint32_t kColumn = UINT32_MAX;
  static constexpr std::uint32_t kCorrection = UINT32_MAX - 1;

  double lead;
  /// The position of its first word, or the column's index. The vector is the last column.
  std::uint32_t position;
  /// The number of words after its first, or else kColumn or kCorrection.
  std::uint32_t family;
};

bool is_stronger(const Part& a, const Part& b) {
  if (std::abs(a.lead) != std::abs(b.lead)) return std::abs(a.lead) > std::abs(b.lead);
  return std::tie(a.family, a.position) < std::tie(b.family, b.position);
}

std::optional<std::uint32_t> runner_up(std::span<const double> scores, std::uint32_t winner) {
  std::optional<std::uint32_t> best;
  for (std::uint32_t c = 0; c < scores.size(); ++c) {
    if (c != winner && (!best || scores[c] > scores[*best])) best = c;
  }
  return best;
}

}  // namespace

/// Takes apart the lead of the winner of the row that was just scored.
class Explainer {
 public:
  Explainer(Scorer& scorer, const Rows& row, std::span<const double> scores,
            std::optional<std::uint32_t> of)
      : scorer_(scorer), row_(row) {
    const Softmax softmax = softmax_of(scores);
    const std::uint32_t winner = of.value_or(softmax.winner);
    if (winner >= scores.size()) throw UsageError("there is no such class to explain.");
    const bool multi_label = scorer.model_.description.options.multi_label;
    winner_ = {winner, multi_label ? sigmoid(scores[winner]) : softmax.probability(scores[winner])};
    if (!multi_label) against_ = runner_up(scores, winner);
    rival_ = against_.value_or(scorer.classes_ - 1);
    parts_.reserve(std::min(scorer.words_.size() * scorer.matches_.size(), kTokensListedApart));
    for (std::uint32_t family = 0; family < scorer.matches_.size(); ++family) add_family(family);
    if (scorer.side_ != nullptr) add_side();
    add_columns();
    if (scorer.is_corrected_ && gap(scorer.boosts_) != 0) {
      parts_.push_back({gap(scorer.boosts_), 0, Part::kCorrection});
    }
  }

  /// It needs the origins.
  Explanation explanation() {
    std::ranges::sort(parts_, [](const Part& a, const Part& b) { return is_stronger(a, b); });
    std::vector<Evidence> evidence;
    evidence.reserve(parts_.size());
    for (const Part& part : parts_) {
      evidence.push_back({spell(part), part.lead, 0, 0});
      if (part.family >= Part::kCorrection) continue;
      evidence.back().begin = scorer_.tokenizer_.origin(part.position).begin;
      evidence.back().end = scorer_.tokenizer_.origin(part.position + part.family).end;
    }
    return {winner_, against_, gap(scorer_.scoring_.bias), std::move(evidence)};
  }

  std::vector<std::string> reasons(std::size_t count) {
    // The sign of a lead cannot be predicted, so nothing branches on it.
    auto end = parts_.begin();
    for (const Part part : parts_) {
      *end = part;
      end += part.lead > 0;
    }
    std::vector<std::string> reasons;
    // A feature may be listed many times, so more are sorted if the strongest few do not suffice.
    auto sorted = parts_.begin();
    for (auto next = sorted; reasons.size() < count && next != end; ++next) {
      if (next == sorted) {
        sorted += std::min<std::size_t>(count + 3 * (next - parts_.begin()), end - next);
        std::partial_sort(next, sorted, end,
                          [](const Part& a, const Part& b) { return is_stronger(a, b); });
      }
      std::string feature = spell(*next);
      if (std::ranges::count(reasons, feature) == 0) reasons.push_back(std::move(feature));
    }
    return reasons;
  }

 private:
  /// A word's grams count as part of the word.
  void add_family(std::uint32_t family) {
    const Scoring& scoring = scorer_.scoring_;
    const auto [values, positions, missing] = scorer_.matches_[family];
    const Grams grams = family == 0 ? scoring.grams : Grams::none;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double lead = scorer_.families_[family].lead(values[i], winner_.class_index, rival_);
      add(positions[i], family, lead + (grams == Grams::apart ? lead_of_grams(positions[i]) : 0));
    }
    for (const std::uint32_t position : missing) {
      if (!scoring.unknown.empty()) add(position, family, gap(scoring.unknown));
      if (grams != Grams::none) add(position, family, lead_of_grams(position));
    }
  }

  /// A word's weight from unlabelled rows counts as part of the word. A negator, the words that it
  /// negates and the phrases among them make one part.
  void add_side() {
    const SideFinder& found = scorer_.side_finder_;
    const std::span<const Negated> negated = found.negations();
    // For each token, the scope that it is in, or else just itself. Its first token holds the sum.
    struct Scope {
      std::uint32_t first;
      std::uint32_t last;
      double lead;
    };
    std::vector<Scope> scopes(scorer_.words_.size());
    for (std::uint32_t token = 0; token < scopes.size(); ++token) scopes[token] = {token, token, 0};
    for (const auto [position, negator] : negated) {
      scopes[position].first = negator;
      for (std::uint32_t token = negator; token < position; ++token) scopes[token].last = position;
    }
    std::erase_if(parts_, [&](const Part& part) {
      const Scope& scope = scopes[part.position];
      if (part.position + part.family > scope.last) return false;
      scopes[scope.first].lead += part.lead;
      return true;
    });
    const auto join_found = [&](const Matches& matches, double scale, auto position_of) {
      for (std::size_t i = 0; i < matches.values.size(); ++i) {
        const double lead = scorer_.side_->lead(matches.values[i], winner_.class_index, rival_);
        scopes[scopes[position_of(matches.positions[i])].first].lead += scale * lead;
      }
    };
    join_found(found.negated_words(), negation_scale(scorer_.scale_),
               [&](std::size_t i) { return negated[i].position; });
    join_found(found.unlabelled_words(), scorer_.scale_,
               [&](std::size_t i) { return scorer_.matches_[0].missing[i]; });
    for (const auto [first, last, lead] : scopes) {
      if (lead != 0) parts_.push_back({lead, first, last - first});
    }
  }

  void add_columns() {
    const ColumnModel& columns = scorer_.model_.columns;
    const std::span scores(scorer_.sums_.data(), scorer_.classes_);
    for (std::uint32_t column = 0; column < columns.size(); ++column) {
      if (!columns.score(column, row_, {}, scores)) continue;
      parts_.push_back(
          {scorer_.scoring_.column_weights[column] * gap(scores), column, Part::kColumn});
    }
    if (score_vector(scorer_.scoring_.vector_weights, row_.vectors, scores) && gap(scores) != 0) {
      parts_.push_back({gap(scores), static_cast<std::uint32_t>(columns.size()), Part::kColumn});
    }
  }

  double gap(std::span<const double> by_class) const {
    return by_class[winner_.class_index] - by_class[rival_];
  }

  double lead_of_grams(std::size_t position) const {
    double lead = 0;
    for (const std::uint32_t gram : scorer_.finder_.find_grams(scorer_.tokenizer_.word(position))) {
      lead += scorer_.families_.back().lead(gram, winner_.class_index, rival_);
    }
    return lead;
  }

  void add(std::uint32_t position, std::uint32_t family, double unscaled_lead) {
    const double lead = scorer_.scale_ * unscaled_lead;
    if (lead == 0) return;
    if (position >= kTokensListedApart) {
      const std::span<const Key> words = scorer_.words_.subspan(position, family + 1);
      const Key key = std::accumulate(words.begin() + 1, words.end(), words[0], phrase_key);
      if (const auto [entry, is_new] = late_parts_.try_emplace(key, parts_.size()); !is_new) {
        parts_[entry->second].lead += lead;
        return;
      }
    }
    parts_.push_back({lead, position, family});
  }

  std::string spell(const Part& part) const {
    if (part.family == Part::kCorrection) return "(corrected)";
    if (part.family == Part::kColumn) {
      const Schema& schema = scorer_.model_.description.schema;
      const std::size_t category = part.position - schema.numeric.size();
      if (category == schema.category.size()) return "(vector)";
      return part.position < schema.numeric.size()
                 ? fmt::format("{}={}", schema.numeric[part.position], row_.numbers[part.position])
                 : fmt::format("{}={}", schema.category[category], row_.categories[category]);
    }
    std::string feature(scorer_.tokenizer_.word(part.position));
    for (std::size_t word = 1; word <= part.family; ++word) {
      (feature += ' ') += scorer_.tokenizer_.word(part.position + word);
    }
    return feature;
  }

  Scorer& scorer_;
  Rows row_;
  Guess winner_{};
  std::optional<std::uint32_t> against_;
  std::uint32_t rival_;
  std::vector<Part> parts_;
  boost::unordered_flat_map<Key, std::size_t> late_parts_;
};

namespace {

Rows row_to_explain(const Rows& rows, std::size_t row, const Schema& schema) {
  require_columns(rows, schema);
  if (row >= rows.size()) throw UsageError("there is no such row to explain.");
  return rows.slice(row, 1);
}

}  // namespace

Reasons reasons_of_scored_row(Scorer& scorer, const Rows& row, std::span<const double> scores,
                              std::size_t count, std::uint32_t of) {
  return Explainer(scorer, row, scores, of).reasons(count);
}

Explanation Model::explain(const Rows& rows, std::size_t row,
                           std::optional<std::uint32_t> of) const {
  const Rows one = row_to_explain(rows, row, schema());
  Explanation explanation{};
  parts_->scorers.use(
      [&](Scorer& scorer) {
        explanation = Explainer(scorer, one, scorer.score(one, true), of).explanation();
      },
      *parts_);
  return explanation;
}

std::vector<std::string> Model::reasons(const Rows& rows, std::size_t row, std::size_t count,
                                        std::optional<std::uint32_t> of) const {
  const Rows one = row_to_explain(rows, row, schema());
  std::vector<std::string> reasons;
  parts_->scorers.use(
      [&](Scorer& scorer) {
        reasons = Explainer(scorer, one, scorer.score(one), of).reasons(count);
      },
      *parts_);
  return reasons;
}

}  // namespace bayesift
