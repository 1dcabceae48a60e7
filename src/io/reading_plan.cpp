#include "io/reading_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/columns/guess.hpp"
#include "io/columns/header.hpp"
#include "io/columns/profile.hpp"
#include "io/formats/json_spans.hpp"
#include "io/formats/other_formats.hpp"
#include "io/limits.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

constexpr std::size_t kMostItems = 1000;

/// What the cells prove. Failing that, semicolons are used where the comma is the decimal mark.
DecimalMark find_decimal_mark(Cells cells, std::string_view delimiter) {
  for (const std::string_view cell : cells) {
    if (const DecimalMark mark = decimal_mark_of(cell); mark != DecimalMark::unknown) return mark;
  }
  const auto has_comma = [](std::string_view cell) { return cell.find(',') != cell.npos; };
  return delimiter == ";" && std::ranges::any_of(cells, has_comma) ? DecimalMark::comma
                                                                   : DecimalMark::unknown;
}

bool lists_texts(Cells cells) {
  std::vector<std::string_view> items;
  for (const std::string_view cell : cells) {
    if (!cell.starts_with("[\"")) continue;
    for (JsonMembers members(cell); const auto item = members.next();) {
      if (items.size() == kMostItems) break;
      items.push_back(item->value);
    }
  }
  return Profile(items).words >= 1.5;
}

/// A folder on disk is refused before it is listed, but one in an archive only by its rows.
void refuse_packed_mail(const ColumnSample& sample) {
  if (sample.names[0] != "file") return;
  const auto mail =
      std::ranges::count_if(sample.cells[1], [](auto text) { return is_mail(text, ""); });
  if (2 * mail > std::ssize(sample.cells[1])) refuse_mail_folder();
}

void refuse_heading_rows(const ColumnSample& sample, std::size_t column, const Request& request) {
  const std::size_t rows = request.input.skip_rows ? 0 : count_heading_rows(sample, column);
  if (rows == 0 || is_known_label(sample.cells[column][0], request)) return;
  throw Unreadable(
      fmt::format("the header seems to go on for {0} more, and {1} would become a label. Add "
                  "--skip-rows {2} to pass over that, or --skip-rows 0 if it is data.",
                  counted(rows, "row"), in_quotes(sample.cells[column][0]), rows));
}

/// In lines such as "Awful, I think", the comma may be part of the text.
void refuse_clauses(Cells labels, std::string_view delimiter, const Request& request) {
  const InputOptions& input = request.input;
  if (!input.delimiter.empty() || !input.label_column.empty() || request.schema ||
      Profile(labels).words < 1.5)
    return;
  throw Unreadable(
      fmt::format("the lines look like whole texts without labels, and {0} would become one. If it "
                  "is a label, add --delimiter '{1}'.",
                  in_quotes(labels[0]), delimiter));
}

std::optional<std::size_t> find_verdicts(const ColumnSample& sample, const ReadingPlan& plan) {
  for (std::size_t column = 0; column < sample.names.size(); ++column) {
    if (!holds_verdicts(sample, column) || plan.roles.has(column) || plan.filter.reads(column))
      continue;
    for (const std::string_view verdict : sample.cells[column]) {
      if (const auto problem = problem_of_verdict(verdict)) throw Unreadable(*problem);
    }
    return column;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> problem_of_verdict(std::string_view verdict) {
  if (verdict != "reject" && verdict != "ignore") return std::nullopt;
  return fmt::format(
      "a row's answer is {}, so its label does not hold. Add --where answer=accept to read only "
      "the accepted rows, or --where 'answer!=' to read them all.",
      in_quotes(verdict));
}

void plan_labels(const ColumnSample& sample, const Shape& shape, const Request& request,
                 ReadingPlan& plan) {
  std::vector<Cells> columns;
  std::vector<std::string> names;
  for (const std::size_t column : plan.roles.labels) {
    columns.emplace_back(sample.cells[column]);
    if (plan.roles.are_labels_named) names.push_back(sample.names[sample.originals[column]]);
  }
  plan.label_form = shape.has_spaced_labels ? LabelForm{.is_spaced = true}
                                            : find_label_form(columns, std::move(names), request);
  LabelParser parser(plan.label_form, request);
  LabelSet labels;
  std::vector<std::string_view> cells(columns.size());
  for (std::size_t row = 0; row < sample.rows(); ++row) {
    std::ranges::transform(columns, cells.begin(), [&](Cells column) { return column[row]; });
    if (parser.parse(cells)) continue;
    const std::size_t count = parser.labels().size();
    plan.needs_multi_label |= count > 1 || (count == 0 && parser.is_marked());
    if (count == 0 || !parser.is_plain()) continue;
    if (const auto [label, is_new] = labels.insert(parser.joined()); !is_new)
      plan.common_labels.insert(*label);
  }
  if (!plan.needs_multi_label) refuse_joined_labels(labels, request);
}

ReadingPlan plan_reading(const ColumnSample& sample, const Shape& shape, bool has_header,
                         RowFilter filter, const Request& request) {
  if (shape.naming == Shape::Naming::fixed && request.input.text_columns.empty())
    refuse_packed_mail(sample);
  ReadingPlan plan;
  plan.filter = std::move(filter);
  const Roles& roles = plan.roles = choose_roles(sample, request);
  plan.decimal_marks.resize(sample.names.size());
  Columns numeric = roles.numeric;
  if (roles.weight) numeric.push_back(*roles.weight);
  for (const std::size_t column : numeric) {
    plan.decimal_marks[column] = find_decimal_mark(sample.cells[column], shape.delimiter);
  }
  plan.lists_texts = shape.naming == Shape::Naming::keys && roles.text.size() == 1 &&
                     lists_texts(sample.cells[roles.text[0]]);
  if (roles.labels.empty()) return plan;
  if (!has_header && shape.is_padded)
    refuse_clauses(sample.cells[roles.labels[0]], shape.delimiter, request);
  plan_labels(sample, shape, request, plan);
  const bool has_one_label =
      roles.labels.size() == 1 && !plan.needs_multi_label && !request.options.multi_label;
  if (has_header && has_one_label) refuse_heading_rows(sample, roles.labels[0], request);
  plan.verdicts = find_verdicts(sample, plan);
  return plan;
}

}  // namespace bayesift::io
