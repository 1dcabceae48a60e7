#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/columns/layout.hpp"
#include "io/formats/table.hpp"
#include "io/reading_plan.hpp"

namespace bayesift::io {

/// An open source whose start has been looked at: its columns are known, and then what they are
/// for.
class Feed {
 public:
  Feed(const Source& source, const Request& request);
  Feed(std::unique_ptr<Table> table, const Request& request);

  /// The sample is valid until the first `take`.
  const ColumnSample& sample() const { return sample_; }
  /// Whether it is known to have no row, good or bad.
  bool is_empty() const { return sample_.is_whole && sample_.rows() == 0 && !first_problem_; }
  /// Makes a column of the value that `name` finds inside another column, if the sample has one.
  void add_nested_column(const std::string& name);
  void choose_columns(const Request& request);

  enum class Taken { nothing, unparsed, parsed };
  /// Fills `chunk` as Table::take does, starting at the first record below the header.
  Taken take(Chunk& chunk);
  /// Whether `take` would return at once, after waiting up to so long for that.
  bool ready(int milliseconds) { return !sampled_.empty() || table_->ready(milliseconds); }
  /// Whether all that is left is one chunk, already read.
  bool is_small() const { return sample_.is_whole && sampled_.size() <= 1; }

  const Table& table() const { return *table_; }
  const Layout& layout() const { return layout_; }
  const ReadingPlan& plan() const { return plan_; }
  const Roles& roles() const { return plan_.roles; }
  /// How many rows below the header were passed over.
  std::uint64_t skipped_rows() const { return skipped_rows_; }
  bool has_header() const { return has_header_; }
  /// Whether a blank line is a text to label, which keeps the answers in step with the lines.
  bool keeps_blank_lines(const Request& request) const {
    const Shape& shape = table_->shape();
    return !request.labelled &&
           (layout_.width() == 1 || shape.has_spaced_labels || shape.is_ragged);
  }

 private:
  void read_sample();
  std::vector<Cells> first_rows() const;
  void find_layout(const Request& request);
  std::vector<std::string> take_header(const Request& request);
  void drop_rows(std::uint64_t count);
  void gather_sample(bool skip_bad_rows);
  void add_to_sample(const Records& records, const Record& record);
  void filter_sample(const RowFilter& filter);
  void note_unnamed_columns();

  std::unique_ptr<Table> table_;
  /// The source's name without its folder and ending.
  std::string file_label_;
  std::deque<Chunk> sampled_;
  bool has_ended_ = false;
  Layout layout_;
  bool has_header_ = false;
  std::uint64_t skipped_rows_ = 0;
  ColumnSample sample_;
  Arena nested_cells_;
  std::optional<std::string> first_problem_;
  ReadingPlan plan_;
};

}  // namespace bayesift::io
