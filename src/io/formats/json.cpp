#include <fmt/core.h>

#include <algorithm>
#include <exception>

#include "io/formats/json_layouts.hpp"
#include "io/formats/json_spans.hpp"
#include "io/formats/json_values.hpp"
#include "io/formats/table.hpp"
#include "io/limits.hpp"

namespace bayesift::io {
namespace {

constexpr std::string_view kSeparators = ", \t\r\n";
const Shape kKeyed = {.naming = Shape::Naming::keys};

[[noreturn]] void refuse_long_record() {
  throw Unreadable(
      fmt::format("a record is longer than the limit of {} MB.", kMaxRecordBytes / kMegabyte));
}

void pad(Chunk& chunk) {
  std::fill_n(at_least(chunk.buffer, chunk.size + kJsonPadding) + chunk.size, kJsonPadding, ' ');
}

/// This is faster than std::count where the byte is rare.
std::uint32_t count_bytes(std::string_view text, char byte) {
  std::uint32_t count = 0;
  for (auto at = text.find(byte); at != kNowhere; at = text.find(byte, at + 1)) ++count;
  return count;
}

/// Parses a chunk of values one after another. `count_lines` tells how many lines one takes.
template <class CountLines>
void parse_values(Chunk& chunk, const std::string& encoding, CountLines count_lines) {
  pad(chunk);
  const std::string_view text = chunk.bytes();
  Records& records = chunk.records;
  records.clear();
  std::size_t at = 0;
  for (const std::size_t end : chunk.ends) {
    parse_json_record(text.substr(at, end - at), records.lines, encoding, records);
    const std::size_t next = skip(text, end, kSeparators);
    records.lines += count_lines(text.substr(at, next - at));
    at = next;
  }
}

class JsonLinesTable final : public StreamTable {
 public:
  using StreamTable::StreamTable;

  void parse(Chunk& chunk) const override {
    pad(chunk);
    Records lines;
    scan(chunk.bytes(), chunk.dialect, Extent::whole, lines);
    chunk.records.clear();
    chunk.records.lines = lines.lines;
    for (const Record& line : lines.list) {
      std::string_view text = trim(lines.of(line)[0]);
      if (text.ends_with(',')) text.remove_suffix(1);
      if (!text.empty()) parse_json_record(text, line.line, encoding_, chunk.records);
    }
  }
};

/// A table that a document has in another shape than records, such as column by column.
class ReshapedTable final : public Table {
 public:
  ReshapedTable(TextSource source, JsonLayout layout, std::size_t size, const Request& request)
      : Table(source.name, kKeyed),
        stream_(std::move(source.stream)),
        layout_(std::move(layout)),
        size_(size),
        encoding_(request.input.encoding) {}

  bool take(Chunk& chunk) override {
    // The fault is in the first record of this chunk, where the user is sent.
    if (fault_) std::rethrow_exception(fault_);
    text_.clear();
    chunk.ends.clear();
    std::size_t whole = 0;
    try {
      for (chunk.is_last = false; whole < kChunkBytes && !chunk.is_last; whole = text_.size()) {
        chunk.is_last = !layout_.append_record(text_);
        if (text_.size() - whole > kMaxRecordBytes) refuse_long_record();
        if (!chunk.is_last) chunk.ends.push_back(text_.size());
      }
    } catch (const Unreadable&) {
      if (whole == 0) throw;
      fault_ = std::current_exception();
    }
    chunk.size = text_.copy(at_least(chunk.buffer, whole + kJsonPadding), whole);
    made_ += chunk.size;
    return chunk.size > 0;
  }

  void parse(Chunk& chunk) const override {
    parse_values(chunk, encoding_, [](std::string_view) { return 1; });
  }

  std::string place(std::uint64_t line) const override {
    return fmt::format("{}, record {}", name(), line + 1);
  }
  std::uint64_t consumed() const override {
    return stream_.consumed() * std::min(1.0, static_cast<double>(made_) / size_);
  }

 private:
  Stream stream_;
  JsonLayout layout_;
  std::size_t size_;
  std::string encoding_;
  std::string text_;
  std::uint64_t made_ = 0;
  std::exception_ptr fault_;
};

/// Records that may span lines: those of an array, or values one after another.
class JsonDocumentTable final : public Table {
 public:
  /// `text` is the rest of the source, and `array` is as JsonLayout has it.
  JsonDocumentTable(TextSource source, std::string_view text, std::size_t array,
                    const Request& request)
      : Table(source.name, kKeyed),
        stream_(std::move(source.stream)),
        text_(text),
        encoding_(request.input.encoding),
        line_end_(has_cr_lines(text_.substr(0, kHeadBytes)) ? '\r' : '\n'),
        in_array_(array != kNowhere),
        is_outermost_(array == skip(text_, 0)),
        at_(skip(text_, in_array_ ? array + 1 : 0)),
        lines_before_(std::ranges::count(text_.substr(0, at_), line_end_)) {}

