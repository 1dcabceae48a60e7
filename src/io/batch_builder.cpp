#include "io/batch_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "bayesift/output.hpp"
#include "io/formats/json_values.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

/// Short records in a wide table would otherwise make a batch far larger than its chunk.
constexpr std::size_t kMostCells = 1 << 18;
constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
constexpr std::array<std::string_view, 19> kFormulaErrors = {
    "#N/A",     "#DIV/0!",    "#NAME?",    "#NULL!",    "#NUM!",        "#REF!",  "#VALUE!",
    "#SPILL!",  "#CALC!",     "#FIELD!",   "#BLOCKED!", "#CONNECT!",    "#BUSY!", "#UNKNOWN!",
    "#PYTHON!", "#EXTERNAL!", "#TIMEOUT!", "#ERROR!",   "#GETTING_DATA"};

/// Excel's, or LibreOffice's such as "Err:502".
bool is_formula_error(std::string_view cell) {
  if (cell.starts_with('#')) return std::ranges::count(kFormulaErrors, cell) > 0;
  return cell.size() == 7 && cell.starts_with("Err:5") && is_json_number(cell.substr(4));
}

}  // namespace

void BatchBuilder::start(const PlacedFeed& source, const Records& records, Findings& findings) {
  source_ = &source;
  feed_ = source.feed.get();
  records_ = &records;
  findings_ = &findings;
  next_record_ = 0;
  has_keys_ = feed_->table().shape().naming == Shape::Naming::keys;
}

std::optional<Batch> BatchBuilder::next() {
  const std::vector<Record>& list = records_->list;
  const std::size_t room = std::min(list.size() - next_record_, kMostCells / width_ + 1);
  arena_.clear();
  resize(0);  // So that the columns which this source lacks are missing in every row.
  resize(room);
  for (rows_ = 0; rows_ < room && next_record_ < list.size();) {
    const Record& record = list[next_record_++];
    Problem problem = add(record);
    if (!problem) continue;
    if (findings_->bad_rows++ < Findings::kExamples) {
      findings_->problems.push_back({record.line, std::move(*problem)});
    }
    if (!request_.input.skip_bad_rows) next_record_ = list.size();
  }
  if (rows_ == 0) return std::nullopt;
  resize(rows_);
  return Batch{
      {texts_, labels_, weights_, numbers_, categories_}, cells_, width_, types_, other_members_};
}

void BatchBuilder::resize(std::size_t rows) {
  cells_.resize(rows * width_);
  types_.resize(has_keys_ || !records_->types.empty() ? rows * width_ : 0);
  other_members_.resize(has_keys_ ? rows : 0);
  texts_.resize(rows);
  labels_.resize(request_.labelled ? rows : 0);
  const bool is_weighed = request_.labelled && !schema_.weight_column.empty();
  weights_.resize(is_weighed || feed_->roles().weight ? rows : 0, 1);
  numbers_.resize(rows * schema_.numeric.size(), kMissing);
  categories_.resize(rows * schema_.category.size());
}

BatchBuilder::Problem BatchBuilder::add(const Record& record) {
  const Layout& layout = feed_->layout();
  const bool may_be_blank = record.fault != nullptr || has_keys_ || feed_->keeps_blanks(request_);
  if (!may_be_blank && are_blank(records_->of(record))) return {};
  if (Problem problem = layout.problem_of(*records_, record)) return problem;
  if (Problem problem = place_cells(record)) return problem;
  if (request_.labelled) {
    if (repeats_header()) {
      remark(Remark::repeated_header, record);
      return {};
    }
    if (Problem problem = read_label(labels_[rows_])) return problem;
    if (Problem problem = spreadsheet_artefact(labels_[rows_])) return problem;
  }
  if (Problem problem = read_numbers()) return problem;
  std::size_t next = rows_ * schema_.category.size();
  for (const std::size_t column : feed_->roles().category) categories_[next++] = value(column);
  texts_[rows_] = text();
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
  if (!types_.empty()) {
    for (std::size_t column = 0; column < width; ++column) {
      types_[index_of(column)] =
          column < cells.size() ? records_->types[record.first_cell + column] : CellType::string;
    }
    if (Problem problem = find_uncomputed()) return problem;
  }
  return cells.size() > width && filled_width(cells) > width ? join_spill(record) : Problem{};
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
  if (!joined_.empty()) remark(Remark::late_key, record);
  const std::vector<std::size_t>& text = feed_->roles().text;
  if (text.size() == 1 && types_[index_of(text[0])] == CellType::absent)
    remark(Remark::no_text_key, record);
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
  remark(Remark::joined_spill, record);
  return {};
}

/// As where files were joined end to end.
bool BatchBuilder::repeats_header() const {
  if (!feed_->has_header()) return false;
  const std::vector<std::string>& names = feed_->layout().names();
  const Roles& roles = feed_->roles();
  const auto is_name = [&](std::size_t column) { return trim(cell(column)) == names[column]; };
  return roles.label && is_name(*roles.label) && std::ranges::all_of(roles.text, is_name) &&
         std::ranges::all_of(roles.numeric, is_name) &&
         std::ranges::all_of(roles.category, is_name);
}

