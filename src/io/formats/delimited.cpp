#include <algorithm>
#include <optional>

#include "io/columns/names.hpp"
#include "io/columns/numbers.hpp"
#include "io/formats/dialect.hpp"
#include "io/formats/table.hpp"
#include "io/labels/label_parser.hpp"
#include "io/limits.hpp"

namespace bayesift::io {
namespace {

class DelimitedTable final : public StreamTable {
 public:
  DelimitedTable(TextSource source, const Fit& fit, std::uint64_t lines_before,
                 const InputOptions& input)
      : StreamTable(std::move(source),
                    {.delimiter = fit.dialect.delimiter, .is_padded = fit.dialect.padded},
                    fit.dialect, input.encoding),
        sniffer_(input, fit.width),
        lines_before_(lines_before),
        reads_past_faults_(input.skip_bad_rows) {}

  std::string place(std::uint64_t line) const override {
    return Table::place(line + lines_before_);
  }

 private:
  std::size_t cut(std::string_view bytes, Extent extent) override {
    sniffer_.review(bytes.substr(0, 8 * kChunkBytes),
                    bytes.size() > 8 * kChunkBytes ? Extent::complete_records : extent, dialect_);
    if (reads_past_faults_ && extent == Extent::complete_records) {
      return cut_exactly(bytes, dialect_, extent);
    }
    return StreamTable::cut(bytes, extent);
  }

  QuoteSniffer sniffer_;
  std::uint64_t lines_before_;
  bool reads_past_faults_;
};

/// Takes Excel's line "sep=;" off the stream, and returns the delimiter that it names.
std::string take_separator_line(Stream& stream) {
  const std::string_view head = stream.peek(16);
  const std::size_t end = head.find_first_of("\r\n");
  if (end == std::string_view::npos) return {};
  std::string_view line = head.substr(0, end);
  if (line.size() > 2 && line.front() == '"' && line.back() == '"') line = line.substr(1, end - 2);
  if (line.size() < 5 || fold_case(line.substr(0, 4)) != "sep=") return {};
  if (line.find_first_not_of(line[4], 4) != std::string_view::npos) return {};
  stream.skip(end + (head.substr(end).starts_with("\r\n") ? 2 : 1));
  return {line[4]};
}

/// The start of a text: enough lines to tell its dialect by.
struct Sample {
  std::string_view bytes;
  Extent extent;
};

Sample sample_of(Stream& stream) {
  std::size_t size = kHeadBytes;
  std::string_view bytes = stream.peek(size);
  const auto has_few_lines = [&] {
    return std::ranges::count(bytes, '\n') < 16 && std::ranges::count(bytes, '\r') < 16;
  };
  while (bytes.size() == size && size < kMegabyte && has_few_lines())
    bytes = stream.peek(size *= 4);
  const bool is_one_line = bytes.find('\n') == bytes.npos && bytes.find('\r') == bytes.npos;
  return {bytes,
          stream.ends_within(size) || is_one_line ? Extent::whole : Extent::complete_records};
}

/// One way to read a sample.
struct Reading {
  Fit fit;
  /// Whether a row near the top has the names of columns.
  bool has_names = false;
  /// Whether the first row has them, so clearly that it can be no line of text.
  bool starts_with_names = false;
  /// Whether most rows have a cell that is a number or a label, and so no part of a sentence.
  bool has_values = false;
  /// Whether the first row has more columns than the limit, which is then the error to give.
  bool is_too_wide = false;

