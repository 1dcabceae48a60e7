#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/predictions.hpp"

namespace bayesift {

/// How many rows were given one label.
struct LabelShare {
  std::uint32_t class_index;  ///< Into Model::classes().
  std::uint64_t rows;
  /// Of all the rows, the unsure ones too. A multi-label model's shares may add up to more than 1.
  double share;
};

/// How some rows were labelled.
struct Distribution {
  std::uint64_t rows = 0;
  /// The rows that were given no label.
  std::uint64_t unsure = 0;
  /// The commonest first, then by index.
  std::vector<LabelShare> classes;
};

/// The rows that have one value in the column that a summary is split by.
struct Group {
  std::string value;
  /// Lists only the labels that were given.
  Distribution distribution;
};

struct Summary {
  /// Lists every class of the model.
  Distribution total;
  /// By value: numbers and year-first dates in their order. Empty if the rows came without groups.
  std::vector<Group> groups;
};

/// Counts predictions as they stream by. `add` may be called from several threads at once, and the
/// result does not depend on the order of the calls.
class Summarizer {
 public:
  static constexpr std::size_t kMaxGroups = 1'000'000;

  /// `classes` is the size of Model::classes().
  explicit Summarizer(std::size_t classes);
  Summarizer(Summarizer&&) noexcept;
  Summarizer& operator=(Summarizer&&) noexcept;
  ~Summarizer();

  /// `groups` has each row's value to split by, or is empty. Values are trimmed, and those that
  /// differ only by letter case are one. Throws DataError past `kMaxGroups` different ones.
  void add(const Predictions& predictions, std::span<const std::string_view> groups = {});

  Summary summary() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bayesift
