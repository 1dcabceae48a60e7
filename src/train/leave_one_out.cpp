#include "train/leave_one_out.hpp"

#include <algorithm>

#include "count/intake.hpp"
#include "model/scorer.hpp"

namespace bayesift {
namespace {

constexpr double kNearlyAll = 1 - 1e-6;

}  // namespace

ViewLayout::ViewLayout(const Description& description)
    : first_column((longest_phrase(description.options) + 1) * kViews),
      svm(first_column + description.schema.numeric.size() + description.schema.category.size()),
      width((svm + (description.options.kind == Kind::nbsvm) + kViews - 1) / kViews * kViews) {}

LeaveOneOut::LeaveOneOut(const Families& families, const ColumnModel& columns,
                         const Description& description, bool rows_are_counted)
    : families_(families),
      columns_(columns),
      layout_(description),
      context_(description),
      rows_are_counted_(rows_are_counted),
      tokenizer_(description.options.text),
      finder_(description.options, description.contents, families.indexes()),
      uses_(families.all.size()),
      gram_times_(families.all.back().rows.size(), 0),
      block_(description.classes.size()),
      differences_(description.classes.size()),
      class_sums_(differences_.size()),
      scores_(differences_.size() * layout_.width) {}

std::span<float> LeaveOneOut::score(const TuningRow& row) {
  find_features(row.sampled->text);
  const bool is_counted = rows_are_counted_ || could_be_counted(row);
  const Removal removal{row.classes, is_counted ? row.sampled->weight : 0};
  if (removal.weight >= context_.class_weights[row.classes.back()] * kNearlyAll) return {};

  context_.leave_out(removal.classes, removal.weight);
  for (std::size_t family = 0; family < uses_.size(); ++family) score_family(family, removal);
  score_columns(*row.sampled, removal);
  return scores_;
}

void LeaveOneOut::find_features(std::string_view text) {
  const std::span<const Matches> matches = finder_.find(tokenizer_.scan(text));
  for (std::size_t family = 0; family < matches.size(); ++family) {
    Buffer<FeatureUse>& uses = uses_[family];
    uses.resize(matches[family].values.size());
    for (std::size_t i = 0; i < uses.size(); ++i) uses[i] = {matches[family].values[i], 1, 1};
  }
  find_grams(matches[0].values, matches[0].missing);
}

void LeaveOneOut::find_grams(std::span<const std::uint32_t> words,
                             std::span<const std::uint32_t> unknown) {
  Buffer<FeatureUse>& uses = uses_.back();
  std::size_t size = 0;
  for (const std::uint32_t word : words) __builtin_prefetch(&families_.gram_starts[word]);
  for (const std::uint32_t word : words) {
    __builtin_prefetch(families_.grams_of(word).data());
    size += families_.grams_of(word).size();
  }
  uses.resize(size + 1);
  size = 0;
  for (const std::uint32_t word : words) {
    for (const std::uint32_t gram : families_.grams_of(word)) {
      uses[size].feature = gram;
      size += gram_times_[gram]++ == 0;
    }
  }
  uses.resize(size);
  for (FeatureUse& use : uses)
    use.times = use.removed = static_cast<float>(gram_times_[use.feature]);

  // The grams of unknown words are scored too, but added nothing to the counts.
  unknown_words_ = unknown.size();
  for (const std::uint32_t word : unknown) {
    for (const auto gram : finder_.find_grams(tokenizer_.word(word))) {
      if (gram_times_[gram]++ == 0) uses.push_back({gram, 0, 0});
    }
  }
  for (FeatureUse& use : uses)
    use.times = static_cast<float>(std::exchange(gram_times_[use.feature], 0));
}

bool LeaveOneOut::could_be_counted(const TuningRow& row) const {
  if (unknown_words_ != 0 && families_.all[0].floor == 0) return false;
  for (std::size_t family = 0; family < families_.longest_phrase; ++family) {
    for (const FeatureUse& use : uses_[family]) {
      const std::span<const Cell> counts = families_.all[family].rows[use.feature];
      const auto own = std::ranges::lower_bound(counts, row.classes[0], {}, &Cell::class_index);
      if (own == counts.end() || own->class_index != row.classes[0] ||
          own->value < row.sampled->weight * kNearlyAll) {
        return false;
      }
    }
  }
  return true;
}

void LeaveOneOut::score_family(std::size_t index, const Removal& removal) {
  const Family& family = families_.all[index];
  if (removal.weight != 1) {
    for (FeatureUse& use : uses_[index]) use.removed *= static_cast<float>(removal.weight);
  }
  std::ranges::fill(differences_, ViewValues{});
  std::ranges::fill(class_sums_, 0);
  ViewSums sums{differences_, class_sums_};
  add_views(family.rows, static_cast<float>(family.floor), context_, uses_[index], block_, sums);

  const std::span<double> totals = class_sums_;
  for (std::size_t c = 0; c < totals.size(); ++c) {
    totals[c] = family.class_totals[c] - sums.lost_counts[c] - context_.is_own[c] * sums.removed;
  }
  const double all_total = sum_of_classes(totals, context_.all_rows_class < totals.size());
  const double vocabulary = static_cast<double>(family.vocabulary) - sums.lost_features;
  const double scale = length_scale(uses_[0].size() + unknown_words_);
  for (std::uint32_t c = 0; c < totals.size(); ++c) {
    const auto bases = context_.bases(c, totals[c], all_total, vocabulary);
    float* scores = &scores_[c * layout_.width + index * kViews];
    for (std::size_t view = 0; view < kViews; ++view) {
      const double features = sums.factors[kViewList[view].factor];
      scores[view] = static_cast<float>(scale * (differences_[c][view] + features * bases[view]));
    }
  }
}

void LeaveOneOut::score_columns(const SampledRow& row, const Removal& removal) {
  const std::vector<std::string_view> categories(row.categories.begin(), row.categories.end());
  const Rows cells{.numbers = row.numbers, .categories = categories};
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (!columns_.score(column, cells, removal, class_sums_)) std::ranges::fill(class_sums_, 0);
    for (std::size_t c = 0; c < class_sums_.size(); ++c) {
      scores_[c * layout_.width + layout_.first_column + column] =
          static_cast<float>(class_sums_[c]);
    }
  }
}

}  // namespace bayesift
