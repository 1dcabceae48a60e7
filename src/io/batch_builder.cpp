#include "io/batch_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "bayesift/output.hpp"
#include "bayesift/spelling.hpp"
#include "bayesift/vectors.hpp"
#include "io/formats/json_paths.hpp"
#include "io/formats/json_spans.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

/// Short records in a wide table would otherwise make a batch far larger than its chunk.
constexpr std::size_t kMostCellsInBatch = 1 << 18;
/// The rows of one record's list of texts are all in one batch.
constexpr std::size_t kMostListedCells = 1 << 22;
constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

/// Gives row `to` the cells of the row before it, where a row has `width` of them.
template <class Cell>
void copy_row_down(std::vector<Cell>& cells, std::size_t width, std::size_t to) {
  if (!cells.empty()) std::copy_n(&cells[(to - 1) * width], width, &cells[to * width]);
}

}  // namespace

void BatchBuilder::start(const std::shared_ptr<const PlacedFeed>& source, const Chunk& chunk,
                         Diagnostics& diagnostics) {
  records_ = &chunk.records;
  is_last_chunk_ = chunk.is_last;
  diagnostics_ = &diagnostics;
  next_record_ = 0;
  if (source == source_) return;
  row_labels_.reset();
  source_ = source;
  places_ = source->places.data();
  feed_ = source->feed.get();
  plan_ = &feed_->plan();
  has_keys_ = feed_->table().shape().naming == Shape::Naming::keys;
  resize(0);  // So that the columns which this source lacks are missing in every row.
  const std::vector<std::size_t>& labels = plan_->roles.labels;
  label_cells_.resize(labels.size());
  if (!labels.empty())
    row_labels_.emplace(plan_->label_form, request_, feed_->layout().names()[labels[0]]);
}

std::optional<Batch> BatchBuilder::next() {
  const std::vector<Record>& list = records_->list;
  if (next_record_ == list.size()) return std::nullopt;
  arena_.clear();
  resize(
      std::min(list.size() - next_record_, kMostCellsInBatch / (width_ + schema_.vector.size) + 1));
  for (rows_ = 0; rows_ < texts_.size() && next_record_ < list.size();) {
    const Record& record = list[next_record_++];
    Problem problem = add(record);
    if (!problem) continue;
    if (diagnostics_->bad_rows++ < Diagnostics::kExamples) {
      diagnostics_->problems.push_back({record.line, std::move(*problem)});
    }
    if (!request_.input.skip_bad_rows) next_record_ = list.size();
  }
  if (row_labels_)
    std::ranges::move(row_labels_->take_new_labels(), back_inserter(diagnostics_->new_labels));
  if (rows_ == 0) return std::nullopt;
  resize(rows_);
  return Batch{{texts_, labels_, weights_, numbers_, categories_, vectors_},
               cells_,
               width_,
               types_,
               other_members_};
}

void BatchBuilder::resize(std::size_t rows) {
  cells_.resize(rows * width_);
  types_.resize(has_keys_ || !records_->types.empty() ? rows * width_ : 0);
  other_members_.resize(has_keys_ ? rows : 0);
  texts_.resize(rows);
  labels_.resize(request_.labelled ? rows : 0);
  const bool is_weighed = request_.labelled && !schema_.weight_column.empty();
  weights_.resize(is_weighed || plan_->roles.weight ? rows : 0, 1);
  numbers_.resize(rows * schema_.numeric.size(), kMissing);
  categories_.resize(rows * schema_.category.size());
  vectors_.resize(rows * schema_.vector.size);
}

