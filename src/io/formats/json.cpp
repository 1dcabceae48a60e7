#include <fmt/core.h>

#include <algorithm>

#include "io/columns/names.hpp"
#include "io/formats/json_spans.hpp"
#include "io/formats/json_values.hpp"
#include "io/formats/table.hpp"
#include "io/limits.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr std::size_t kDeepestListing = 3;
constexpr std::size_t kMostListings = 100;
const Shape kKeyed = {.naming = Shape::Naming::keys};

/// An array of objects under a key.
struct Listing {
  std::string key;
  std::size_t start;
};

/// What an object holds, in itself and in the objects inside it.
struct Survey {
  std::vector<Listing> listings;
  /// Of the outermost object.
  bool has_text = false;
  bool has_scalar = false;
};

void survey_object(std::string_view text, std::size_t at, std::size_t depth,
                   const KnownNames& known, Survey& survey) {
  for (at = skip(text, at + 1); at < text.size() && text[at] == '"';) {
    const std::size_t key_end = end_of_string(text, at);
    if (key_end == kNowhere || survey.listings.size() == kMostListings) break;
    const std::string_view key = text.substr(at + 1, key_end - at - 2);
    at = skip(text, key_end, ": \t\r\n");
    const std::string_view value = text.substr(at);
    if (value.starts_with('{')) {
      if (depth < kDeepestListing) survey_object(text, at, depth + 1, known, survey);
    } else if (value.starts_with('[')) {
      if (value.substr(skip(value, 1)).starts_with('{'))
        survey.listings.push_back({std::string(key), at});
    } else if (depth == 0) {
      survey.has_scalar = true;
      survey.has_text |= value.starts_with('"') && (key == "text" || known.is_input(key));
    }
    at = skip(text, end_of_value(text, at), ", \t\r\n");
  }
}

std::size_t choose_listing(const std::vector<Listing>& listings, const std::string& wanted) {
  if (wanted.empty() && listings.size() == 1) return listings[0].start;
  std::vector<std::string> keys;
  for (const Listing& listing : listings) {
    if (listing.key == (wanted.empty() ? "data" : wanted)) return listing.start;
    keys.push_back(listing.key);
  }
  throw Unreadable(
      fmt::format("there are records under {}. Choose one key with --sheet.", listed(keys)));
}

/// Where the array of records opens; kNowhere if the records stand one after another without one.
std::size_t find_array(std::string_view text, const Request& request) {
  const std::size_t start = skip(text, 0);
  if (text.substr(start).starts_with('[')) return start;
  if (!text.substr(start).starts_with('{')) return kNowhere;
  const std::size_t end = end_of_value(text, start);
  if (skip(text, end) < text.size()) return kNowhere;
  Survey survey;
  survey_object(text, start, 0, KnownNames(request), survey);
  if (survey.has_text) return kNowhere;
  if (!survey.listings.empty()) return choose_listing(survey.listings, request.input.sheet);
  if (survey.has_scalar || end == kNowhere) return kNowhere;
  throw Unreadable(
      "this JSON object holds no array of records. Write one record for each row; in pandas that "
      "is to_json(orient=\"records\").");
}

