#include "train/feature_filter.hpp"

#include <algorithm>

#include "base/best.hpp"
#include "base/parallel.hpp"

namespace bayesift {
namespace {

/// Most phrases occur in one row only. From this many phrases on, those add little accuracy and
/// most of the time and size, so the kinds that tune themselves skip them.
constexpr std::uint64_t kManyPhrases = 500'000;
/// This much text nearly always has that many, which is known before they are counted.
constexpr std::size_t kManyTokens = 800'000;
/// From this many phrases on, the SVM is as accurate without those of under five rows, which are
/// most.
constexpr std::uint64_t kManyPhrasesForSvm = 2'000'000;
/// Likewise, beyond this many counts of phrases only the commonest are scored. That bounds the
/// memory of weighing and of predicting, however much text there is.
constexpr std::uint64_t kMostScoredCounts = 12'000'000;
constexpr std::size_t kHighestFloor = 1 << 14;

}  // namespace

bool has_many_phrases(std::size_t kept_tokens) { return kept_tokens >= kManyTokens; }

double floor_of_commonest_phrases(const CountTable& table, double row_weight, std::uint64_t most,
                                  bool multi_label, const Execution& execution) {
  const std::vector<Shard> shards = table.shards();
  // By a phrase's total, in rows.
  std::vector cells(worker_count(execution), std::vector<std::uint64_t>(kHighestFloor + 1));
  parallel_for(execution, "weighing", shards.size(), [&](std::size_t task, unsigned worker) {
    table.for_each_feature(
        shards[task], [&, per_row = 1 / row_weight](const CountedFeature& feature) {
          const double rows = total_of(feature.counts(), multi_label) * per_row + 0.5;
          const auto bin = static_cast<std::int64_t>(std::min<double>(rows, kHighestFloor));
          cells[worker][bin] += feature.length() > 1 ? feature.counts().size() : 0;
        });
  });
  std::uint64_t scored = 0;
  for (std::size_t rows = kHighestFloor; rows > 0; --rows) {
    for (const auto& own : cells) scored += own[rows];
    if (scored > most) return (static_cast<double>(rows) + 0.5) * row_weight;
  }
  return 0;
}

FeatureFilter::FeatureFilter(const CountTable& table, Extent extent, const Options& options,
                             const Execution& execution)
    : table_(table) {
  if (options.min_count > 1) word_floor_ = phrase_floor_ = static_cast<double>(options.min_count);
  if (tunes_itself(options.kind) &&
      (table_.phrases() >= kManyPhrases || has_many_phrases(extent.kept_tokens))) {
    phrase_floor_ = std::max(phrase_floor_, repeated_floor(extent.row_weight));
  }
  if (extent.has_phrase_svm) {
    svm_word_floor_ = repeated_floor(extent.row_weight);
    svm_phrase_floor_ = svm_word_floor_ * (table_.phrases() >= kManyPhrasesForSvm ? 3 : 1);
  }
  if (options.max_features != 0) {
    keep_most_frequent(options.max_features, options.multi_label);
  } else if (tunes_itself(options.kind) && table_.most_cells() > kMostScoredCounts) {
    phrase_floor_ = std::max(phrase_floor_,
                             floor_of_commonest_phrases(table, extent.row_weight, kMostScoredCounts,
                                                        options.multi_label, execution));
  }
}

void FeatureFilter::keep_most_frequent(std::size_t count, bool multi_label) {
  const auto for_each_admitted = [&](auto visit) {
    table_.for_each_feature([&](const CountedFeature& feature) {
      const double total = total_of(feature.counts(), multi_label);
      if (admits(feature, total)) visit(feature, total);
    });
  };
  // One more than is kept shows whether any is left out.
  Best<double, std::greater<>> totals(count + 1);
  for_each_admitted([&](const CountedFeature&, double total) { totals.offer(total); });
  const std::vector<double> highest = totals.take();
  if (highest.size() <= count) return;
  word_floor_ = highest[count - 1];
  phrase_floor_ = std::max(phrase_floor_, word_floor_);

  Best<std::string, std::less<>> tied(std::count(highest.begin(), highest.end() - 1, word_floor_));
  for_each_admitted([&](const CountedFeature& feature, double total) {
    if (total == word_floor_) tied.offer(table_.spell(feature.words()));
  });
  last_of_tie_ = tied.take().back();
}

}  // namespace bayesift
