#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "labelling/record.hpp"
#include "labelling/table.hpp"

namespace bayesift::labelling {

enum class Status : std::uint8_t {
  open,
  skipped,
  from_file,
  from_person,
  reviewed,  ///< A person has confirmed or changed a label that the row already had.
};

/// The rows and their labels at one moment. Immutable.
class Work {
 public:
  Work(std::shared_ptr<const Table> table, Record record);
  Work(const Work&) = delete;

  const Table& table() const { return *table_; }
  const Record& record() const { return record_; }
  /// The same rows with another record.
  std::shared_ptr<const Work> with(Record record) const;
  /// It differs between works that differ.
  std::uint64_t version() const { return version_; }

  Status status(Row row) const { return status_[row]; }
  bool is_labelled(Row row) const { return status_[row] >= Status::from_file; }
  /// In ascending order. Of labels that are joined, the first stands for all.
  LabelIds labels(Row row) const;
  std::vector<std::string> label_names(Row row) const;

  /// The labelled rows that have text: those of the file in random order, then a person's in the
  /// order of the answers.
  std::span<const Row> labelled() const { return labelled_; }
  /// How many of those are the file's.
  std::size_t from_file() const { return from_file_; }
  /// The labelled rows before the first open one in Table::order. However each came to be
  /// labelled, they are a random sample of the rows that a person can label.
  std::span<const Row> sample() const { return sample_; }
  /// The first few open rows in Table::order.
  std::vector<Row> open_rows(std::size_t most) const;

 private:
  /// Whether they still label a row, now that some may have been removed.
  bool are_in_force(const LabelIds& labels) const;

  std::shared_ptr<const Table> table_;
  Record record_;
  std::uint64_t version_;
  /// For each label, the first of its name. A removed label has none.
  std::vector<std::optional<std::uint32_t>> standing_for_;
  std::vector<const LabelIds*> labels_;
  std::vector<Status> status_;
  std::vector<Row> labelled_;
  std::size_t from_file_ = 0;
  std::vector<Row> sample_;
};

}  // namespace bayesift::labelling