BatchBuilder::Problem BatchBuilder::add(const Record& record) {
  if (record.fault == nullptr && !has_keys_ && are_blank(records_->of(record))) {
    // Empty cells are a row to label, or else the answers would be out of step with the rows.
    if (!feed_->keeps_blank_lines(request_) && (request_.labelled || record.size < 2)) return {};
  } else if (Problem problem = feed_->layout().problem_of(*records_, record)) {
    return problem;
  }
  if (Problem problem = place_cells(record)) return problem;
  if (!feed_->layout().nested().empty()) place_nested_values();
  if (!plan_->filter.is_empty() &&
      !plan_->filter.keeps([&](auto column) { return cell(column); })) {
    ++diagnostics_->filtered_rows;
    return {};
  }
  if (!has_keys_ && !types_.empty()) {
    if (Problem problem = find_uncomputed()) return problem;
  }
  const std::vector<std::size_t>& text = plan_->roles.text;
  texts_[rows_] = text.size() == 1 && !has_keys_ ? cell(text[0]) : whole_text();
  if (row_labels_) {
    const Cells cells = label_cells();
    if (const std::string_view* const known = row_labels_->find(cells)) {
      labels_[rows_] = *known;
    } else if (repeats_header()) {
      warn(Warning::repeated_header, record);
      return {};
    } else if (Problem problem = row_labels_->read(cells, labels_[rows_], arena_)) {
      return problem;
    }
    if (plan_->verdicts || labels_[rows_].empty() || is_last_chunk_) {
      if (Problem problem = check_labels(record)) return problem;
    }
  } else if (request_.labelled) {
    labels_[rows_] = plan_->file_label;
  }
  if (!numbers_.empty() || !weights_.empty()) {
    if (Problem problem = read_numbers()) return problem;
  }
  if (!categories_.empty()) read_categories();
  if (!vectors_.empty()) {
    if (Problem problem = read_vector()) return problem;
  }
  if (has_keys_ && text.size() == 1) {
    if (has_type(text[0], CellType::absent)) warn(Warning::no_text_key, record);
    if (plan_->lists_texts && lists_strings(text[0])) return add_listed_texts(record);
  }
  ++rows_;
  return {};
}

BatchBuilder::Problem BatchBuilder::place_cells(const Record& record) {
  if (has_keys_) {
    place_members(record);
    return {};
  }
  const Cells cells = records_->of(record);
  const std::size_t width = feed_->layout().width();
  for (std::size_t column = 0; column < width; ++column) {
    cells_[index_of(column)] = column < cells.size() ? cells[column] : std::string_view{};
  }
  for (std::size_t column = 0; !types_.empty() && column < width; ++column) {
    types_[index_of(column)] =
        column < cells.size() ? records_->types[record.first_cell + column] : CellType::string;
  }
  return cells.size() > width && filled_width(cells) > width ? join_spill(record) : Problem{};
}

void BatchBuilder::place_members(const Record& record) {
  std::fill_n(&cells_[rows_ * width_], width_, std::string_view{});
  std::fill_n(&types_[rows_ * width_], width_, CellType::absent);
  joined_.clear();
  for (std::size_t position = 0; position < record.size; ++position) {
    const std::size_t at = record.first_cell + position;
    const std::string_view member = records_->cells[at];
    if (const auto column = feed_->layout().column_of(*records_, record, position)) {
      cells_[index_of(*column)] = member;
      types_[index_of(*column)] = records_->types[at];
    } else if (!request_.labelled) {
      append_json_string(joined_, records_->keys[at]);
      joined_ += ':';
      if (records_->types[at] == CellType::string) {
        append_json_string(joined_, member);
      } else {
        joined_ += member.empty() ? "null" : member;
      }
      joined_ += ',';
    }
  }
  other_members_[rows_] = arena_.keep(joined_);
  if (!joined_.empty()) warn(Warning::late_key, record);
}

void BatchBuilder::place_nested_values() {
  for (const Layout::Nested& nested : feed_->layout().nested()) {
    const auto value = find_nested(cell(nested.parent), nested.path, arena_);
    cells_[index_of(nested.column)] = json_as_cell(value.value_or(""), arena_);
    if (types_.empty()) continue;
    // JSON that stood in a string has not been checked.
    const bool is_json =
        value && !value->starts_with('"') && has_type(nested.parent, CellType::json);
    types_[index_of(nested.column)] = is_json ? CellType::json
                                      : value ? CellType::string
                                              : CellType::absent;
  }
}

