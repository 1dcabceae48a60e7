#pragma once

#include <span>
#include <vector>

#include "model/column_model.hpp"
#include "model/description.hpp"
#include "model/feature_finder.hpp"
#include "text/tokenizer.hpp"
#include "train/families.hpp"
#include "train/tuning_rows.hpp"
#include "train/views.hpp"

namespace bayesift {

/// The order of a model's views: those of each family, one for each column, then the SVM's.
struct ViewLayout {
  explicit ViewLayout(const Description& description);

  std::size_t first_column;
  /// The SVM's view is 0 for a kind that has none.
  std::size_t svm;
  /// The number of views, rounded up to whole vectors.
  std::size_t width;
};

/// Scores rows by every view, exactly as a model trained without the row and its copies would. One
/// for each thread.
class LeaveOneOut {
 public:
  /// Unless `rows_are_counted`, a row that cannot have been counted is scored as it is.
  LeaveOneOut(const Families& families, const ColumnModel& columns, const Description& description,
              bool rows_are_counted);

  /// Class after class, ViewLayout::width numbers for each, the SVM's left 0. Valid until the next
  /// call. Empty if the row's class has no other rows.
  std::span<float> score(const TuningRow& row);

 private:
  void find_features(std::string_view text);
  void find_grams(std::span<const std::uint32_t> words, std::span<const std::uint32_t> unknown);
  bool could_be_counted(const TuningRow& row) const;
  void score_family(std::size_t index, const Removal& removal);
  void score_columns(const SampledRow& row, const Removal& removal);

  const Families& families_;
  const ColumnModel& columns_;
  const ViewLayout layout_;
  ViewContext context_;
  const bool rows_are_counted_;

  Tokenizer tokenizer_;
  FeatureFinder finder_;
  /// By family, with `removed` for a row of weight 1.
  std::vector<Buffer<FeatureUse>> uses_;
  /// How often each gram occurs in the row; all 0 between rows.
  Buffer<std::uint32_t> gram_times_;
  std::size_t unknown_words_ = 0;

  CountBlock block_;
  std::vector<ViewValues> differences_;
  std::vector<double> class_sums_;
  std::vector<float> scores_;
};

}  // namespace bayesift
