#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/formats/records.hpp"
#include "io/labels/list_syntax.hpp"
#include "io/request.hpp"

namespace bayesift::io {

/// How a source writes its labels, as far as one cell cannot tell.
struct LabelForm {
  /// The cell has fastText's labels, with spaces between them.
  bool is_spaced = false;
  bool may_have_lists = true;
  /// Even "[a]" is a list.
  bool has_bare_lists = false;
  /// If not 0, each list has so many of 0 and 1, and a label is the position of a 1.
  std::size_t positions = 0;
  /// If not empty, each of the columns has 0 and 1, for the label that is its name.
  std::vector<std::string> names = {};
};

/// The form of the first cells of one or more `columns`. They have `names` if each may be a
/// label's.
LabelForm find_label_form(std::span<const Cells> columns, std::vector<std::string> names,
                          const Request& request);

/// Whether a cell says that a label applies, as 1, true, yes and x do, or that it does not.
std::optional<bool> parse_mark(std::string_view cell);

/// False for JSON that is empty, or that mostly holds something else than labels.
bool may_be_labels(Cells cells);

/// Finds the labels in a row's cells. Each thread needs its own.
class LabelParser {
 public:
  using Problem = std::optional<std::string>;

  /// Both must outlive it.
  LabelParser(const LabelForm& form, const Request& request) : form_(form), request_(request) {}

  /// Reads a row's cell of each column. What follows describes the row, if there is no problem.
  Problem parse(Cells cells);

  /// The labels are all different. Each is in its one spelling, or else in the model's.
  const std::vector<std::string>& labels() const { return labels_; }
  /// Whether they came from one cell that is no list, so that a separator may still divide them.
  bool is_plain() const { return is_plain_; }
  /// Whether the row said of each label that it does or does not apply.
  bool is_marked() const { return is_marked_; }
  /// Returns the labels as one cell of Rows::labels.
  std::string joined() const;

 private:
  Problem add_cell(std::string_view cell);
  Problem add_list(const List& list, std::string_view cell);
  Problem add_if_marked(std::string_view mark, std::string_view label);
  void add(std::string_view label);

  const LabelForm& form_;
  const Request& request_;
  std::vector<std::string> labels_;
  bool is_plain_ = true;
  bool is_marked_ = false;
  Arena arena_;
};

/// A `label` in its one spelling, or as the model that the rows are for has it.
std::string label_as_read(std::string_view label, const Request& request);

/// Whether `cell` is a label of the model that the rows are for, or lists one.
bool is_known_label(std::string_view cell, const Request& request);

}  // namespace bayesift::io
