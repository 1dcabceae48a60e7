#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "bayesift/execution.hpp"
#include "bayesift/model.hpp"
#include "bayesift/options.hpp"
#include "bayesift/rows.hpp"

namespace bayesift {

/// What a Trainer did to the model that it started from.
struct Changes {
  /// The ordinary rows that were added, and how many of those have a text that the model had.
  std::uint64_t added = 0;
  std::uint64_t repeated = 0;
  /// The ordinary rows that were taken out.
  std::uint64_t forgotten = 0;
  /// The corrections that were undone, and how many of their texts stay as they were first learned.
  std::uint64_t undone = 0;
  std::uint64_t undone_but_learned = 0;
  /// The texts that were corrected, and the rows given for which the model had another answer.
  std::uint64_t corrected = 0;
  std::uint64_t changed = 0;
  /// The learned rows whose old label was taken back.
  std::uint64_t relabelled = 0;
  /// Whether the rows of `update` were taken as corrections.
  bool update_was_mistakes = false;
};

/// Takes labelled rows and makes a Model of them. The same rows give the same model, whatever
/// their order, their batches, the models that they came through and the number of threads.
///
/// The calls that take rows may come from several threads at once. They keep no view of their rows,
/// and take none of them if they throw DataError. Rows are added first, then forgotten and then
/// corrected, whatever the order of the calls.
class Trainer {
 public:
  /// Throws UsageError if the options are not valid.
  explicit Trainer(const Options& options = {}, const Schema& schema = {},
                   const Execution& execution = {});
  /// Goes on from `model`. Throws ModelError unless it has_counts.
  explicit Trainer(const Model& model, const Execution& execution = {});
  Trainer(Trainer&&) noexcept;
  Trainer& operator=(Trainer&&) noexcept;
  ~Trainer();

  /// Adds ordinary rows: a fair sample of those that the model will be asked about.
  void add(const Rows& rows);
  /// Adds rows that may have been picked because the model got them wrong. If all the rows of these
  /// calls together are_mistakes of the first model merged, they are taken as corrections.
  void update(const Rows& rows);
  /// Gives each text its label from now on, and takes back any other that it was learned with.
  /// Throws UsageError for a textbook kind, which keeps no rows. `finish` throws DataError if a
  /// text is given several labels.
  void correct(const Rows& rows);
  /// Takes out rows that were added, and undoes corrections. `finish` throws DataError for a row
  /// that cannot have been learned.
  void forget(const Rows& rows);
  /// Adds rows that have no label, to learn from by guessing. Only their texts matter, and copies
  /// count once. Throws UsageError for a textbook kind.
  void add_unlabelled(const Rows& rows);
  /// Takes such rows out. `finish` throws DataError for one that cannot have been added.
  void forget_unlabelled(const Rows& rows);
  /// Adds all that `model` has learned. Throws ModelError, naming the option, if the two do not
  /// match.
  void merge(const Model& model);
  /// Offers rows to fit the mix of a model of format 1 on, without counting them. Other models fit
  /// it on the rows that they keep, and ignore these.
  void tune_on(const Rows& rows);

  /// All that was learned so far, as bytes for `import_counts` of a trainer with the same options.
  std::string export_counts();
  void import_counts(std::string_view bytes);

  /// The model of everything so far. The trainer may be used further.
  Model finish();
  /// What the latest `finish` did.
  const Changes& changes() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Whether `model` gets nearly all of `rows` wrong, on labels that it otherwise gets right. Such
/// rows are no fair sample, and should be given as corrections.
bool are_mistakes(const Model& model, const Rows& rows, const Execution& execution = {});

/// The model of `rows`.
Model train(const Rows& rows, const Options& options = {}, const Schema& schema = {},
            const Execution& execution = {});

}  // namespace bayesift