  bool is_table() const {
    return has_names || is_too_wide || (fit.width > 1 && fit.share() >= 0.5);
  }
  double score() const { return (has_names ? 1 : 0) + (fit.width > 1 ? fit.share() : 0); }
};

bool is_clear_header(Cells cells, bool is_padded, const KnownNames& known) {
  if (std::ranges::any_of(cells, [&](auto cell) { return known.is_input(cell); })) return true;
  if (cells.size() == 1) return text_hint(cells[0]) == Hint::certain;
  const auto names = std::ranges::count_if(cells, [&](auto cell) { return known.has(cell); });
  // A name stands right after its delimiter, and the rest of a sentence after a space.
  return names > 1 || (names == 1 && !is_padded);
}

Reading try_delimiter(const Sample& sample, const std::string& delimiter, const Request& request) {
  Reading reading{best_fit(sample.bytes, sample.extent, delimiter, request.input)};
  Records records;
  scan(sample.bytes, reading.fit.dialect, sample.extent, records);
  // A long text may have as many commas, but it has more spaces still.
  reading.is_too_wide =
      !records.list.empty() && records.list[0].size == kMaxColumns &&
      (request.has_label_cells() ||
       std::ranges::count(sample.bytes, ' ') < std::ranges::count(sample.bytes, delimiter[0]) / 2);
  const KnownNames known(request);
  const auto is_value = [&](std::string_view cell) {
    return is_json_number(trim(cell)) || is_known_label(cell, request);
  };
  std::size_t rows = 0;
  std::size_t with_values = 0;
  for (const Record& record : records.list) {
    const Cells cells = records.of(record);
    if (record.fault != nullptr || are_blank(cells)) continue;
    if (rows == kMaxTitleRows) break;
    if (++rows; cells.size() == 1 && (!delimiter.empty() || rows > 1)) continue;
    const auto names = std::ranges::count_if(cells, [&](auto cell) { return known.has(cell); });
    const bool fits = cells.size() == reading.fit.width && reading.fit.share() >= 0.5;
    reading.has_names |= names >= (fits ? 1 : 2);
    reading.starts_with_names |=
        rows == 1 && is_clear_header(cells, reading.fit.dialect.padded, known);
    with_values += reading.fit.dialect.padded && std::ranges::any_of(cells, is_value) ? 1 : 0;
  }
  reading.has_values = 2 * with_values > rows;
  return reading;
}

bool asks_for_table(const Request& request) {
  const InputOptions& input = request.input;
  return input.format != InputFormat::automatic || !input.quote.empty() || input.header == true ||
         !input.text_columns.empty() || !input.numeric_columns.empty() ||
         !input.category_columns.empty() || !input.where.empty() || !input.weight_column.empty() ||
         !input.vector_column.empty() || (request.schema && request.schema->has_cells());
}

/// The reading by the likeliest delimiter, or as one column if none makes a table.
Reading find_delimiter(const Sample& sample, const Request& request) {
  std::optional<Reading> best;
  // Of equally good delimiters, the one that is rarest in prose wins.
  for (const std::string delimiter : {"\t", ";", ","}) {
    if (sample.bytes.find(delimiter) == std::string_view::npos) continue;
    const Reading reading = try_delimiter(sample, delimiter, request);
    if (reading.is_table() && (!best || reading.score() > best->score())) best = reading;
  }
  if (best && (best->has_names || best->is_too_wide || request.has_label_cells())) return *best;
  const Reading one_column = try_delimiter(sample, "", request);
  const bool are_sentences =
      best && best->fit.dialect.padded && !best->has_values && !asks_for_table(request);
  return best && !one_column.has_names && !are_sentences ? *best : one_column;
}

/// Texts to be labelled often come one a line, and then their commas and quotes are only text.
bool is_plain_lines(const Reading& reading, const TextSource& source, const Request& request) {
  const bool is_named_table = source.extension == ".csv" || source.extension == ".tsv";
  if (request.has_label_cells()) {
    const bool is_ragged_prose =
        reading.fit.dialect.padded && reading.fit.share() < 0.8 && !reading.has_names;
    return !reading.is_table() || (is_ragged_prose && !is_named_table && !asks_for_table(request));
  }
  if (asks_for_table(request) || reading.starts_with_names || reading.is_too_wide) return false;
  if (source.stream.is_live()) return true;
  if (is_named_table) return false;
  const bool has_tabs = reading.fit.dialect.delimiter == "\t" && reading.fit.share() > 0.9;
  return !reading.has_names && !has_tabs;
}

}  // namespace

std::unique_ptr<Table> open_delimited(TextSource source, const Request& request) {
  const InputOptions& input = request.input;
  const std::string declared = take_separator_line(source.stream);
  std::string delimiter = input.delimiter.empty() ? declared : input.delimiter;
  if (delimiter.empty() && input.format == InputFormat::tsv) delimiter.push_back('\t');
  const Sample sample = sample_of(source.stream);
  const Reading reading = delimiter.empty() ? find_delimiter(sample, request)
                                            : try_delimiter(sample, delimiter, request);
  if (delimiter.empty() && is_plain_lines(reading, source, request)) {
    return open_lines(std::move(source), request);
  }
  return std::make_unique<DelimitedTable>(std::move(source), reading.fit, declared.empty() ? 0 : 1,
                                          input);
}

}  // namespace bayesift::io
