#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/execution.hpp"
#include "bayesift/model.hpp"
#include "labelling/assess.hpp"
#include "labelling/choose.hpp"
#include "labelling/folder.hpp"
#include "labelling/table.hpp"
#include "labelling/work.hpp"

namespace bayesift::labelling {

/// The work in a folder, and what is learned from it. Threads may share one.
///
/// A change is on the disk when its call returns. One that throws has changed nothing.
class Project {
 public:
  using Warn = std::function<void(std::string_view line)>;

  /// `warn` hears when a file that is made from the work cannot be saved. Throws as Folder and
  /// `load_table` do.
  Project(const std::filesystem::path& folder, Execution execution, Warn warn);

  const Folder& folder() const { return folder_; }
  std::shared_ptr<const Work> work() const;

  /// Whether these are the rows that the work was begun on.
  bool holds(const Import& import) const;
  /// Starts on these rows, whose copy is as private as `sources`. Throws UsageError if the folder
  /// has some already.
  void begin(const Import& import, const std::vector<std::filesystem::path>& sources = {});
  /// Moves the work into a folder of its own, whose name it returns, and leaves this one empty.
  std::string set_aside();
  /// Saves what `edit` makes of the record. Changes take turns.
  void change(const std::function<void(Record&, const Work&)>& edit);

  // Each is worked out once for a version of the work. Each also brings the folder's labels up to
  // date, and all but the first its model.
  Learner learner(const Work& work);
  std::optional<Model> final_model(const Work& work);
  std::optional<Assessment> assessment(const Work& work);

 private:
  /// The value for the version that was last asked for.
  template <class Value>
  class Latest {
   public:
    template <class Make>
    Value get(const Work& work, Make make) {
      const std::lock_guard lock(mutex_);
      if (version_ != work.version()) value_ = make();
      version_ = work.version();
      return value_;
    }

   private:
    std::mutex mutex_;
    std::optional<std::uint64_t> version_;
    Value value_ = {};
  };

  /// Call it with `changing_` held.
  void save(std::shared_ptr<const Work> work);
  /// Does nothing if `work` has been changed since.
  void save_made_file(const Work& work, std::string_view name, std::string_view bytes);

  Folder folder_;
  Execution execution_;
  Warn warn_;
  std::mutex changing_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Work> work_;
  Latest<Learner> learner_;
  Latest<std::optional<Model>> final_model_;
  Latest<std::optional<Assessment>> assessment_;
};

}  // namespace bayesift::labelling
