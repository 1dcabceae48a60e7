#include <algorithm>

#include "io/formats/table.hpp"

namespace bayesift::io {
namespace {

constexpr std::string_view kPrefix = "__label__";
constexpr std::string_view kSpaces = " \t\v\f\r\n";
constexpr std::size_t kLinesLookedAt = 30;

/// Where the first word that is a label begins.
std::size_t find_label(std::string_view line) {
  std::size_t at = line.find(kPrefix);
  while (at != std::string_view::npos && at > 0 &&
         kSpaces.find(line[at - 1]) == std::string_view::npos) {
    at = line.find(kPrefix, at + 1);
  }
  return at;
}

/// Pieces of a line with a space between them. One piece alone is not copied.
class Joined {
 public:
  Joined(Arena& arena, std::size_t most) : arena_(arena), most_(most) {}

  void add(std::string_view piece) {
    if (piece.empty()) return;
    if (text_.empty()) {
      text_ = piece;
      return;
    }
    if (copy_ == nullptr) {
      copy_ = arena_.allocate(most_);
      std::ranges::copy(text_, copy_);
    }
    copy_[text_.size()] = ' ';
    text_ = {copy_, std::ranges::copy(piece, copy_ + text_.size() + 1).out};
  }

  std::string_view text() const { return text_; }

 private:
  Arena& arena_;
  std::size_t most_;
  char* copy_ = nullptr;
  std::string_view text_;
};

class FastTextTable final : public StreamTable {
 public:
  using StreamTable::StreamTable;

  void parse(Chunk& chunk) const override {
    StreamTable::parse(chunk);
    Records& records = chunk.records;
    for (Record& record : records.list) {
      std::string_view line = records.cells[record.first_cell];
      Joined text(records.arena, line.size());
      Joined labels(records.arena, line.size());
      for (std::size_t at = find_label(line); at != std::string_view::npos; at = find_label(line)) {
        text.add(trim(line.substr(0, at)));
        line.remove_prefix(at + kPrefix.size());
        std::string_view label = line.substr(0, line.find_first_of(kSpaces));
        label = label.substr(0, label.find("\u00A0"));
        // The space between two labels may have been left out.
        for_each_piece(label, kPrefix, [&](std::string_view one) {
          const bool is_glued = one.data() + one.size() != label.data() + label.size();
          labels.add(is_glued && one.ends_with(',') ? one.substr(0, one.size() - 1) : one);
        });
        line.remove_prefix(label.size());
      }
      text.add(trim(line));
      record.first_cell = static_cast<std::uint32_t>(records.cells.size());
      record.size = 2;
      records.cells.insert(records.cells.end(), {text.text(), labels.text()});
    }
  }
};

}  // namespace

bool looks_like_fasttext(std::string_view head) {
  head = trim(head);
  std::size_t lines = 0;
  std::size_t labelled = 0;
  bool has_word = false;
  bool starts_with_label = false;
  const std::string_view line_end = has_cr_lines(head) ? "\r" : "\n";
  for_each_piece(head, line_end, [&](std::string_view line) {
    if (lines == kLinesLookedAt || is_blank(line)) return;
    const std::size_t at = find_label(line);
    ++lines;
    if (at == std::string_view::npos) return;
    ++labelled;
    starts_with_label |= lines == 1;
    // In "__label__a,some text" the label is a cell of a table.
    const std::string_view word = line.substr(at, line.find_first_of(kSpaces, at) - at);
    const std::size_t sign = word.find_first_of(",;");
    has_word |= sign == std::string_view::npos || word.find(kPrefix, 1) != std::string_view::npos ||
                (lines == 1 && sign == word.size() - 1);
  });
  // A first line without a label may be the header of a table.
  const bool has_tab = head.substr(0, head.find(line_end)).find('\t') != std::string_view::npos;
  return has_word && (starts_with_label || (!has_tab && 2 * labelled > lines));
}

std::unique_ptr<Table> open_fasttext(TextSource source, const Request& request) {
  const Dialect lines = plain_lines(source.stream);
  const Shape shape{
      .naming = Shape::Naming::fixed, .names = {"text", "label"}, .has_spaced_labels = true};
  return std::make_unique<FastTextTable>(std::move(source), shape, lines, request.input.encoding);
}

}  // namespace bayesift::io
