#include "io/feed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/word_lists.hpp"
#include "bayesift/output.hpp"
#include "io/bytes/encoding.hpp"
#include "io/columns/header.hpp"
#include "io/columns/names.hpp"
#include "io/formats/json_paths.hpp"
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

/// Takes off only the endings of formats, since "reviews.pos" and "reviews.neg" differ by theirs.
std::string label_of_file(std::filesystem::path path) {
  constexpr std::string_view kEndings =
      ".txt .text .csv .tsv .json .jsonl .ndjson .xlsx .md .dat .gz .zst .xz .bz2 .zip";
  while (is_among(fold_case(path.extension().string()), kEndings)) path = path.stem();
  const std::string name = path.filename().string();
  return is_utf8(name) ? name : printable(name);
}

}  // namespace

Feed::Feed(const Source& source, const Request& request)
    : Feed(located([&] { return name_of(source); }, [&] { return open_table(source, request); }),
           request) {
  file_label_ = label_of_file(source.path);
}

Feed::Feed(std::unique_ptr<Table> table, const Request& request) : table_(std::move(table)) {
  read_sample();
  find_layout(request);
  gather_sample(request.input.skip_bad_rows);
  for (const std::string& name : sought_names(request)) {
    // Rows to label would only gain a column for the model's labels.
    if (request.labelled || !request.schema || name != request.schema->label)
      add_nested_column(name);
  }
}

void Feed::read_sample() {
  std::uint64_t lines = 0;
  std::size_t rows = 0;
  for (const Chunk& chunk : sampled_) {
    lines += chunk.records.lines;
    rows += chunk.records.list.size();
  }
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
    // Of chunks that hold nothing but white space or skipped rows, only the lines count.
    while (rows == 0 && sampled_.size() > 1) {
      sampled_.front().records.lines += sampled_.back().records.lines;
      sampled_.pop_back();
    }
    located([&] { return table_->place(lines); }, read_chunk);
  }
  sample_.is_whole = has_ended_;
}

std::vector<Cells> Feed::first_rows() const {
  std::vector<Cells> rows;
  for (const Chunk& chunk : sampled_) {
    if (rows.size() < kMostRows) std::ranges::copy(chunk.records.sound_rows(), back_inserter(rows));
  }
  rows.resize(std::min(rows.size(), kMostRows));
  return rows;
}

void Feed::find_layout(const Request& request) {
  const Shape& shape = table_->shape();
  const auto name = [&] { return table_->name(); };
  std::vector<std::string> header;
  skipped_rows_ = request.input.skip_rows.value_or(0);
  if (shape.naming == Shape::Naming::header)
    header = located(name, [&] { return take_header(request); });
  drop_rows(skipped_rows_);
  if (shape.naming == Shape::Naming::fixed) {
    layout_ = Layout::of_names(shape.names);
  } else if (shape.naming == Shape::Naming::keys) {
    std::vector<std::string_view> keys;
    for (const Chunk& chunk : sampled_) std::ranges::copy(chunk.records.keys, back_inserter(keys));
    layout_ = keys.empty() ? Layout::of_names({"text"})
                           : located(name, [&] { return Layout::of_keys(keys); });
  } else {
    const std::vector<std::string_view> cells(header.begin(), header.end());
    layout_ = Layout::of_rows(shape, has_header_ ? std::optional<Cells>(cells) : std::nullopt,
                              first_rows());
  }
}

/// Takes the header and any title above it off the records.
std::vector<std::string> Feed::take_header(const Request& request) {
  const std::vector<Cells> rows = first_rows();
  const auto survey = find_qualtrics_header(rows);
  if (survey && survey->added_rows > skipped_rows_) {
    skipped_rows_ = survey->added_rows;
    table_->add_note(fmt::format("passed over {} that Qualtrics puts below the header.",
                                 counted(skipped_rows_, "row")));
  }
  const auto index = survey ? survey->row : find_header(rows, request);
  has_header_ = index.has_value();
  if (!index) return {};
  std::size_t title_rows = 0;
  std::size_t left = *index + 1;
  for (Chunk& chunk : sampled_) {
    std::vector<Record>& list = chunk.records.list;
    const auto end = list.begin() + std::min(left, list.size());
    left -= end - list.begin();
    title_rows +=
        std::count_if(list.begin(), end, [&](auto& one) { return chunk.records.is_row(one); });
    list.erase(list.begin(), end);
  }
  if (title_rows > 1) {
    table_->add_note(
        fmt::format("passed over {} above the header.", counted(title_rows - 1, "row")));
  }
  return {rows[*index].begin(), rows[*index].end()};
}

