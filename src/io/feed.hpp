#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/columns/layout.hpp"
#include "io/columns/numbers.hpp"
#include "io/columns/roles.hpp"
#include "io/formats/table.hpp"

namespace bayesift::io {

/// An open source whose start has been looked at: its columns are known, and then what they are
/// for.
class Feed {
 public:
  Feed(const Source& source, const Request& request);
  Feed(std::unique_ptr<Table> table, const Request& request);

  /// Valid until the first `take`.
  const ColumnSample& sample() const { return sample_; }
  /// Whether it is known to have no row, good or bad.
  bool is_empty() const { return sample_.is_whole && sample_.cells[0].empty() && !first_problem_; }
  void choose_columns(const Request& request);

  enum class Taken { nothing, unparsed, parsed };
  /// As Table::take, from the first record below the header.
  Taken take(Chunk& chunk);
  /// Whether `take` would return at once, after waiting up to so long for that.
  bool ready(int milliseconds) { return !sampled_.empty() || table_->ready(milliseconds); }
  /// Whether all that is left is one chunk, already read.
  bool is_small() const { return sample_.is_whole && sampled_.size() <= 1; }

  const Table& table() const { return *table_; }
  const Layout& layout() const { return layout_; }
  const Roles& roles() const { return roles_; }
  bool has_header() const { return has_header_; }
  /// A blank line among texts to label is an empty text, and keeps the answers in step with them.
  bool keeps_blanks(const Request& request) const {
    return !request.labelled && (layout_.width() == 1 || table_->shape().has_spaced_labels);
  }
  /// For the numbers of a column.
  DecimalMark decimal_mark(std::size_t column) const { return decimal_marks_[column]; }
  /// Whether some sampled row lists more than one label.
  bool lists_labels() const { return lists_labels_; }

 private:
  void read_sample();
  void find_layout(const Request& request);
  void drop_title(std::size_t header);
  void gather_sample(bool skip_bad_rows);
  void add_to_sample(const Records& records, const Record& record);
  void note_unnamed_columns();

  std::unique_ptr<Table> table_;
  std::deque<Chunk> sampled_;
  bool has_ended_ = false;
  Layout layout_;
  bool has_header_ = false;
  ColumnSample sample_;
  std::optional<std::string> first_problem_;
  Roles roles_;
  std::vector<DecimalMark> decimal_marks_;
  bool lists_labels_ = false;
};

}  // namespace bayesift::io
