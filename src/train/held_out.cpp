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
      tokenizer_(set.options.text),
      finder_(set.options, Contents::counts, families.indexes()),
      scores_(set.classes() * views.scores.size()) {
  for (const std::unique_ptr<View>& view : views.all) scorers_.push_back(view->make_scorer());
  for (const auto& [key, tally] : set.counts.classes) class_weights_.push_back(tally.weight);
}

std::span<const float> HeldOutScorer::score(std::size_t index) {
  const TuningRow& row = set_.rows[index];
  const std::span<const Matches> matches = finder_.find(tokenizer_.scan(row.sampled->text));
  const bool is_counted = set_.rows_are_counted || could_be_counted(row, matches);
  const Removal removal{row.classes, is_counted ? row.sampled->weight : 0};
  if (removal.weight >= class_weights_[row.classes.back()] * kNearlyAll) return {};

  const std::vector<std::string_view> categories(row.sampled->categories.begin(),
                                                 row.sampled->categories.end());
  const HeldOutRow held_out{index,
                            removal,
                            matches,
                            finder_.find_grams(tokenizer_, matches[0].missing),
                            {.numbers = row.sampled->numbers, .categories = categories}};
  for (std::size_t view = 0; view < scorers_.size(); ++view) {
    scorers_[view](held_out, {scores_.data() + views_.places[view].begin, views_.scores.size()});
  }
  return scores_;
}

bool HeldOutScorer::could_be_counted(const TuningRow& row, std::span<const Matches> matches) const {
  if (!matches[0].missing.empty() && families_.all[0].floor == 0) return false;
  for (std::size_t family = 0; family < matches.size(); ++family) {
    for (const std::uint32_t vector : matches[family].values) {
      const std::span<const Cell> counts = families_.all[family].counts[vector];
      const auto own = std::ranges::lower_bound(counts, row.classes[0], {}, &Cell::class_index);
      if (own == counts.end() || own->class_index != row.classes[0] ||
          own->value < row.sampled->weight * kNearlyAll) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace bayesift
