#include "io/formats/scanner.hpp"

#include <algorithm>

#include "io/formats/marks.hpp"
#include "io/limits.hpp"

namespace bayesift::io {
namespace {

constexpr const char* kUnclosedQuote =
    "a quote opens a cell and is never closed. Close it or, if quotes are plain text in this "
    "file, add --quote none.";
constexpr const char* kStrayQuote =
    "text follows the quote that closes a cell. Double the quotes inside the cell or, if quotes "
    "are plain text in this file, add --quote none.";
constexpr const char* kTooManyCells = "the row has more than the limit of 16384 columns.";
static_assert(kMaxColumns == 16384);

std::string_view line_ends(const Dialect& dialect) { return dialect.cr_ends_line ? "\n\r" : "\n"; }

class Scanner {
 public:
  /// Whether a quoted cell loses its escapes, which takes a copy of it.
  enum class Escapes { remove, leave };

  Scanner(std::string_view bytes, const Dialect& dialect, Extent extent, Escapes escapes,
          Records& records)
      : bytes_(bytes), dialect_(dialect), extent_(extent), escapes_(escapes), records_(records) {
    const char cr = line_ends(dialect).back();
    const char delimiter = dialect.delimiter.empty() ? '\n' : dialect.delimiter[0];
    plain_stops_ = Marks(bytes, {'\n', cr, delimiter, delimiter});
    if (dialect.quote == 0) return;
    quoted_stops_ = Marks(bytes, {'\n', cr, dialect.quote, dialect.backslash ? '\\' : '\n'});
  }

  Scan run() {
    records_.clear();
    while (at_ < bytes_.size() && read_record()) {
      scan_.length = at_;
      records_.lines = line_;
      if (extent_ == Extent::first_record) break;
    }
    return scan_;
  }

 private:
  /// What follows a cell.
  enum class Next { cell, record, unknown };

  bool read_record() {
    const std::size_t first_cell = records_.cells.size();
    const std::uint32_t first_line = line_;
    fault_ = nullptr;
    Next next = Next::cell;
    while (next == Next::cell) {
      while (dialect_.padded && at_ < bytes_.size() && bytes_[at_] == ' ') ++at_;
      const bool is_quoted =
          dialect_.quote != 0 && at_ < bytes_.size() && bytes_[at_] == dialect_.quote;
      next = is_quoted ? read_quoted_cell() : read_plain_cell();
      if (next == Next::cell && records_.cells.size() - first_cell == kMaxColumns) {
        next = give_up(kTooManyCells);
      }
    }
    if (next == Next::unknown) return false;
    records_.end_record(first_line, fault_);
    return true;
  }

  Next read_plain_cell() {
    const std::size_t begin = at_;
    at_ = plain_stops_.next(at_);
    while (!is_line_end(at_) && !is_delimiter(at_)) at_ = plain_stops_.next(at_ + 1);
    std::size_t end = at_;
    while (end > begin && bytes_[end - 1] == '\r' && is_line_end(at_)) --end;
    records_.cells.emplace_back(bytes_.data() + begin, end - begin);
    return pass_separator();
  }

  Next read_quoted_cell() {
    const std::size_t open = at_;
    std::uint32_t lines = 0;
    bool has_escapes = false;
    std::size_t close = quoted_stops_.next(open + 1);
    for (; close < bytes_.size(); close = quoted_stops_.next(close + 1)) {
      if (is_escape(close)) {
        has_escapes = true;
        ++close;
      } else if (bytes_[close] == dialect_.quote) {
        break;
      } else if (bytes_[close] == '\n' || (bytes_[close] == '\r' && !is_at(close + 1, '\n'))) {
        ++lines;
      }
    }
    std::size_t after = std::min(close + 1, bytes_.size());
    while (!is_line_end(after) && !is_delimiter(after) &&
           (is_at(after, ' ') || is_at(after, '\r'))) {
      ++after;
    }
    if (close == bytes_.size() || (!is_line_end(after) && !is_delimiter(after))) {
      if (extent_ != Extent::whole && end_of_line(after) == bytes_.size()) return Next::unknown;
      return give_up(close == bytes_.size() || lines > 0 ? kUnclosedQuote : kStrayQuote);
    }
    const bool is_copied = has_escapes && escapes_ == Escapes::remove;
    records_.cells.push_back(is_copied ? unescaped(open + 1, close)
                                       : bytes_.substr(open + 1, close - open - 1));
    ++scan_.quoted_cells;
    scan_.escaped_cells += has_escapes ? 1 : 0;
    line_ += lines;
    at_ = after;
    return pass_separator();
  }

  std::string_view unescaped(std::size_t begin, std::size_t end) {
    char* const cell = records_.arena.allocate(end - begin);
    char* out = cell;
    for (std::size_t stop = quoted_stops_.next(begin); stop < end;
         stop = quoted_stops_.next(stop + 1)) {
      if (!is_escape(stop)) continue;
      out = std::copy(&bytes_[begin], &bytes_[stop], out);
      begin = ++stop;
    }
    return {cell, std::copy(&bytes_[begin], &bytes_[end], out)};
  }

  /// Drops the rest of the line.
  Next give_up(const char* fault) {
    fault_ = fault;
    at_ = end_of_line(at_);
    return pass_separator();
  }