BatchBuilder::Problem BatchBuilder::find_uncomputed() const {
  for (std::size_t column = 0; column < feed_->layout().width(); ++column) {
    if (types_[index_of(column)] != CellType::uncomputed || !feed_->roles().has(column)) continue;
    return fmt::format(
        "the formula {} was never computed. Open the workbook in a spreadsheet, recalculate it and "
        "save it; or if that is a text, store it as one.",
        in_quotes(cell(column)));
  }
  return {};
}

/// A text in the last column whose delimiters were not quoted runs on into nameless columns.
BatchBuilder::Problem BatchBuilder::join_spill(const Record& record) {
  const Cells cells = records_->of(record);
  const std::size_t last = feed_->layout().width() - 1;
  const Cells pieces = cells.first(filled_width(cells)).subspan(last);
  if (std::ranges::count(feed_->roles().text, last) == 0) {
    return fmt::format(
        "{} stands in a column that has no name. Name the column, or put quotes around a cell that "
        "holds the delimiter.",
        in_quotes(pieces.back()));
  }
  joined_ = pieces[0];
  for (const std::string_view piece : pieces.subspan(1)) {
    joined_.append(feed_->table().shape().delimiter).append(piece);
  }
  cells_[index_of(last)] = arena_.keep(joined_);
  warn(Warning::joined_spill, record);
  return {};
}

/// Whether the row is the header again, as it is where files were joined end to end.
bool BatchBuilder::repeats_header() const {
  const std::vector<std::string>& names = feed_->layout().names();
  const Roles& roles = plan_->roles;
  const auto is_name = [&](std::size_t column) { return trim(cell(column)) == names[column]; };
  return feed_->has_header() && is_name(roles.labels[0]) &&
         std::ranges::all_of(roles.text, is_name) && std::ranges::all_of(roles.numeric, is_name) &&
         std::ranges::all_of(roles.category, is_name);
}

Cells BatchBuilder::label_cells() {
  const std::vector<std::size_t>& columns = plan_->roles.labels;
  if (columns.size() == 1) return {&cells_[index_of(columns[0])], 1};
  std::ranges::transform(columns, label_cells_.begin(), [&](auto column) { return cell(column); });
  return label_cells_;
}

BatchBuilder::Problem BatchBuilder::check_labels(const Record& record) {
  if (plan_->verdicts) {
    if (Problem problem = problem_of_verdict(cell(*plan_->verdicts))) return problem;
  }
  if (labels_[rows_].empty() &&
      (plan_->label_form.is_spaced || has_type(plan_->roles.labels[0], CellType::absent))) {
    warn(Warning::no_labels, record);
  }
  if (is_last_chunk_ && is_total(record))
    return "this is a row of totals. Delete it, or add --skip-bad-rows.";
  return {};
}

/// A spreadsheet's last row, whose sum would otherwise become a class.
bool BatchBuilder::is_total(const Record& record) const {
  const std::string_view label = labels_[rows_];
  const auto is_blank_row = [&](const Record& other) { return are_blank(records_->of(other)); };
  return std::all_of(&record + 1, records_->list.data() + records_->list.size(), is_blank_row) &&
         is_json_number(label) && label.size() > 1 &&
         fold_case(trim(texts_[rows_].substr(0, 16))) == "total" &&
         !plan_->common_labels.contains(label) && !is_known_label(label, request_);
}

BatchBuilder::Problem BatchBuilder::read_numbers() {
  const Roles& roles = plan_->roles;
  std::size_t next = rows_ * schema_.numeric.size();
  for (const std::size_t column : roles.numeric) {
    double& number = numbers_[next++];
    const bool has_point = plan_->decimal_marks[column] != DecimalMark::comma;
    if (has_point && parse_short_decimal(cell(column), number)) continue;
    if (Problem problem = read_number(column, number)) return problem;
  }
  if (!roles.weight) return {};
  if (Problem problem = read_number(*roles.weight, weights_[rows_])) return problem;
  if (weights_[rows_] >= 0) return {};
  return fmt::format("the weight {} is not a number of 0 or more.", in_quotes(cell(*roles.weight)));
}