void pad(Chunk& chunk) {
  std::fill_n(at_least(chunk.buffer, chunk.size + kJsonPadding) + chunk.size, kJsonPadding, ' ');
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

/// Records that may span lines: those of an array, or values one after another.
class JsonDocumentTable final : public Table {
 public:
  JsonDocumentTable(TextSource source, const Request& request)
      : Table(source.name, kKeyed),
        stream_(std::move(source.stream)),
        text_(stream_.rest()),
        encoding_(request.input.encoding),
        line_end_(has_cr_lines(text_.substr(0, kHeadBytes)) ? '\r' : '\n') {
    const std::size_t array = find_array(text_, request);
    in_array_ = array != kNowhere;
    is_outermost_ = array == skip(text_, 0);
    is_cut_off_ = in_array_ && !is_outermost_ && end_of_value(text_, skip(text_, 0)) == kNowhere;
    at_ = skip(text_, in_array_ ? array + 1 : 0);
    lines_before_ = std::ranges::count(text_.substr(0, at_), line_end_);
  }

  bool take(Chunk& chunk) override {
    const std::size_t begin = at_;
    while (at_ - begin < kChunkBytes && at_ < text_.size() && !is_at_close()) {
      const std::size_t end = end_of_value(text_.substr(0, at_ + kMaxRecordBytes), at_);
      if (end == kNowhere && at_ > begin) break;  // The next chunk starts on the line to blame.
      if (end == kNowhere) refuse_endless_record();
      at_ = skip(text_.substr(0, end + kMaxRecordBytes), end, kSeparators);
    }
    chunk.size = at_ - begin;
    text_.copy(at_least(chunk.buffer, chunk.size + kJsonPadding), chunk.size, begin);
    chunk.is_last = (at_ == text_.size() || is_at_close()) && ending_fault() == nullptr;
    if (chunk.size == 0 && !chunk.is_last) throw Unreadable(ending_fault());
    return chunk.size > 0;
  }

  void parse(Chunk& chunk) const override {
    pad(chunk);
    const std::string_view text = chunk.bytes();
    Records& records = chunk.records;
    records.clear();
    for (std::size_t at = 0; at < text.size();) {
      const std::size_t end = std::min(end_of_value(text, at), text.size());
      parse_json_record(text.substr(at, end - at), records.lines, encoding_, records);
      const std::size_t next = skip(text, end, kSeparators);
      records.lines += std::ranges::count(text.substr(at, next - at), line_end_);
      at = next;
    }
  }

  std::string place(std::uint64_t line) const override {
    return Table::place(line + lines_before_);
  }
  std::uint64_t consumed() const override {
    return text_.empty() ? 0 : stream_.consumed() * (static_cast<double>(at_) / text_.size());
  }

 private:
  static constexpr std::string_view kSeparators = ", \t\r\n";

  bool is_at_close() const { return in_array_ && at_ < text_.size() && text_[at_] == ']'; }

  const char* ending_fault() const {
    if (!in_array_) return nullptr;
    if (!is_at_close() || is_cut_off_) return "the JSON is never closed. Is the file cut short?";
    if (!is_outermost_ || skip(text_, at_ + 1) == text_.size()) return nullptr;
    return "more follows the JSON array that ends here. Put all the records in one array.";
  }

  [[noreturn]] void refuse_endless_record() const {
    if (text_.size() - at_ > kMaxRecordBytes) {
      throw Unreadable(
          fmt::format("a record is longer than the limit of {} MB.", kMaxRecordBytes / kMegabyte));
    }
    throw Unreadable("a JSON record is never closed. Check its quotes and brackets.");
  }

  Stream stream_;
  std::string_view text_;
  std::string encoding_;
  char line_end_;
  bool in_array_ = false;
  bool is_outermost_ = false;
  bool is_cut_off_ = false;
  std::size_t at_ = 0;
  std::uint64_t lines_before_ = 0;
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
  if (head[start] == '[') return head[next] == '{' || head.substr(next).starts_with("[\"");
  if (head[start] != '{' || head[next] != '"') return false;
  const std::size_t key_end = end_of_string(head, next);
  return key_end != kNowhere && head.substr(skip(head, key_end)).starts_with(':');
}

std::unique_ptr<Table> open_json(TextSource source, const Request& request) {
  const InputOptions& input = request.input;
  if (input.format != InputFormat::jsonl && !has_value_lines(source.stream)) {
    return std::make_unique<JsonDocumentTable>(std::move(source), request);
  }
  const Dialect lines = plain_lines(source.stream);
  return std::make_unique<JsonLinesTable>(std::move(source), kKeyed, lines, input.encoding);
}

}  // namespace bayesift::io
