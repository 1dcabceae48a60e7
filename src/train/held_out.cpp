#include "train/held_out.hpp"

#include <algorithm>

namespace bayesift {
namespace {

constexpr double kNearlyAll = 1 - 1e-6;

}  // namespace

HeldOutScorer::HeldOutScorer(const TrainingSet& set, const Families& families, const Views& views)
    : set_(set),
      families_(families),
      views_(views),
      finder_(set.options, Contents::counts, families.indexes()),
      cells_(set.schema),
      shortlister_(set, families),
      removed_(set.classes()),
      removed_cells_(set.classes()),
      is_known_(set.kept->words.size()),
      scores_(set.classes() * views.scores.size()) {
  for (const std::unique_ptr<View>& view : views.all) scorers_.push_back(view->make_scorer());
}

template <class WeightOf>
Removal HeldOutScorer::sum_up(ClassSums& sums, WeightOf weight_of) const {
  double total = 0;
  for (const CountedRow& row : group_) {
    // Rows without words are independent, so only one copy is held out.
    const double weight = set_.tokens_of(row).empty() ? set_.stored(row).weight : weight_of(row);
    for (const std::uint32_t c : set_.classes_of(row)) sums.add(c, weight);
    if (!set_.classes_of(row).empty()) total += weight;
  }
  return {sums.take(), total};
}

void HeldOutScorer::hold_out(std::span<const CountedRow> group) {
  group_ = group;
  removal_ = sum_up(removed_, [](const CountedRow& row) { return row.weight; });
}

bool HeldOutScorer::can_be_judged(const CountedRow& row) const {
  const std::span<const std::uint32_t> classes = set_.classes_of(row);
  return !classes.empty() &&
         removal_.weight_in(classes.back()) < set_.class_weights[classes.back()] * kNearlyAll;
}

std::span<const float> HeldOutScorer::score(const CountedRow& row,
                                            std::span<const std::uint32_t> sampled) {
  const std::span<const Key> tokens = set_.keys_of(row, keys_);
  const std::span<const Matches> matches = finder_.find(tokens);
  grams_.clear();
  for (const std::uint32_t position : matches[0].missing) {
    const auto own = finder_.find_grams(set_.kept->words.spelling(set_.tokens_of(row)[position]));
    grams_.insert(grams_.end(), own.begin(), own.end());
  }
  std::string_view cells = set_.kept->list.cells_of(row.row);
  const auto index = static_cast<std::size_t>(&row - set_.groups.rows.data());
  HeldOutRow held_out{index, {}, {}, tokens, matches, grams_, cells_.read(cells)};
  cells.remove_suffix(cells_.vector().size());
  if (set_.rows_are_counted || could_be_counted(row, matches)) {
    held_out.removal = removal_;
    held_out.removal_of_cells =
        cells.empty() ? Removal() : sum_up(removed_cells_, [&](const CountedRow& other) {
          return set_.kept->list.cells_of(other.row).starts_with(cells)
                     ? set_.stored(other).total_weight()
                     : 0;
        });
  }
  if (!sampled.empty()) held_out.shortlist = shortlister_.of(held_out, sampled);
  shortlist_ = held_out.shortlist;
  for (std::size_t view = 0; view < scorers_.size(); ++view) {
    scorers_[view](held_out, {scores_.data() + views_.places[view].begin, views_.scores.size()});
  }
  known_ = share_of_known_words(row, matches[0], held_out.removal.weight);
  return scores_;
}

double HeldOutScorer::share_of_known_words(const CountedRow& row, const Matches& words,
                                           double removed) {
  const std::span<const std::uint32_t> tokens = set_.tokens_of(row);
  const Family& family = families_.all[0];
  for (std::size_t i = 0; i < words.values.size(); ++i) {
    const double total = family.counts.heads[words.values[i]].total;
    is_known_[tokens[words.positions[i]]] =
        total * kNearlyAll >= removed && total - removed >= family.floor;
  }
  // A word that is missing here is missing from every row, so it is never marked.
  std::size_t known = 0;
  for (const std::uint32_t word : tokens) known += is_known_[word];
  return tokens.empty() ? 0 : static_cast<double>(known) / static_cast<double>(tokens.size());
}

bool HeldOutScorer::could_be_counted(const CountedRow& row,
                                     std::span<const Matches> matches) const {
  const std::uint32_t first_class = set_.classes_of(row)[0];
  if (!matches[0].missing.empty() && families_.all[0].floor == 0) return false;
  for (std::size_t family = 0; family < matches.size(); ++family) {
    for (const std::uint32_t vector : matches[family].values) {
      const std::span<const Cell> counts = families_.all[family].counts[vector];
      const auto own = std::ranges::lower_bound(counts, first_class, {}, &Cell::class_index);
      if (own == counts.end() || own->class_index != first_class ||
          own->value < row.weight * kNearlyAll) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace bayesift
