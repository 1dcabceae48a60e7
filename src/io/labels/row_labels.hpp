#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/arena.hpp"
#include "base/string_map.hpp"
#include "io/labels/label_parser.hpp"

namespace bayesift::io {

/// Makes the cell of Rows::labels for each row of a source. Rows repeat their labels, so it
/// remembers what it has made, and then no form of labels costs more than a look-up.
class RowLabels {
 public:
  using Problem = LabelParser::Problem;

  /// `column` names the first column of the labels. The others must outlive it.
  RowLabels(const LabelForm& form, const Request& request, std::string column)
      : form_(form), request_(request), parser_(form, request), column_(std::move(column)) {}

  /// Sets `labels` for a row's `cells`. They last as long as `arena` does.
  Problem read(Cells cells, std::string_view& labels, Arena& arena) {
    const std::string_view key = cells.size() == 1 ? cells[0] : key_of(cells);
    const auto found = made_.find(key);
    if (found == made_.end()) return read_anew(cells, key, labels, arena);
    labels = found->second;
    return {};
  }

  /// The labels that were met since the last call and that no list had set apart.
  std::vector<std::string> take_new_labels() { return std::exchange(new_labels_, {}); }

 private:
  std::string_view key_of(Cells cells);
  Problem read_anew(Cells cells, std::string_view key, std::string_view& labels, Arena& arena);
  Problem check_count() const;

  const LabelForm& form_;
  const Request& request_;
  LabelParser parser_;
  std::string column_;
  std::string key_;
  StringMap<std::string_view> made_;
  Arena kept_;
  std::size_t kept_bytes_ = 0;
  std::vector<std::string> new_labels_;
};

}  // namespace bayesift::io