BatchBuilder::Problem BatchBuilder::read_number(std::size_t column, double& number) const {
  // JSON's own numbers have a point, whatever the column's strings have.
  const auto parsed =
      parse_number(cell(column), has_type(column, CellType::json) ? DecimalMark::point
                                                                  : plan_->decimal_marks[column]);
  number = parsed.value_or(kMissing);
  if (parsed) return {};
  return number_fault(cell(column), feed_->layout().names()[column]);
}

void BatchBuilder::read_categories() {
  std::size_t next = rows_ * schema_.category.size();
  for (const std::size_t column : plan_->roles.category) {
    const std::string_view value = spelled(cell(column), joined_);
    categories_[next++] = value.data() == joined_.data() ? arena_.keep(value) : value;
  }
}

BatchBuilder::Problem BatchBuilder::read_vector() {
  const std::size_t size = schema_.vector.size;
  return bayesift::read_vector(cell(*plan_->roles.vector), texts_[rows_], schema_.vector,
                               {&vectors_[rows_ * size], size});
}

/// A JSON list that is not of texts is of one text's words.
std::string_view BatchBuilder::text_of(std::size_t column) {
  if (!has_keys_ || plan_->lists_texts || !lists_strings(column)) return cell(column);
  const char between = request_.options.text.tokens == Tokens::given ? '\x1F' : ' ';
  char* const words = arena_.allocate(cell(column).size());
  char* end = words;
  for (JsonMembers items(cell(column)); const auto item = items.next();) {
    if (end != words) *end++ = between;
    end = std::ranges::copy(json_as_cell(item->value, arena_), end).out;
  }
  return {words, end};
}

std::string_view BatchBuilder::whole_text() {
  const std::vector<std::size_t>& columns = plan_->roles.text;
  if (columns.size() <= 1) return columns.empty() ? std::string_view{} : text_of(columns[0]);
  joined_.clear();
  for (const std::size_t column : columns) joined_.append(text_of(column)).push_back('\n');
  joined_.pop_back();
  return arena_.keep(joined_);
}

/// Makes of the row that is being added one row for each of its texts.
BatchBuilder::Problem BatchBuilder::add_listed_texts(const Record& record) {
  const std::size_t column = plan_->roles.text[0];
  const std::string_view list = cell(column);
  std::size_t count = 0;
  for (JsonMembers items(list); items.next();) ++count;
  const std::size_t most = kMostListedCells / (width_ + schema_.vector.size);
  if (count > most) {
    return fmt::format("the record lists more than the limit of {} texts. Divide it.",
                       grouped(most));
  }
  if (rows_ + count > texts_.size()) resize(rows_ + count);
  const std::size_t first = rows_;
  for (JsonMembers items(list); const auto item = items.next(); ++rows_) {
    if (rows_ > first) repeat_row();
    texts_[rows_] = cells_[index_of(column)] = json_as_cell(item->value, arena_);
    types_[index_of(column)] = CellType::string;
    warn(Warning::listed_texts, record);
  }
  return {};
}

void BatchBuilder::repeat_row() {
  copy_row_down(cells_, width_, rows_);
  copy_row_down(types_, width_, rows_);
  copy_row_down(other_members_, 1, rows_);
  copy_row_down(labels_, 1, rows_);
  copy_row_down(weights_, 1, rows_);
  copy_row_down(numbers_, schema_.numeric.size(), rows_);
  copy_row_down(categories_, schema_.category.size(), rows_);
  copy_row_down(vectors_, schema_.vector.size, rows_);
}

void BatchBuilder::warn(Warning warning, const Record& record) {
  Diagnostics::Tally& tally = diagnostics_->warnings.at(static_cast<std::size_t>(warning));
  if (tally.rows++ == 0) tally.first_line = record.line;
}

}  // namespace bayesift::io
