#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/execution.hpp"
#include "bayesift/option_spec.hpp"
#include "bayesift/options.hpp"
#include "bayesift/rows.hpp"

namespace bayesift {

class Model;

enum class InputFormat { automatic, csv, tsv, lines, jsonl, json, fasttext, xlsx };

/// How files are read. What is left empty is found from the file; docs/input.md says how.
/// A column is given by its name or by its number from 1, and a list may hold "a,b" for two. A
/// value that is nested in JSON is named by its path, as "data.text".
struct InputOptions {
  std::vector<std::string> text_columns = {};
  std::string label_column = {};
  std::string weight_column = {};
  std::vector<std::string> numeric_columns = {};
  std::vector<std::string> category_columns = {};
  InputFormat format = InputFormat::automatic;
  std::string delimiter = {};
  std::string quote = {};
  /// Declared as two flags, "header" and "no-header".
  std::optional<bool> header = {};
  std::string encoding = {};
  std::string sheet = {};
  bool skip_bad_rows = false;
  /// In place of `label_column`: a column of 0 and 1 for each label, which is the column's name.
  std::vector<std::string> label_columns = {};
  /// In place of `label_column`: the rows of each file have its name as their label.
  bool label_from_file_name = false;
  /// Each cell is one label, even if it looks like a list or like labels that were joined.
  bool whole_labels = false;
  /// Conditions that a row must meet to be read, each "COLUMN=VALUE" or "COLUMN!=VALUE".
  std::vector<std::string> where = {};
  /// How many rows below the header are passed over.
  std::optional<std::uint64_t> skip_rows = {};
  /// A column that has a JSON array of numbers in each row.
  std::string vector_column = {};
  /// For a caller that makes the vectors itself, or needs none: no column of them is looked for.
  bool without_vectors = false;
};

std::span<const OptionSpec<InputOptions>> input_option_specs();

/// Where rows come from.
struct Source {
  /// A file, a folder or "-" for standard input. With `bytes` it is only a name, and nothing is
  /// opened.
  std::string path;
  /// The content of a file, which must outlive its reader.
  std::optional<std::string_view> bytes = {};
};

/// A column of a source. One without a header is named by its number: "column1".
struct ColumnPreview {
  std::string name;
  /// Its first few values that are not empty, cut short.
  std::vector<std::string> samples;
  /// Whether a model of `schema` would take its text from here. No column has it if that is
  /// unclear.
  bool is_text = false;
};

/// The columns of `source`, for a person to choose from.
std::vector<ColumnPreview> preview_columns(const Source& source, const InputOptions& input = {},
                                           const Schema& schema = {});
/// The same as Reader::for_predicting would find them for `model`.
std::vector<ColumnPreview> preview_columns(const Source& source, const InputOptions& input,
                                           const Model& model);

/// What a cell of JSON or of a workbook held.
enum class CellType : std::uint8_t {
  string,
  json,        ///< Any other value, as JSON text. The cell of a null is empty.
  absent,      ///< The record does not have the key.
  number,      ///< A number of a workbook.
  date,        ///< A date or time of a workbook, in ISO form.
  uncomputed,  ///< A formula with no stored result. The cell is "=" and the formula.
};

/// Some consecutive rows of a Reader. Its views last until the callbacks for it return.
struct Batch {
  Rows rows;
  /// Row after row, the cell of each of Reader::columns() as the file has it.
  std::span<const std::string_view> cells;
  std::size_t width = 0;
  /// For JSON and workbooks, the type of each cell. It is empty for other formats.
  std::span<const CellType> types = {};
  /// For JSON input, one a row: the members that no column holds, as `"key":value,` each.
  std::span<const std::string_view> other_members = {};
  /// The worker that has this batch. No two batches with the same one are handled at once.
  unsigned worker = 0;
  /// How many rows came before. Known only in the in-order step.
  std::uint64_t first_row = 0;

  std::string_view cell(std::size_t row, std::size_t column) const {
    return cells[row * width + column];
  }
};

/// The rows that InputOptions::skip_bad_rows left out.
struct SkippedRows {
  std::uint64_t count = 0;
  /// These say where the first few were, and what was wrong with them.
  std::vector<std::string> examples;
};

/// All the rows of a Reader.
struct LoadedRows {
  Dataset dataset;
  /// One a row: its trimmed cell in the extra column, if one was asked for.
  std::vector<std::string> extra;
};

/// The rows of some sources, one after another, to be read once. Opening it looks at the start of
/// each source and chooses the columns.
///
/// Throws FileError, DataError for content that cannot be read or is ambiguous, and UsageError for
/// an option that is wrong or names no column.
class Reader {
 public:
  using Visit = std::function<void(const Batch&)>;

  /// Labelled rows for a new model, which is to be given `options()` and `schema()`.
  static Reader for_training(std::vector<Source> sources, const InputOptions& input,
                             const Options& options);
  /// Labelled rows to evaluate, update, correct or forget with. The model's columns and labels tell
  /// which columns to take, and a source in which none looks like its labels is refused.
  static Reader for_model(std::vector<Source> sources, const InputOptions& input,
                          const Model& model);
  /// Rows to label. Those of a pipe are handed on as they arrive. They have weights only if
  /// `input` names a column of them.
  static Reader for_predicting(std::vector<Source> sources, const InputOptions& input,
                               const Model& model);
  /// The same where only a model's `schema` is at hand.
  static Reader for_predicting(std::vector<Source> sources, const InputOptions& input,
                               const Schema& schema);
  /// Only the texts of rows, for Trainer::add_unlabelled. `input` is that of the labelled rows:
  /// what it says of other columns, and its conditions, do not apply.
  static Reader for_unlabelled(std::vector<Source> sources, const InputOptions& input,
                               const Schema& schema);
  /// One row to label for each of `texts`, in a column "text". Other columns are missing cells.
  static Reader of_texts(std::vector<std::string> texts, const Schema& schema);

  Reader(Reader&&) noexcept;
  Reader& operator=(Reader&&) noexcept;
  ~Reader();

  /// Those given, but multi-label if training data lists several labels a row, as fastText's lines
  /// and JSON arrays can.
  const Options& options() const;
  const Schema& schema() const;
  /// The names of the columns of all the sources.
  std::span<const std::string> columns() const;
  /// The index in `columns()` for a name or a number from 1. The name of a nested value adds a
  /// column, which ends the life of earlier views of `columns()`; so call this before `read`.
  /// Throws UsageError, naming `option` (such as "by") and the columns, if there is none.
  std::size_t find_column(std::string_view name_or_number, std::string_view option) const;
  /// The same for a list, in which an item may be "a,b".
  std::vector<std::size_t> find_columns(std::span<const std::string> wanted,
                                        std::string_view option) const;
  /// One line for each different choice: `reviews.csv: text from "review", labels from "stars".`
  std::span<const std::string> choices() const;

  /// Calls `visit` for each batch, on several threads at once, and after it on the same thread
  /// `in_order`, for one batch at a time in the order of the rows. Either may be empty. No batch
  /// is empty. Progress is in bytes, under the stage "reading". Returns the number of rows; having
  /// none is an error only for labelled rows.
  std::uint64_t read(const Visit& visit, const Visit& in_order = {},
                     const Execution& execution = {});
  /// Reads every row into memory, with the cells of `extra_column`, an index into `columns()`.
  LoadedRows load(const Execution& execution = {}, std::optional<std::size_t> extra_column = {});

  /// What the user should hear of, a line each, the skipped rows among it. Whole after reading.
  std::vector<std::string> notes() const;
  const SkippedRows& skipped() const;

 private:
  class State;
  explicit Reader(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace bayesift
