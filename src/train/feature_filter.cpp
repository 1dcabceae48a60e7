#include "train/feature_filter.hpp"

#include <algorithm>

namespace bayesift {
namespace {

/// Most phrases occur in one row only. From this many phrases on, those add little accuracy and
/// most of the time and size, so the kinds that tune themselves keep their counts but skip them.
constexpr std::uint64_t kManyPhrases = 500'000;

}  // namespace

double repeated_floor(const ClassTallies& classes) {
  const ClassTally all = all_rows(classes);
  return 1.5 * all.weight / static_cast<double>(all.rows);
}

FeatureFilter::FeatureFilter(const Counts& counts, const Options& options) : table_(*counts.table) {
  if (options.min_count > 1) word_floor_ = phrase_floor_ = static_cast<double>(options.min_count);
  if (tunes_itself(options.kind) && table_.phrases() >= kManyPhrases) {
    phrase_floor_ = std::max(phrase_floor_, repeated_floor(counts.classes));
  }
  if (options.max_features != 0) {
    keep_most_frequent(options.max_features, options.multi_label);
  }
}

void FeatureFilter::keep_most_frequent(std::size_t count, bool multi_label) {
  const auto for_each_admitted = [&](auto visit) {
    table_.for_each_feature([&](const RecordReader& feature) {
      const double total = total_of(feature.counts(), multi_label);
      if (admits(feature, total)) visit(feature, total);
    });
  };
  std::vector<double> totals;
  for_each_admitted([&](const RecordReader&, double total) { totals.push_back(total); });
  if (totals.size() <= count) return;
  std::nth_element(totals.begin(), totals.begin() + count - 1, totals.end(), std::greater());
  word_floor_ = totals[count - 1];
  phrase_floor_ = std::max(phrase_floor_, word_floor_);

  std::vector<std::string> tied;
  for_each_admitted([&](const RecordReader& feature, double total) {
    if (total == word_floor_) tied.push_back(table_.spell(feature.words()));
  });
  const auto last =
      tied.begin() + std::count(totals.begin(), totals.begin() + count, word_floor_) - 1;
  std::nth_element(tied.begin(), last, tied.end());
  last_of_tie_ = *last;
}

}  // namespace bayesift
