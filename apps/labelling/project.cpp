#include "labelling/project.hpp"

#include <utility>

#include "bayesift/errors.hpp"
#include "labelling/export.hpp"
#include "labelling/fit.hpp"

namespace bayesift::labelling {
namespace {

std::shared_ptr<const Work> load_work(const Folder& folder, Record record) {
  auto table = std::make_shared<const Table>(load_table(folder, record));
  return std::make_shared<const Work>(std::move(table), std::move(record));
}

}  // namespace

Project::Project(const std::filesystem::path& folder, Execution execution, Warn warn)
    : folder_(folder),
      execution_(std::move(execution)),
      warn_(std::move(warn)),
      work_(load_work(folder_, Record::from_json(folder_.read(kRecordFile),
                                                 folder_.file(kRecordFile).string()))) {}

std::shared_ptr<const Work> Project::work() const {
  const std::lock_guard lock(mutex_);
  return work_;
}

void Project::save(std::shared_ptr<const Work> work) {
  folder_.write(kRecordFile, work->record().to_json());
  const std::lock_guard lock(mutex_);
  work_ = std::move(work);
}

bool Project::holds(const Import& import) const {
  return work()->record().layout.rows > 0 && folder_.read(kRowsFile) == import.rows_csv;
}

void Project::begin(const Import& import, const std::vector<std::filesystem::path>& sources) {
  const std::lock_guard lock(changing_);
  if (const Layout layout = work()->record().layout; layout.rows > 0) {
    throw UsageError(folder_.path().string() + ": it holds work on other rows, from " +
                     layout.name + ". Leave out DATA to go on with those, or name a new folder.");
  }
  folder_.require_unused();
  try {
    folder_.write(kRowsFile, import.rows_csv, sources);
    std::shared_ptr<const Work> begun = load_work(folder_, import.record);
    if (begun->table().order.empty()) {
      throw DataError(import.record.layout.name + ": no row has a text. Choose another column.");
    }
    save(std::move(begun));
  } catch (const Error&) {
    folder_.remove_data();
    throw;
  }
}

std::string Project::set_aside() {
  final_model(*work());
  const std::lock_guard lock(changing_);
  std::string aside = folder_.copy_aside();
  save(load_work(folder_, {}));
  folder_.remove_data();
  return aside;
}

void Project::change(const std::function<void(Record&, const Work&)>& edit) {
  const std::lock_guard lock(changing_);
  const std::shared_ptr<const Work> before = work();
  Record record = before->record();
  edit(record, *before);
  save(before->with(std::move(record)));
}

void Project::save_made_file(const Work& of, std::string_view name, std::string_view bytes) {
  const std::lock_guard lock(changing_);
  if (work().get() != &of || of.record().layout.rows == 0) return;
  try {
    folder_.write(name, bytes);
  } catch (const FileError& error) {
    warn_(std::string(error.what()) + " No label is lost, but this file is out of date.");
  }
}

Learner Project::learner(const Work& work) {
  return learner_.get(work, [&] {
    save_made_file(work, kLabelsFile, labels_csv(work));
    return make_learner(work, execution_);
  });
}

std::optional<Model> Project::final_model(const Work& work) {
  return final_model_.get(work, [&] {
    save_made_file(work, kLabelsFile, labels_csv(work));
    std::optional<Model> model = fit(work, work.labelled(), Effort::full, execution_);
    if (model) save_made_file(work, kModelFile, model->to_bytes());
    return model;
  });
}

std::optional<Assessment> Project::assessment(const Work& work) {
  return assessment_.get(work, [&] {
    final_model(work);
    return assess(work, execution_);
  });
}

}  // namespace bayesift::labelling
