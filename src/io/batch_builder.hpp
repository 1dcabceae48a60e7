#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.hpp"
#include "bayesift/input.hpp"
#include "io/feed.hpp"

namespace bayesift::io {

/// A feed, and where its columns stand among those of all the sources.
struct PlacedFeed {
  std::unique_ptr<Feed> feed;
  std::vector<std::size_t> places;
};

/// What is done to some rows that the user should hear of.
enum class Remark { joined_spill, repeated_header, late_key, no_text_key };
constexpr std::size_t kRemarks = 4;

/// What befell the records of a chunk. Lines count from the chunk's start.
struct Findings {
  struct Problem {
    std::uint64_t line;
    std::string what;
  };
  struct Tally {
    std::uint64_t rows = 0;
    std::uint64_t first_line = 0;
  };
  /// How many problems are told one by one.
  static constexpr std::size_t kExamples = 5;

  std::uint64_t bad_rows = 0;
  std::vector<Problem> problems;
  std::array<Tally, kRemarks> remarks;
};

/// Makes batches of rows from records. Each worker has one.
class BatchBuilder {
 public:
  /// `width` is the number of columns of all the sources, and `schema` has the inputs of a row.
  BatchBuilder(const Request& request, const Schema& schema, std::size_t width)
      : request_(request), schema_(schema), width_(width) {}

  /// Starts on a chunk's records. All three must outlive the work on them.
  void start(const PlacedFeed& source, const Records& records, Findings& findings);
  /// The next rows, valid until the next call. They end before a bad row, unless those are skipped.
  std::optional<Batch> next();

 private:
  using Problem = std::optional<std::string>;

  void resize(std::size_t rows);
  Problem add(const Record& record);
  Problem place_cells(const Record& record);
  void place_members(const Record& record);
  Problem find_uncomputed() const;
  Problem join_spill(const Record& record);
  bool repeats_header() const;
  std::string_view text();
  Problem read_label(std::string_view& label);
  Problem read_label_list(const std::vector<std::string>& labels, std::string_view& label);
  Problem spreadsheet_artefact(std::string_view label);
  Problem read_numbers();
  Problem read_number(std::size_t column, double& number) const;
  std::size_t index_of(std::size_t column) const {
    return rows_ * width_ + source_->places[column];
  }
  std::string_view cell(std::size_t column) const { return cells_[index_of(column)]; }
  std::string_view value(std::size_t column) const;
  void remark(Remark remark, const Record& record);

  const Request& request_;
  const Schema& schema_;
  std::size_t width_;
  const PlacedFeed* source_ = nullptr;
  const Feed* feed_ = nullptr;
  const Records* records_ = nullptr;
  Findings* findings_ = nullptr;
  std::size_t next_record_ = 0;

  bool has_keys_ = false;

  std::size_t rows_ = 0;
  std::vector<std::string_view> cells_;
  std::vector<CellType> types_;
  std::vector<std::string_view> other_members_;
  std::vector<std::string_view> texts_;
  std::vector<std::string_view> labels_;
  std::vector<double> weights_;
  std::vector<double> numbers_;
  std::vector<std::string_view> categories_;
  Arena arena_;
  std::string joined_;
};

}  // namespace bayesift::io
