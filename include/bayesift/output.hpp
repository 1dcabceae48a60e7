#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/execution.hpp"
#include "bayesift/input.hpp"
#include "bayesift/model.hpp"
#include "bayesift/option_spec.hpp"
#include "bayesift/predictions.hpp"

namespace bayesift {

/// `automatic` goes by the ending of Sink::name, and is CSV without one.
enum class OutputFormat { automatic, csv, tsv, jsonl, xlsx };

/// How labelled rows are written. docs/output.md shows each format.
struct OutputOptions {
  OutputFormat format = OutputFormat::automatic;
  /// The input's columns to write: all if empty, none for {"none"}.
  std::vector<std::string> keep = {};
  /// How many of the strongest reasons for each prediction to write.
  std::uint64_t reasons = 0;
  /// Leaves alone the cells that a spreadsheet would run as formulas.
  bool raw_cells = false;
  /// Starts CSV and TSV with a byte-order mark, by which Excel knows UTF-8.
  bool bom = false;
};

/// "format", "keep", "reasons", "raw-cells" and "bom".
std::span<const OptionSpec<OutputOptions>> output_option_specs();

/// Where labelled rows go.
struct Sink {
  /// Gets the bytes in order, from one thread at a time; plain text comes in whole rows. If it is
  /// empty nothing is formatted.
  std::function<void(std::string_view bytes)> write = {};
  /// The name of the file, if it is one. With .gz, .zst, .xz or .bz2 at its end, the bytes are
  /// compressed.
  std::string name = {};
  /// Control characters are then written as escapes.
  bool is_terminal = false;
  /// Gets a line that the user should hear, if cells had to be altered.
  std::function<void(std::string_view line)> note = {};
};

/// Sees each batch with its answers, one at a time and in order, on any thread.
using PredictionObserver = std::function<void(const Batch&, const Predictions&)>;

/// Labels each row of `reader` and writes it to `sink`. Returns the number of rows. Throws
/// UsageError for a name such as x.parquet, and DataError for what a sheet cannot hold.
std::uint64_t write_predictions(Reader& reader, const Model& model, const Sink& sink,
                                const PredictOptions& predict = {},
                                const OutputOptions& output = {},
                                const PredictionObserver& observe = {},
                                const Execution& execution = {});

/// Appends the JSON members "prediction", "confidence", "known" and, `with_top` or for a
/// multi-label model, "top", with commas between them and no braces.
void append_json_members(std::string& out, const Model& model, const Prediction& prediction,
                         bool with_top);

/// Appends UTF-8 `text` as a JSON string that has no control character in it.
void append_json_string(std::string& out, std::string_view text);

/// `text` with each control character written as an escape, such as \n or \x1b, and each byte that
/// is not UTF-8 likewise: safe to show on a terminal, on one line.
std::string printable(std::string_view text);

/// Appends `text` as one cell of delimited text: quoted if need be, and unless `raw` kept from
/// being run as a formula.
void append_cell(std::string& out, std::string_view text, char delimiter = ',', bool raw = false);

}  // namespace bayesift
