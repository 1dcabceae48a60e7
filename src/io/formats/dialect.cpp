#include "io/formats/dialect.hpp"

#include <algorithm>

namespace bayesift::io {
namespace {

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

Fit measure(std::string_view sample, Extent extent, const Dialect& dialect, std::size_t width = 0) {
  Records records;
  Fit fit{dialect, scan(sample, dialect, extent, records)};
  fit.width = width != 0 ? width : usual_width(records.sound_rows());
  for (const Record& record : records.list) {
    if (!records.is_row(record)) continue;
    ++fit.rows;
    fit.misfits += record.fault != nullptr || record.size != fit.width ? 1 : 0;
  }
  fit.has_inner_quote = std::ranges::any_of(records.cells, [](std::string_view cell) {
    return cell.size() > 2 && contains(cell.substr(1, cell.size() - 2), "\"");
  });
  return fit;
}

/// Whether a sample is better read `plain`, with its quotes as text. Tab-separated files are often
/// written so. With another delimiter, a quote that is not closed is more likely a mistake, unless
/// the file has quotes in the middle of its cells too.
bool quotes_are_text(const Fit& quoted, const Fit& plain) {
  if (plain.misfits > quoted.misfits) return false;
  const std::size_t mended = quoted.misfits - plain.misfits;
  if (2 * quoted.scan.escaped_cells > mended) return false;
  if (quoted.dialect.delimiter != "\t") return mended > 0 && plain.has_inner_quote;
  return mended > 0 || plain.rows > quoted.rows || plain.has_inner_quote;
}

/// Whether the first lines have a space after their delimiters, as in "a, b, c".
bool looks_padded(std::string_view sample, const std::string& delimiter) {
  std::size_t lines = 0;
  bool is_padded = delimiter == "," || delimiter == ";";
  for_each_piece(sample.substr(0, 4096), "\n", [&](std::string_view line) {
    if (!is_padded || !contains(line, delimiter) || ++lines > 5) return;
    is_padded = line.substr(line.find(delimiter) + 1).starts_with(' ') &&
                line.substr(line.rfind(delimiter) + 1).starts_with(' ');
  });
  return is_padded && lines > 0;
}

bool has_bare_cr(std::string_view sample) {
  for (auto at = sample.find('\r'); at < sample.size() - 1; at = sample.find('\r', at + 1)) {
    if (sample[at + 1] != '\n' && sample[at + 1] != '\r') return true;
  }
  return has_cr_lines(sample);
}

}  // namespace

void QuoteSniffer::review(std::string_view bytes, Extent extent, Dialect& dialect) {
  if (dialect.quote == 0) return;
  if (extent == Extent::first_record) extent = Extent::complete_records;
  if (may_be_escaped_ && contains(bytes, std::string{'\\', dialect.quote})) {
    Dialect escaped = dialect;
    escaped.backslash = true;
    const std::size_t with = measure(bytes, extent, escaped, width_).misfits;
    const std::size_t without = measure(bytes, extent, dialect, width_).misfits;
    may_be_escaped_ = with == without;
    dialect.backslash = with < without;
  }
  if (!may_be_text_ || !contains(bytes, {&dialect.quote, 1})) return;
  const Fit quoted = measure(bytes, extent, dialect, width_);
  if (quoted.scan.quoted_cells == 0 && quoted.misfits == 0) return;
  Dialect unquoted = dialect;
  unquoted.quote = 0;
  const Fit plain =
      measure(bytes.substr(0, quoted.scan.length), Extent::whole, unquoted, quoted.width);
  const bool is_mostly_quoted = 2 * quoted.scan.quoted_cells > quoted.rows;
  if (!is_mostly_quoted && quotes_are_text(quoted, plain)) dialect = unquoted;
  may_be_text_ =
      !is_mostly_quoted && quoted.scan.escaped_cells == 0 && plain.misfits <= quoted.misfits;
}

Fit best_fit(std::string_view sample, Extent extent, const std::string& delimiter,
             const InputOptions& input) {
  const auto fit_of = [&](Dialect dialect) {
    QuoteSniffer(input, 0).review(sample, extent, dialect);
    return measure(sample, extent, dialect);
  };
  Dialect base{.delimiter = delimiter,
               .quote = input.quote.empty() ? '"' : input.quote[0],
               .padded = looks_padded(sample, delimiter),
               .cr_ends_line = has_bare_cr(sample)};
  if (input.quote == "none") base.quote = 0;
  Fit best = fit_of(base);
  const auto consider = [&](bool is_possible, const auto& change) {
    if (!is_possible || best.misfits == 0) return;
    Dialect other = base;
    change(other);
    const Fit fit = fit_of(other);
    if (fit.misfits >= best.misfits || 2 * fit.rows <= best.rows) return;
    base = other;
    best = fit;
  };
  consider(base.cr_ends_line, [](Dialect& other) { other.cr_ends_line = false; });
  consider(!base.padded && delimiter != " " && contains(sample, delimiter + " \""),
           [](Dialect& other) { other.padded = true; });
  consider(input.quote.empty() && best.scan.quoted_cells < best.misfits && contains(sample, "'"),
           [](Dialect& other) { other.quote = '\''; });
  // What the quotes mean is left for the sniffer of the whole file.
  best.dialect = base;
  return best;
}

}  // namespace bayesift::io
