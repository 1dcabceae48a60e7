#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.hpp"
#include "bayesift/input.hpp"
#include "io/feed.hpp"
#include "io/labels/row_labels.hpp"

namespace bayesift::io {

/// A feed, and where its columns stand among those of all the sources.
struct PlacedFeed {
  std::unique_ptr<Feed> feed;
  std::vector<std::size_t> places;
};

/// Something that was done to a row, which the user should hear of.
enum class Warning {
  joined_spill,
  repeated_header,
  late_key,
  no_text_key,
  no_labels,
  listed_texts
};
constexpr std::size_t kWarnings = 6;

/// The errors and warnings about the records of a chunk. Lines count from the chunk's start.
struct Diagnostics {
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
  std::array<Tally, kWarnings> warnings;
  /// The rows that did not meet InputOptions::where.
  std::uint64_t filtered_rows = 0;
  /// The labels that RowLabels::take_new_labels gave for this chunk.
  std::vector<std::string> new_labels;
};

/// Makes batches of rows from records. Each worker has one.
class BatchBuilder {
 public:
  /// `width` is the number of columns of all the sources, and `schema` has the inputs of a row.
  BatchBuilder(const Request& request, const Schema& schema, std::size_t width)
      : request_(request), schema_(schema), width_(width) {}

  /// Starts on a chunk's records. The chunk and `diagnostics` must outlive the work on them.
  void start(const std::shared_ptr<const PlacedFeed>& source, const Chunk& chunk,
             Diagnostics& diagnostics);
  /// The next rows, valid until the next call. They end before a bad row, unless those are skipped.
  std::optional<Batch> next();

 private:
  using Problem = std::optional<std::string>;

  void resize(std::size_t rows);
  Problem add(const Record& record);
  Problem place_cells(const Record& record);
  void place_members(const Record& record);
  void place_nested_values();
  Problem find_uncomputed() const;
  Problem join_spill(const Record& record);
  bool repeats_header() const;
  Cells label_cells();
  Problem check_labels(const Record& record);
  bool is_total(const Record& record) const;
  Problem read_numbers();
  Problem read_number(std::size_t column, double& number) const;
  void read_categories();
  Problem read_vector();
  std::string_view text_of(std::size_t column);
  std::string_view whole_text();
  Problem add_listed_texts(const Record& record);
  void repeat_row();
  void warn(Warning warning, const Record& record);

  std::size_t index_of(std::size_t column) const { return rows_ * width_ + places_[column]; }
  std::string_view cell(std::size_t column) const { return cells_[index_of(column)]; }
  bool has_type(std::size_t column, CellType type) const {
    return !types_.empty() && types_[index_of(column)] == type;
  }
  bool lists_strings(std::size_t column) const {
    return has_type(column, CellType::json) && cell(column).starts_with("[\"");
  }

  const Request& request_;
  const Schema& schema_;
  std::size_t width_;

  std::shared_ptr<const PlacedFeed> source_;
  const std::size_t* places_ = nullptr;
  const Feed* feed_ = nullptr;
  const ReadingPlan* plan_ = nullptr;
  bool has_keys_ = false;
  std::optional<RowLabels> row_labels_;

  const Records* records_ = nullptr;
  bool is_last_chunk_ = false;
  Diagnostics* diagnostics_ = nullptr;
  std::size_t next_record_ = 0;

  std::size_t rows_ = 0;
  std::vector<std::string_view> cells_;
  std::vector<CellType> types_;
  std::vector<std::string_view> other_members_;
  std::vector<std::string_view> texts_;
  std::vector<std::string_view> labels_;
  std::vector<double> weights_;
  std::vector<double> numbers_;
  std::vector<std::string_view> categories_;
  std::vector<float> vectors_;
  std::vector<std::string_view> label_cells_;
  Arena arena_;
  std::string joined_;
};

}  // namespace bayesift::io