  Next pass_separator() {
    if (!is_line_end(at_)) {
      at_ += dialect_.delimiter.size();
      return Next::cell;
    }
    const bool may_go_on = at_ == bytes_.size() || (at_ + 1 == bytes_.size() && is_at(at_, '\r'));
    if (may_go_on && extent_ != Extent::whole) return Next::unknown;
    if (is_at(at_, '\r')) ++at_;
    if (is_at(at_, '\n')) ++at_;
    ++line_;
    return Next::record;
  }

  std::size_t end_of_line(std::size_t from) const {
    if (!dialect_.cr_ends_line) return std::min(bytes_.find('\n', from), bytes_.size());
    while (!is_line_end(from)) ++from;
    return from;
  }

  bool is_at(std::size_t position, char byte) const {
    return position < bytes_.size() && bytes_[position] == byte;
  }
  bool is_line_end(std::size_t position) const {
    return position == bytes_.size() || bytes_[position] == '\n' ||
           (bytes_[position] == '\r' && dialect_.cr_ends_line);
  }
  bool is_delimiter(std::size_t position) const {
    const std::string& delimiter = dialect_.delimiter;
    return !delimiter.empty() && bytes_[position] == delimiter[0] &&
           (delimiter.size() == 1 || bytes_.substr(position).starts_with(delimiter));
  }
  /// Whether the byte here, inside quotes, makes the next one plain text.
  bool is_escape(std::size_t position) const {
    if (bytes_[position] == dialect_.quote) return is_at(position + 1, dialect_.quote);
    return bytes_[position] == '\\' &&
           (is_at(position + 1, dialect_.quote) || is_at(position + 1, '\\'));
  }

  std::string_view bytes_;
  const Dialect& dialect_;
  Extent extent_;
  Escapes escapes_;
  Records& records_;
  Marks plain_stops_;
  Marks quoted_stops_;
  std::size_t at_ = 0;
  std::uint32_t line_ = 0;
  const char* fault_ = nullptr;
  Scan scan_;
};

/// As rfind, but with the vector search of `find` over the blocks that lack the byte.
std::size_t find_last(std::string_view bytes, char byte) {
  constexpr std::size_t kBlock = 512;
  while (bytes.size() > kBlock && bytes.find(byte, bytes.size() - kBlock) == bytes.npos) {
    bytes.remove_suffix(kBlock);
  }
  return bytes.rfind(byte);
}

/// Just past the last line end of `bytes` that is certainly whole, or 0.
std::size_t after_last_line(std::string_view bytes, const Dialect& dialect) {
  const std::size_t after_lf = find_last(bytes, '\n') + 1;
  if (!dialect.cr_ends_line || bytes.empty()) return after_lf;
  return std::max(after_lf, find_last(bytes.substr(0, bytes.size() - 1), '\r') + 1);
}

/// An odd run of quotes that does not start a cell either closes one or is plain text: whatever
/// came before, what follows is outside quotes. Returns the end of the last such run, or 0.
std::size_t after_last_closing_quote(std::string_view bytes, const Dialect& dialect) {
  const std::string may_start_cell =
      "\n\r" + dialect.delimiter + (dialect.padded ? " " : "") + (dialect.backslash ? "\\" : "");
  for (std::size_t last = find_last(bytes, dialect.quote); last != std::string_view::npos;) {
    const std::size_t before = bytes.find_last_not_of(dialect.quote, last);
    if (before == std::string_view::npos) break;
    if ((last - before) % 2 == 1 && may_start_cell.find(bytes[before]) == std::string_view::npos)
      return last + 1;
    last = find_last(bytes.substr(0, before), dialect.quote);
  }
  return 0;
}

}  // namespace

Scan scan(std::string_view bytes, const Dialect& dialect, Extent extent, Records& records) {
  return Scanner(bytes, dialect, extent, Scanner::Escapes::remove, records).run();
}

std::size_t cut_exactly(std::string_view bytes, const Dialect& dialect, Extent extent) {
  Records unused;
  return Scanner(bytes, dialect, extent, Scanner::Escapes::leave, unused).run().length;
}

std::size_t cut_quickly(std::string_view bytes, const Dialect& dialect) {
  const std::string_view lines = bytes.substr(0, after_last_line(bytes, dialect));
  if (dialect.quote == 0) return lines.size();
  const std::size_t outside = after_last_closing_quote(lines, dialect);
  const std::size_t next_quote = lines.find(dialect.quote, outside);
  if (next_quote == std::string_view::npos) return lines.size();
  std::size_t start = after_last_line(lines.substr(0, next_quote + 1), dialect);
  if (start < outside) start = 0;
  return start + cut_exactly(bytes.substr(start), dialect, Extent::complete_records);
}

bool has_cr_lines(std::string_view sample) {
  if (sample.find('\r') == std::string_view::npos) return false;
  std::ptrdiff_t lead = 0;
  for (std::size_t index = 0; index < sample.size(); ++index) {
    const char next = index + 1 < sample.size() ? sample[index + 1] : '\0';
    if (sample[index] == '\r' && next != '\n' && next != '\r') ++lead;
    if (sample[index] == '\n') --lead;
  }
  return lead > 0;
}

}  // namespace bayesift::io