  bool take(Chunk& chunk) override {
    const std::size_t begin = at_;
    chunk.ends.clear();
    while (at_ - begin < kChunkBytes && at_ < text_.size() && !is_at_close()) {
      const std::size_t end = end_of_value(text_.substr(0, at_ + kMaxRecordBytes), at_);
      if (end == kNowhere && at_ > begin) break;  // The next chunk starts on the line to blame.
      if (end == kNowhere) refuse_endless_record();
      chunk.ends.push_back(end - begin);
      at_ = skip(text_.substr(0, end + kMaxRecordBytes), end, kSeparators);
    }
    chunk.size = at_ - begin;
    text_.copy(at_least(chunk.buffer, chunk.size + kJsonPadding), chunk.size, begin);
    chunk.is_last = (at_ == text_.size() || is_at_close()) && ending_fault() == nullptr;
    if (chunk.size == 0 && !chunk.is_last) throw Unreadable(ending_fault());
    return chunk.size > 0;
  }

  void parse(Chunk& chunk) const override {
    parse_values(chunk, encoding_,
                 [&](std::string_view record) { return count_bytes(record, line_end_); });
  }

  std::string place(std::uint64_t line) const override {
    return Table::place(line + lines_before_);
  }
  std::uint64_t consumed() const override {
    return text_.empty() ? 0 : stream_.consumed() * (static_cast<double>(at_) / text_.size());
  }

 private:
  bool is_at_close() const { return in_array_ && at_ < text_.size() && text_[at_] == ']'; }

  const char* ending_fault() const {
    if (!in_array_) return nullptr;
    if (!is_at_close()) return "the JSON is never closed. Is the file cut short?";
    if (!is_outermost_ || skip(text_, at_ + 1) == text_.size()) return nullptr;
    return "more follows the JSON array that ends here. Put all the records in one array.";
  }

  [[noreturn]] void refuse_endless_record() const {
    if (text_.size() - at_ > kMaxRecordBytes) refuse_long_record();
    throw Unreadable("a JSON record is never closed. Check its quotes and brackets.");
  }

  Stream stream_;
  std::string_view text_;
  std::string encoding_;
  char line_end_;
  bool in_array_;
  bool is_outermost_;
  std::size_t at_;
  std::uint64_t lines_before_;
};

/// Whether the first line is a whole value, and not the only one.
bool has_value_lines(Stream& stream) {
  for (std::size_t size = kHeadBytes;; size *= 8) {
    const std::string_view head = stream.peek(size);
    const std::size_t start = skip(head, 0);
    const std::size_t end = std::min(head.find('\n', start), head.find('\r', start));
    if (end == kNowhere && head.size() == size && size < 8 * kMegabyte) continue;
    if (end == kNowhere) return false;
    const bool is_only = skip(head, end) == head.size() && stream.ends_within(size);
    if (is_only) return false;
    if (end_of_value(head.substr(0, end), start) != kNowhere) return true;
    // The first record may be a broken one.
    const std::string_view rest = head.substr(skip(head, end));
    const std::string_view second = rest.substr(0, rest.find_first_of("\r\n"));
    return head.substr(start).starts_with("{\"") &&
           head.substr(start, end - start).find('[') == kNowhere && second.starts_with('{') &&
           end_of_value(second, 0) != kNowhere;
  }
}

}  // namespace

bool looks_like_json(std::string_view head) {
  const std::size_t start = skip(head, 0);
  const std::size_t next = skip(head, start + 1);
  if (next == head.size()) return false;
  if (head[start] == '[') return head[next] == '{' || first_in_array(head.substr(next)) == '"';
  if (head[start] != '{' || head[next] != '"') return false;
  const std::size_t key_end = end_of_string(head, next);
  return key_end != kNowhere && head.substr(skip(head, key_end)).starts_with(':');
}

std::unique_ptr<Table> open_json(TextSource source, const Request& request) {
  const InputOptions& input = request.input;
  if (input.format != InputFormat::jsonl && !has_value_lines(source.stream)) {
    const std::string_view text = source.stream.rest();
    JsonLayout layout = find_json_layout(text, request);
    if (!layout.append_record)
      return std::make_unique<JsonDocumentTable>(std::move(source), text, layout.array, request);
    return std::make_unique<ReshapedTable>(std::move(source), std::move(layout), text.size(),
                                           request);
  }
  const Dialect lines = plain_lines(source.stream);
  return std::make_unique<JsonLinesTable>(std::move(source), kKeyed, lines, input.encoding);
}

}  // namespace bayesift::io
