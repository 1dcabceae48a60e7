#include "io/feed.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/columns/header.hpp"
#include "io/formats/json_values.hpp"
#include "io/limits.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

constexpr std::size_t kEnoughRows = 50;
constexpr std::size_t kMostRows = 1000;
constexpr std::size_t kMostChunks = 32;
constexpr std::size_t kMostCells = 200'000;

/// Runs `step`, and puts `where()` before what it throws.
template <class Where, class Step>
auto located(Where where, Step step) {
  try {
    return step();
  } catch (const Unreadable& error) {
    throw DataError(fmt::format("{}: {}", where(), error.what()));
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", where(), error.what()));
  }
}

/// What the cells prove. Failing that, semicolons are used where the comma is the decimal mark.
DecimalMark find_decimal_mark(Cells cells, std::string_view delimiter) {
  for (const std::string_view cell : cells) {
    if (const DecimalMark mark = decimal_mark_of(cell); mark != DecimalMark::unknown) return mark;
  }
  const auto has_comma = [](std::string_view cell) { return cell.find(',') != cell.npos; };
  return delimiter == ";" && std::ranges::any_of(cells, has_comma) ? DecimalMark::comma
                                                                   : DecimalMark::unknown;
}

}  // namespace

Feed::Feed(const Source& source, const Request& request)
    : Feed(located([&] { return name_of(source); }, [&] { return open_table(source, request); }),
           request) {}

Feed::Feed(std::unique_ptr<Table> table, const Request& request) : table_(std::move(table)) {
  read_sample();
  located([&] { return table_->name(); }, [&] { find_layout(request); });
  gather_sample(request.input.skip_bad_rows);
}

void Feed::read_sample() {
  std::uint64_t lines = 0;
  std::size_t rows = 0;
  const auto read_chunk = [&] {
    Chunk chunk;
    has_ended_ = !table_->take(chunk);
    if (has_ended_) return;
    table_->parse(chunk);
    has_ended_ = chunk.is_last;
    lines += chunk.records.lines;
    rows += chunk.records.list.size();
    sampled_.push_back(std::move(chunk));
  };
  const std::size_t enough = table_->is_live() ? 1 : kEnoughRows;
  while (!has_ended_ && (rows == 0 || (rows < enough && sampled_.size() < kMostChunks))) {
    located([&] { return table_->place(lines); }, read_chunk);
    if (rows == 0 && sampled_.size() > kMostChunks) {  // Nothing but white space so far.
      sampled_.front().records.lines += sampled_.back().records.lines;
      sampled_.pop_back();
    }
  }
  sample_.is_whole = has_ended_;
}

void Feed::find_layout(const Request& request) {
  const Shape& shape = table_->shape();
  if (shape.naming == Shape::Naming::fixed) {
    layout_ = Layout::of_names(shape.names);
    return;
  }
  std::vector<std::string_view> keys;
  std::vector<Cells> rows;
  for (const Chunk& chunk : sampled_) {
    const Records& records = chunk.records;
    keys.insert(keys.end(), records.keys.begin(), records.keys.end());
    if (rows.size() < kMostRows) std::ranges::copy(records.sound_rows(), back_inserter(rows));
  }
  if (shape.naming == Shape::Naming::keys) {
    layout_ = keys.empty() ? Layout::of_names({"text"}) : Layout::of_keys(keys);
    return;
  }
  rows.resize(std::min(rows.size(), kMostRows));
  const auto header = find_header(rows, request);
  has_header_ = header.has_value();
  layout_ = header ? Layout::of_rows(shape, rows[*header], std::span(rows).subspan(*header + 1))
                   : Layout::of_rows(shape, std::nullopt, rows);
  if (header) drop_title(*header);
}

void Feed::drop_title(std::size_t header) {
  std::size_t title_rows = 0;
  std::size_t left = header + 1;
  for (Chunk& chunk : sampled_) {
    std::vector<Record>& list = chunk.records.list;
    const auto end = list.begin() + std::min(left, list.size());
    left -= end - list.begin();
    title_rows += std::count_if(list.begin(), end, [&](const Record& record) {
      return record.fault != nullptr || !are_blank(chunk.records.of(record));
    });
    list.erase(list.begin(), end);
  }
  if (--title_rows == 0) return;
  table_->add_note(fmt::format("passed over {} above the header.", counted(title_rows, "row")));
}

void Feed::gather_sample(bool skip_bad_rows) {
  sample_.names = layout_.names();
  sample_.cells.resize(layout_.width());
  const std::size_t most = std::clamp(kMostCells / layout_.width(), kEnoughRows, kMostRows);
  std::uint64_t lines = 0;
  for (const Chunk& chunk : sampled_) {
    const Records& records = chunk.records;
    for (const Record& record : records.list) {
      if (record.fault == nullptr && are_blank(records.of(record))) continue;
      if (sample_.cells[0].size() == most) {
        sample_.is_whole = false;
        return;
      }
      // A bad row explains more than the wrong choice of columns that it could lead to.
      const auto problem = layout_.problem_of(records, record);
      if (problem && !first_problem_) {
        first_problem_ = fmt::format("{}: {}", table_->place(lines + record.line), *problem);
        if (!skip_bad_rows) throw DataError(*first_problem_);
      }
      if (!problem) add_to_sample(records, record);
    }
    lines += records.lines;
  }
}

void Feed::add_to_sample(const Records& records, const Record& record) {
  for (auto& cells : sample_.cells) cells.emplace_back();
  for (std::size_t position = 0; position < record.size; ++position) {
    const auto column = layout_.column_of(records, record, position);
    if (column) sample_.cells[*column].back() = records.cells[record.first_cell + position];
  }
}

void Feed::choose_columns(const Request& request) {
  if (request.labelled && sample_.cells[0].empty() && sample_.is_whole && first_problem_) {
    throw DataError("every row is bad. " + *first_problem_);
  }
  roles_ = located([&] { return table_->name(); }, [&] { return choose_roles(sample_, request); });
  const Shape& shape = table_->shape();
  decimal_marks_.resize(layout_.width());
  std::vector<std::size_t> numeric = roles_.numeric;
  if (roles_.weight) numeric.push_back(*roles_.weight);
  for (const std::size_t column : numeric) {
    decimal_marks_[column] = find_decimal_mark(sample_.cells[column], shape.delimiter);
  }
  if (!roles_.label) return;
  note_unnamed_columns();
  lists_labels_ = std::ranges::any_of(sample_.cells[*roles_.label], [&](std::string_view cell) {
    if (shape.has_spaced_labels) return cell.find(' ') != cell.npos;
    return shape.naming == Shape::Naming::keys && cell.starts_with('[') &&
           json_items(cell).value_or(std::vector<std::string>{}).size() > 1;
  });
}

void Feed::note_unnamed_columns() {
  if (!has_header_) return;
  for (std::size_t column = layout_.named_width(); column < layout_.width(); ++column) {
    if (roles_.has(column) || are_blank(sample_.cells[column])) continue;
    table_->add_note(fmt::format("column {} has text but no name, and is not used.", column + 1));
    return;
  }
}

Feed::Taken Feed::take(Chunk& chunk) {
  if (sampled_.empty())
    return !has_ended_ && table_->take(chunk) ? Taken::unparsed : Taken::nothing;
  chunk = std::move(sampled_.front());
  sampled_.pop_front();
  return Taken::parsed;
}

}  // namespace bayesift::io
