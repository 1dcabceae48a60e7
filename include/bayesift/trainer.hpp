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

/// Counts labelled rows and makes a Model of them. The same rows give the same model, whatever
/// their order, their batches and the number of threads.
///
/// `add`, `forget` and `tune_on` may be called from several threads at once. They keep no view of
/// their rows, and count none of them if they throw DataError.
class Trainer {
 public:
  /// Throws UsageError if the options are not valid.
  explicit Trainer(const Options& options = {}, const Schema& schema = {},
                   const Execution& execution = {});
  /// Goes on from the counts of `model`. Throws ModelError if it has none.
  explicit Trainer(const Model& model, const Execution& execution = {});
  Trainer(Trainer&&) noexcept;
  Trainer& operator=(Trainer&&) noexcept;
  ~Trainer();

  void add(const Rows& rows);
  /// Takes out rows that were added before. `finish` throws DataError if a count goes below zero.
  void forget(const Rows& rows);
  /// Adds the counts of `model`. Throws ModelError, naming the option, if the two do not match.
  void merge(const Model& model);
  /// Offers rows for fitting the mix of Kind::automatic, without counting them.
  void tune_on(const Rows& rows);

  /// The counts so far, as bytes for `import_counts` of a trainer with the same options.
  std::string export_counts();
  void import_counts(std::string_view bytes);

  /// The model of everything so far. The trainer may be used further.
  Model finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// The model of `rows`.
Model train(const Rows& rows, const Options& options = {}, const Schema& schema = {},
            const Execution& execution = {});

}  // namespace bayesift
