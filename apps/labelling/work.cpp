#include "labelling/work.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace bayesift::labelling {

Work::Work(std::shared_ptr<const Table> table, Record record)
    : table_(std::move(table)),
      record_(std::move(record)),
      version_(std::hash<std::string>()(random_id())),
      labels_(table_->given.size()),
      status_(table_->given.size()) {
  const std::vector<std::string>& names = record_.names;
  for (const std::string& name : names) {
    standing_for_.emplace_back();
    if (!name.empty()) standing_for_.back() = std::ranges::find(names, name) - names.begin();
  }
  for (Row row = 0; row < labels_.size(); ++row) {
    const std::optional<LabelIds>& given = table_->given[row];
    if (!given || !are_in_force(*given)) continue;
    labels_[row] = &*given;
    status_[row] = Status::from_file;
  }
  std::vector<Row> answered;
  for (const auto& [id, row, labels] : record_.answers) {
    if (!labels && !is_labelled(row)) status_[row] = Status::skipped;
    if (!labels || !are_in_force(*labels)) continue;
    if (status_[row] < Status::from_person) answered.push_back(row);
    status_[row] = is_labelled(row) ? Status::reviewed : Status::from_person;
    labels_[row] = &*labels;
  }

  bool is_sampling = true;
  for (const Row row : table_->order) {
    if (status_[row] == Status::from_file) labelled_.push_back(row);
    is_sampling &= status_[row] != Status::open;
    if (is_sampling && is_labelled(row)) sample_.push_back(row);
  }
  from_file_ = labelled_.size();
  labelled_.insert(labelled_.end(), answered.begin(), answered.end());
}

std::shared_ptr<const Work> Work::with(Record record) const {
  return std::make_shared<const Work>(table_, std::move(record));
}

bool Work::are_in_force(const LabelIds& labels) const {
  if (labels.empty()) return record_.several;
  return std::ranges::any_of(labels, [&](auto id) { return standing_for_[id].has_value(); });
}

LabelIds Work::labels(Row row) const {
  LabelIds ids;
  if (labels_[row] == nullptr) return ids;
  for (const std::uint32_t id : *labels_[row]) {
    if (const auto first = standing_for_[id]) ids.push_back(*first);
  }
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  if (!record_.several) ids.resize(1);
  return ids;
}

std::vector<std::string> Work::label_names(Row row) const {
  std::vector<std::string> names;
  for (const std::uint32_t id : labels(row)) names.push_back(record_.names[id]);
  return names;
}

std::vector<Row> Work::open_rows(std::size_t most) const {
  std::vector<Row> rows;
  for (const Row row : table_->order) {
    if (rows.size() == most) break;
    if (status_[row] == Status::open) rows.push_back(row);
  }
  return rows;
}

}  // namespace bayesift::labelling
