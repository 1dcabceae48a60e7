#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/input.hpp"

namespace bayesift::labelling {

/// Rows are numbered from 0.
using Row = std::uint32_t;
/// Indices into Record::names.
using LabelIds = std::vector<std::uint32_t>;

inline constexpr std::size_t kMaxLabels = 1000;

/// What is known of the user's file.
struct Layout {
  /// Another for each file that is taken in.
  std::string id = {};
  std::string name = {};
  std::vector<std::string> columns = {};
  /// For each column, the type of all its cells that are not empty, or else `string`.
  std::vector<CellType> types = {};
  std::vector<std::size_t> text_columns = {};
  std::size_t rows = 0;
};

/// What a person said of a row.
struct Answer {
  /// Chosen by the page, so that an answer which is sent twice is taken once.
  std::string id;
  Row row;
  /// None if the row was skipped.
  std::optional<LabelIds> labels;
};

/// All that a person has done. Rows hold labels by number, so renaming, joining and removing a
/// label change its name alone, and can be undone.
struct Record {
  Layout layout = {};
  /// Labels of one name are joined, and one whose name is empty is removed.
  std::vector<std::string> names = {};
  /// The names before the latest `rename`.
  std::vector<std::string> earlier_names = {};
  /// Whether a row may have any number of labels.
  bool several = false;
  /// The oldest first. Of a row's answers the latest holds.
  std::vector<Answer> answers = {};

  // Each of these three throws DataError if it cannot be done.

  /// The label of that name, in any letter case. It is added if there is none.
  std::uint32_t add_label(std::string_view name);
  /// With the name of another label this joins the two, and with a blank one it removes the label.
  void rename(std::uint32_t label, std::string_view name);
  void undo_rename();

  std::string to_json() const;
  /// Throws DataError, which names `path`, if `text` is not a sound record.
  static Record from_json(std::string_view text, std::string_view path);
};

/// 48 hexadecimal digits that nobody can guess.
std::string random_id();

}  // namespace bayesift::labelling