/// Blank rows do not count.
void Feed::drop_rows(std::uint64_t count) {
  while (count > 0) {
    for (Chunk& chunk : sampled_) {
      std::vector<Record>& list = chunk.records.list;
      auto end = list.begin();
      for (; count > 0 && end != list.end(); ++end) count -= chunk.records.is_row(*end) ? 1 : 0;
      list.erase(list.begin(), end);
    }
    if (has_ended_) return;
    read_sample();
  }
}

void Feed::gather_sample(bool skip_bad_rows) {
  sample_.names = layout_.names();
  sample_.originals = layout_.originals();
  sample_.first_nested = layout_.width();
  sample_.cells.resize(layout_.width());
  const std::size_t most = std::clamp(kMostCells / layout_.width(), kEnoughRows, kMostRows);
  std::uint64_t lines = 0;
  for (const Chunk& chunk : sampled_) {
    const Records& records = chunk.records;
    for (const Record& record : records.list) {
      if (!records.is_row(record)) continue;
      if (sample_.rows() == most) {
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

void Feed::add_nested_column(const std::string& name) {
  if (name.find('.') == name.npos || find_name(sample_.names, name)) return;
  for (auto point = name.rfind('.'); point != name.npos && point > 0;
       point = name.rfind('.', point - 1)) {
    const auto parent =
        find_name(std::span(sample_.names).first(layout_.width()), name.substr(0, point));
    const std::string path = name.substr(point + 1);
    if (!parent || path.empty()) continue;
    std::vector<std::string_view> cells;
    bool is_found = false;
    for (const std::string_view cell : sample_.cells[*parent]) {
      const auto value = find_nested(cell, path, nested_cells_);
      cells.push_back(json_as_cell(value.value_or(""), nested_cells_));
      is_found |= value.has_value();
    }
    if (!is_found) continue;
    layout_.add_nested(name, *parent, path);
    sample_.originals.push_back(sample_.names.size());
    sample_.names.push_back(name);
    sample_.cells.push_back(std::move(cells));
    return;
  }
}

/// The columns are chosen by the rows that will be read, if the sample has any.
void Feed::filter_sample(const RowFilter& filter) {
  std::vector<std::size_t> kept;
  for (std::size_t row = 0; row < sample_.rows(); ++row) {
    if (filter.keeps([&](std::size_t column) { return sample_.cells[column][row]; }))
      kept.push_back(row);
  }
  if (kept.empty()) return;
  for (auto& cells : sample_.cells) {
    for (std::size_t row = 0; row < kept.size(); ++row) cells[row] = cells[kept[row]];
    cells.resize(kept.size());
  }
}

void Feed::choose_columns(const Request& request) {
  if (request.labelled && sample_.rows() == 0 && sample_.is_whole && first_problem_) {
    throw DataError("every row is bad. " + *first_problem_);
  }
  const auto plan = [&] {
    RowFilter filter(request.input.where, sample_.names);
    if (!filter.is_empty()) filter_sample(filter);
    return plan_reading(sample_, table_->shape(), has_header_, std::move(filter), request);
  };
  plan_ = located([&] { return table_->name(); }, plan);
  if (request.labelled && !request.has_label_cells())
    plan_.file_label = label_as_read(file_label_, request);
  if (request.labelled && has_header_) note_unnamed_columns();
}

void Feed::note_unnamed_columns() {
  for (std::size_t column = layout_.named_width(); column < layout_.width(); ++column) {
    if (roles().has(column) || are_blank(sample_.cells[column])) continue;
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
