#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "model/column_model.hpp"
#include "model/feature_finder.hpp"
#include "train/families.hpp"
#include "train/svm_plan.hpp"

namespace bayesift {

/// A training row, as the views get it when it is held out.
struct HeldOutRow {
  /// Its place among the grouped rows of the training set.
  std::size_t index;
  /// What its group added to the counts. Every row of the group is taken to have all its features.
  Removal removal;
  /// What the rows of its group that have the same cells added to the tallies of the columns.
  Removal removal_of_cells;
  /// The key of each of its tokens.
  std::span<const Key> tokens;
  /// Its words and phrases, by family. The values are the numbers of their count vectors.
  std::span<const Matches> matches;
  /// The count vectors of the grams of its words that are not in the vocabulary.
  std::span<const std::uint32_t> grams_of_unknown_words;
  /// Its numeric and category cells.
  Rows cells;
  /// If there are any, only these classes need scores. They ascend, and include those of `removal`.
  std::span<const std::uint32_t> shortlist = {};
};

/// Where a view writes the scores of a held-out row.
struct ScoreTable {
  float* first;
  std::size_t stride;

  /// There is room for one number for each of the view's scores.
  float* of_class(std::size_t class_index) const { return first + class_index * stride; }
};

/// The weights of a model, while the views add theirs.
struct WeightSums {
  std::vector<UnpackedWeights> families;
  std::vector<double> intercepts;
  std::vector<double> column_weights;
  std::vector<float> vector_weights = {};
  ListedWeights side = {};
};

/// One way to score rows. It gives held-out scores, on which the mix is fitted, and then the
/// weights that give those scores to new rows. Immutable: threads may share one.
class View {
 public:
  struct Score {
    /// The coefficient that the mix is drawn toward when there are few rows to fit it on.
    double default_coefficient = 0;
    /// Whether it helps to rank the classes roughly before any mix is known.
    bool ranks_rivals = false;
    /// What the pull toward the default is divided by.
    double leeway = 1;
  };
  /// Scores that are alike share their pull, as the eight of a family do. One that stands alone
  /// needs this leeway to have as much of a say.
  static constexpr double kLeewayAlone = 8;
  /// Writes a row's scores as a model that never saw the row would give them. One thread uses it.
  using Scorer = std::function<void(const HeldOutRow& row, ScoreTable scores)>;

  virtual ~View() = default;

  /// The scores that it gives each class. The mix has a coefficient for each.
  virtual std::vector<Score> scores() const = 0;
  virtual Scorer make_scorer() const = 0;
  /// Adds the weights of its scores, each times its coefficient. The view must outlive `sums`.
  virtual void add_weights(std::span<const double> coefficients, WeightSums& sums,
                           const Execution& execution) const = 0;
};

/// The scorer of a view that has worked out `count` scores for each class of each held-out row.
inline View::Scorer stored_scorer(std::span<const float> stored, std::size_t classes,
                                  std::size_t count = 1) {
  return [=](const HeldOutRow& row, ScoreTable scores) {
    for (std::size_t c = 0; c < classes; ++c) {
      std::copy_n(&stored[(row.index * classes + c) * count], count, scores.of_class(c));
    }
  };
}

// The arguments of each of these must outlive the view.

/// Eight Naive Bayes scores for each family of features.
std::unique_ptr<View> make_bayes_view(const TrainingSet& set, const Families& families);
/// One score for each numeric or category column.
std::unique_ptr<View> make_column_view(const TrainingSet& set);
/// A Gaussian for each class, all with one covariance, over the vectors of the kept rows.
std::unique_ptr<View> make_vector_view(const TrainingSet& set, const Execution& execution);
/// Scores for the words that follow a negator: against their usual classes, and by their own
/// counts.
std::unique_ptr<View> make_negation_view(const TrainingSet& set, const Families& families,
                                         const Execution& execution);
/// An SVM for each class against the rest, on words and grams that are valued by their rarity.
std::unique_ptr<View> make_word_svm_view(const TrainingSet& set, const Families& families,
                                         const SvmPlan& plan, const Execution& execution);
/// The NB-weighted SVM of Wang and Manning (2012), on the words and phrases of several rows.
std::unique_ptr<View> make_phrase_svm_view(const TrainingSet& set, const Families& families,
                                           const SvmPlan& plan, const Execution& execution);
/// Two scores from unlabelled `texts`: by Naive Bayes that is trained on its own guesses for them
/// too, and by their latent topics.
std::unique_ptr<View> make_unlabelled_view(const TrainingSet& set, const Families& families,
                                           const KeptRows& texts, const Execution& execution);

}  // namespace bayesift
