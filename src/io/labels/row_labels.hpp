#pragma once

#include <xxhash.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/arena.hpp"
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

  /// What was made for a row with the same `cells`, if that is remembered.
  const std::string_view* find(Cells cells) {
    const auto found = made_.find(key_of(cells));
    return found == made_.end() ? nullptr : &found->second;
  }

  /// Sets `labels` for a row's `cells`. They last as long as both this and `arena` do. A cell that
  /// is the column's name is never remembered, since its row may be the header again.
  Problem read(Cells cells, std::string_view& labels, Arena& arena);

  /// The labels that were met since the last call and that no list had set apart.
  std::vector<std::string> take_new_labels() { return std::exchange(new_labels_, {}); }

 private:
  struct Hash {
    using is_avalanching = void;
    std::size_t operator()(std::string_view key) const {
      return XXH3_64bits(key.data(), key.size());
    }
  };

  std::string_view key_of(Cells cells) { return cells.size() == 1 ? cells[0] : joined_key(cells); }
  std::string_view joined_key(Cells cells);
  Problem check_count() const;

  const LabelForm& form_;
  const Request& request_;
  LabelParser parser_;
  std::string column_;
  std::string key_;
  /// Its keys and values are in `kept_`.
  boost::unordered_flat_map<std::string_view, std::string_view, Hash> made_;
  Arena kept_;
  std::size_t kept_bytes_ = 0;
  std::vector<std::string> new_labels_;
};

}  // namespace bayesift::io
