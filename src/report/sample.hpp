#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bayesift/model.hpp"
#include "bayesift/predictions.hpp"
#include "bayesift/rows.hpp"

namespace bayesift::report {

/// A copy of one row, with the class that a model gave it, or else found likeliest.
struct Example {
  Model model;
  Guess guess;
  /// A very long text is cut short.
  Dataset row;

  std::string_view text() const { return row.rows().texts[0]; }
  const std::string& label() const { return model.classes()[guess.class_index].label; }
  /// Its weights speak for `guess`, even if the text that is left would get another class.
  Explanation explain() const { return model.explain(row.rows(), 0, guess.class_index); }
};

/// The few examples with the lowest keys of all that are offered.
class Shortlist {
 public:
  /// A rank, and a hash of the row that settles ties and keeps out its copies.
  using Key = std::pair<double, std::uint64_t>;

  explicit Shortlist(std::size_t capacity) : capacity_(capacity) {}

  void offer(Key key, const Model& model, const Rows& row, Guess guess);
  /// Returns the examples in the order of their keys.
  std::vector<const Example*> examples() const;

 private:
  std::size_t capacity_;
  std::map<Key, Example> examples_;
};

/// The rows that a report can show: for each label a random few, and the least sure of all. Which
/// they are depends on their content alone. Threads may share one.
class Sample {
 public:
  void add(const Model& model, const Rows& rows, const Predictions& predictions);

  /// Rows that were given `label` as their likeliest, in random order.
  std::vector<const Example*> of_label(std::string_view label) const;
  /// The least sure first.
  std::vector<const Example*> least_sure() const { return least_sure_.examples(); }

  /// `add` holds this mutex. Hold it to read while another thread may add.
  std::mutex& mutex() const { return mutex_; }

 private:
  /// The models of two folds may spell one label in different letter cases.
  std::string key_of(std::string_view label) const;

  mutable std::mutex mutex_;
  bool keep_label_case_ = false;
  std::map<std::string, Shortlist> by_label_;
  Shortlist least_sure_{10};
};

}  // namespace bayesift::report
