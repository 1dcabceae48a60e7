#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bayesift {

/// A column that has a dense vector for each row, such as a sentence encoder gives.
struct VectorColumn {
  std::string name = {};
  /// How many numbers each vector has. It is 0 if there is no such column.
  std::size_t size = 0;
  /// For front ends that make the vectors: the encoder with its revision, and a digest of its
  /// files. The library only keeps these, and merges no models that differ in them.
  std::string encoder = {};
  std::string encoder_digest = {};

  bool operator==(const VectorColumn&) const = default;
};

/// The names of the columns that a model reads. It is saved in the model, so that the same columns
/// are found again at prediction. `text` is empty when the texts came without a name.
struct Schema {
  std::vector<std::string> text = {};
  std::vector<std::string> numeric = {};
  std::vector<std::string> category = {};
  std::string label = {};
  /// For front ends whose labels need not be strings; the library only keeps it.
  std::string label_type = {};
  /// The column that said how much each row counts. Labelled rows that have it are weighed by it.
  std::string weight_column = {};
  /// These take the place of `label` if the labels came from InputOptions::label_columns.
  std::vector<std::string> label_columns = {};
  VectorColumn vector = {};
  /// Whether many rows were picked for being hard, and so are no fair sample. Such a model gives no
  /// estimates of true shares, and nor does any that is made from it.
  bool rows_were_chosen = false;

  /// Whether a row has cells to be scored by, besides any text.
  bool has_cells() const { return !numeric.empty() || !category.empty() || vector.size != 0; }

  bool operator==(const Schema&) const = default;
};

/// Stands before each label of a row, in place of Options::label_separator between them, where a
/// label itself holds that separator.
inline constexpr std::string_view kLabelMark = "\x1F";

/// A view of some rows; it owns nothing. Strings are UTF-8. Every span but `texts` may be empty.
struct Rows {
  /// Each row has a text, which may be empty. Several text columns are joined by line feeds.
  std::span<const std::string_view> texts = {};
  /// A labelled row has one cell here. Several labels are joined by Options::label_separator, or
  /// each follows a kLabelMark.
  std::span<const std::string_view> labels = {};
  /// A row's weight is finite and not negative. If there are no weights, every row weighs 1.
  std::span<const double> weights = {};
  /// Each row in turn has a number for each of Schema::numeric. NaN is a missing cell.
  std::span<const double> numbers = {};
  /// Each row in turn has a value for each of Schema::category. An empty one is a missing cell.
  std::span<const std::string_view> categories = {};
  /// Each row in turn has the finite numbers of Schema::vector. Only a vector's direction counts,
  /// so one of zeros is a missing cell.
  std::span<const float> vectors = {};

  std::size_t size() const { return texts.size(); }
  double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
  Rows slice(std::size_t first, std::size_t count) const;
};

/// Rows held in memory. Not safe to change from two threads at once.
class Dataset {
 public:
  /// Copies `rows`, which must have the same columns as those appended before.
  void append(const Rows& rows);

  /// The rows at `indices`, in that order. They share this dataset's strings, and may outlive it.
  Dataset select(std::span<const std::size_t> indices) const;

  /// The view is valid until the next `append`.
  Rows rows() const { return {texts_, labels_, weights_, numbers_, categories_, vectors_}; }
  std::size_t size() const { return texts_.size(); }

 private:
  std::vector<std::shared_ptr<const void>> storage_;
  std::vector<std::string_view> texts_;
  std::vector<std::string_view> labels_;
  std::vector<double> weights_;
  std::vector<double> numbers_;
  std::vector<std::string_view> categories_;
  std::vector<float> vectors_;
};

}  // namespace bayesift
