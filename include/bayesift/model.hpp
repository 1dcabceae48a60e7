#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/class_count.hpp"
#include "bayesift/execution.hpp"
#include "bayesift/options.hpp"
#include "bayesift/predictions.hpp"
#include "bayesift/rows.hpp"

namespace bayesift {

struct ClassInfo {
  /// The commonest of `spellings`.
  std::string label;
  std::uint64_t rows = 0;
  /// Each way that the rows wrote the label, sorted. They differ only by letter case.
  std::vector<std::string> spellings;
};

/// How the held-out rows of one class fared.
struct ClassEstimate {
  std::uint64_t rows;
  /// The class's share in the mix of labels that the model's probabilities take for granted.
  double share;
  /// The share of its rows that got their label.
  double recall;
  /// The means over its rows of Prediction::known, and of the probability of the likeliest class.
  double known;
  double confidence;
};

/// What leave-one-out on a sample of the training rows says of a model. Copies and near-copies are
/// left out together and count as one row. Corrections are not in the sample.
struct Estimate {
  /// For a multi-label model, how often the likeliest label was one of the row's.
  double accuracy;
  std::uint64_t rows;
  /// The accuracy of always giving the commonest label.
  double baseline = 0;
  /// There is one for each class, but none for a multi-label model or a mix of format 1.
  std::vector<ClassEstimate> classes = {};
  /// If the model learned from unlabelled rows too, the accuracy on the same rows without those.
  std::optional<double> without_unlabelled = {};
};

/// A feature that speaks for a class. `score` orders the features of one class.
struct TellingFeature {
  std::string feature;
  double score;
};

class FileWatch;
class ModelParts;

/// A trained classifier. Immutable and cheap to copy: any number of threads may share one.
///
/// Each part of a model file is checked when it is first needed, so any call may throw ModelError.
class Model {
 public:
  /// Maps the file at `path`, which must not be overwritten in place while the model lives
  /// (replacing it, as `save` does, is safe).
  static Model load(const std::filesystem::path& path);
  /// Reads and checks a private copy of the file at `path`, which nothing can change afterwards.
  static Model load_copy(const std::filesystem::path& path);
  static Model from_bytes(std::string_view bytes);

  explicit Model(std::shared_ptr<const ModelParts> parts) : parts_(std::move(parts)) {}

  /// Replaces the file at `path` in one step, or throws FileError and leaves it as it was.
  /// The file is no more readable than any of `sources`, such as the data that the model reveals.
  void save(const std::filesystem::path& path,
            const std::vector<std::filesystem::path>& sources = {}) const;
  std::string to_bytes() const;
  /// Checks every byte now.
  void verify(const Execution& execution = {}) const;
  /// Throws FileError if the file that `load` mapped has since been overwritten in place, in which
  /// case no answer since then can be trusted. It costs one system call.
  void require_unchanged() const;

  const Options& options() const;
  const Schema& schema() const;
  /// The classes are in the byte order of their labels, which are case-folded for that unless
  /// Options::keep_label_case is set.
  std::span<const ClassInfo> classes() const;
  /// The index of the class that training would have given to `label`.
  std::optional<std::uint32_t> find_class(std::string_view label) const;
  std::uint64_t rows() const;
  /// The words, phrases and column values that the model holds.
  std::uint64_t features() const;
  std::uint64_t size_in_bytes() const;
  /// Only the kinds that tune themselves have one, and only from rows enough to tell.
  std::optional<Estimate> estimate() const;
  /// Whether it can update, forget and merge. A compacted model cannot, nor an nbsvm of format 1.
  bool has_counts() const;
  /// A compacted model holds weights alone. Any other reveals every word and phrase that it saw.
  bool is_compact() const;
  /// How many of its rows it holds word for word. Only the kinds that tune themselves hold any.
  std::uint64_t kept_rows() const;
  /// How many distinct texts without a label it has learned from, and holds word for word.
  std::uint64_t unlabelled_rows() const;
  /// How many texts have been corrected.
  std::uint64_t corrections() const;

  Predictions predict(const Rows& rows, const PredictOptions& options = {},
                      const Execution& execution = {}) const;

  /// Fills `out`, row after row, with the natural logarithm of each class's probability.
  void log_probabilities(const Rows& rows, std::span<double> out,
                         const Execution& execution = {}) const;

  /// The evidence for the class `of`, by default the likeliest, against the likeliest other one.
  Explanation explain(const Rows& rows, std::size_t row = 0,
                      std::optional<std::uint32_t> of = {}) const;
  /// Up to `count` different features of that explanation that speak for the prediction, the
  /// strongest first. It takes a fraction of the time.
  std::vector<std::string> reasons(const Rows& rows, std::size_t row, std::size_t count,
                                   std::optional<std::uint32_t> of = {}) const;

  /// For each class, up to `count` features, the most telling first.
  std::vector<std::vector<TellingFeature>> telling_features(std::size_t count,
                                                            const Execution& execution = {}) const;

  /// Visits each feature with its non-zero counts, in an order that depends on the features alone.
  void for_each_count(
      const std::function<void(std::string_view, std::span<const ClassCount>)>& visit) const;

  /// This is only for the library's own use.
  const ModelParts& parts() const { return *parts_; }

 private:
  std::shared_ptr<const ModelParts> parts_;
  std::shared_ptr<const FileWatch> source_;
};

}  // namespace bayesift