std::string_view BatchBuilder::text() {
  const std::vector<std::size_t>& columns = feed_->roles().text;
  if (columns.size() <= 1) return columns.empty() ? std::string_view{} : cell(columns[0]);
  joined_.clear();
  for (const std::size_t column : columns) joined_.append(cell(column)).push_back('\n');
  joined_.pop_back();
  return arena_.keep(joined_);
}

/// A cell as a label or a category. JSON's 1.0 is 1.
std::string_view BatchBuilder::value(std::size_t column) const {
  std::string_view text = trim(cell(column));
  const bool is_json = !types_.empty() && types_[index_of(column)] == CellType::json;
  if (is_json && text.ends_with(".0")) text.remove_suffix(2);
  return text;
}

BatchBuilder::Problem BatchBuilder::read_label(std::string_view& label) {
  const std::size_t column = feed_->roles().label.value_or(0);
  label = value(column);
  const bool is_json = !types_.empty() && types_[index_of(column)] == CellType::json;
  if (is_json && (label.starts_with('[') || label.starts_with('{'))) {
    if (const auto labels = json_items(label)) return read_label_list(*labels, label);
    return fmt::format("the label {} is neither a value nor a list of values.", in_quotes(label));
  }
  if (feed_->table().shape().has_spaced_labels && label.find(' ') != label.npos) {
    std::vector<std::string> labels;
    for_each_piece(label, " ", [&](std::string_view one) { labels.emplace_back(one); });
    return read_label_list(labels, label);
  }
  // Among several labels, none may apply. A fastText line without one is more likely broken.
  const bool may_be_empty =
      request_.options.multi_label && !feed_->table().shape().has_spaced_labels;
  if (!label.empty() || may_be_empty) return {};
  return fmt::format("the row has no label in the column {}. Fill it in, or add --skip-bad-rows.",
                     in_quotes(feed_->layout().names()[column]));
}

BatchBuilder::Problem BatchBuilder::read_label_list(const std::vector<std::string>& labels,
                                                    std::string_view& label) {
  if (labels.size() > 1 && !request_.options.multi_label) {
    return fmt::format("the row has several labels, {}. Train with --multi-label.", listed(labels));
  }
  joined_.clear();
  for (const std::string& one : labels) {
    if (is_blank(one)) continue;
    if (!joined_.empty()) joined_ += request_.options.label_separator;
    joined_ += trim(one);
  }
  label = arena_.keep(joined_);
  if (!label.empty() || request_.options.multi_label) return {};
  return "the row's list of labels is empty. Fill it in, or add --skip-bad-rows.";
}

/// What a spreadsheet leaves in a column of labels, and would otherwise become a class.
BatchBuilder::Problem BatchBuilder::spreadsheet_artefact(std::string_view label) {
  if (is_formula_error(label)) {
    return fmt::format("the label {} is a formula's error. Correct it, or add --skip-bad-rows.",
                       label);
  }
  const bool is_last = next_record_ == records_->list.size();
  if (is_last && is_json_number(label) && label.size() > 1 &&
      fold_case(trim(text().substr(0, 16))) == "total") {
    return "this is a row of totals. Delete it, or add --skip-bad-rows.";
  }
  return {};
}

BatchBuilder::Problem BatchBuilder::read_numbers() {
  const Roles& roles = feed_->roles();
  std::size_t next = rows_ * schema_.numeric.size();
  for (const std::size_t column : roles.numeric) {
    double& number = numbers_[next++];
    const bool has_point = feed_->decimal_mark(column) != DecimalMark::comma;
    if (has_point && parse_short_decimal(cell(column), number)) continue;
    if (Problem problem = read_number(column, number)) return problem;
  }
  if (!roles.weight) return {};
  if (Problem problem = read_number(*roles.weight, weights_[rows_])) return problem;
  if (weights_[rows_] >= 0) return {};
  return fmt::format("the weight {} is not a number of 0 or more.", in_quotes(cell(*roles.weight)));
}

BatchBuilder::Problem BatchBuilder::read_number(std::size_t column, double& number) const {
  const auto parsed = parse_number(cell(column), feed_->decimal_mark(column));
  number = parsed.value_or(kMissing);
  if (parsed) return {};
  const bool is_ambiguous = parse_number(cell(column), DecimalMark::point).has_value();
  return fmt::format("{} in the column {} {}", in_quotes(cell(column)),
                     in_quotes(feed_->layout().names()[column]),
                     is_ambiguous ? "could be thousands or a fraction. Write it without the comma."
                                  : "is not a number. Correct it, or leave the cell empty.");
}

void BatchBuilder::remark(Remark remark, const Record& record) {
  Findings::Tally& tally = findings_->remarks.at(static_cast<std::size_t>(remark));
  if (tally.rows++ == 0) tally.first_line = record.line;
}

}  // namespace bayesift::io
