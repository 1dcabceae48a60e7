#include "io/formats/table.hpp"

#include <utility>

#include "io/bytes/encoding.hpp"

namespace bayesift::io {
namespace {

Shape one_text() { return {.naming = Shape::Naming::fixed, .names = {"text"}}; }

class TextsTable final : public Table {
 public:
  explicit TextsTable(std::vector<std::string> texts)
      : Table("the texts", one_text()), texts_(std::move(texts)) {}

  bool take(Chunk& chunk) override {
    chunk.is_last = true;
    return !std::exchange(is_taken_, true);
  }

  void parse(Chunk& chunk) const override {
    Records& records = chunk.records;
    records.clear();
    for (const std::string& text : texts_) {
      records.cells.emplace_back(text);
      records.end_record(records.lines++, is_utf8(text) ? nullptr : "it is not UTF-8.");
    }
  }

  std::string place(std::uint64_t line) const override {
    return "text " + std::to_string(line + 1);
  }

 private:
  std::vector<std::string> texts_;
  bool is_taken_ = false;
};

}  // namespace

StreamTable::StreamTable(TextSource source, Shape shape, Dialect dialect, std::string encoding)
    : Table(std::move(source.name), std::move(shape)),
      stream_(std::move(source.stream)),
      dialect_(std::move(dialect)),
      encoding_(std::move(encoding)) {}

bool StreamTable::take(Chunk& chunk) {
  chunk.size = stream_.take_records(
      chunk.buffer, [this](std::string_view bytes, Extent extent) { return cut(bytes, extent); });
  chunk.dialect = dialect_;
  chunk.is_last = stream_.ends_within(0);
  return chunk.size > 0;
}

void StreamTable::parse(Chunk& chunk) const {
  scan(chunk.bytes(), chunk.dialect, Extent::whole, chunk.records);
  if (!is_utf8(chunk.bytes())) blame_bad_bytes(chunk.records, encoding_);
}

std::size_t StreamTable::cut(std::string_view bytes, Extent extent) {
  if (extent == Extent::whole) return bytes.size();
  if (extent == Extent::first_record) return cut_exactly(bytes, dialect_, extent);
  return cut_quickly(bytes, dialect_);
}

Dialect plain_lines(Stream& stream) {
  return {.cr_ends_line = has_cr_lines(stream.peek(kHeadBytes))};
}

void blame_bad_bytes(Records& records, const std::string& encoding) {
  for (Record& record : records.list) {
    const Cells cells = records.of(record);
    const auto bad = std::ranges::find_if_not(cells, is_utf8);
    if (bad != cells.end()) record.fault = records.keep_fault(encoding_fault(*bad, encoding));
  }
}

std::unique_ptr<Table> open_lines(TextSource source, const Request& request) {
  const Dialect lines = plain_lines(source.stream);
  const Shape shape = request.input.header == true ? Shape{} : one_text();
  return std::make_unique<StreamTable>(std::move(source), shape, lines, request.input.encoding);
}

std::unique_ptr<Table> open_texts(std::vector<std::string> texts) {
  return std::make_unique<TextsTable>(std::move(texts));
}

}  // namespace bayesift::io
