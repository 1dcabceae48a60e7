#include "train/unlabelled_pool.hpp"

#include <fmt/core.h>

#include <array>

namespace bayesift {
namespace {

/// Models depend on this, so it is part of the file format.
constexpr std::size_t kUnlabelledTokens = 1 << 22;

}  // namespace

UnlabelledPool::UnlabelledPool(const Options& options, const Execution& execution)
    : options_{.kind = options.kind, .ngrams = 1, .text = options.text},
      execution_(execution),
      added_(options_, no_columns_, execution, kUnlabelledTokens),
      forgotten_(options_, no_columns_, execution, kKeepAll) {}

void UnlabelledPool::take(const Rows& rows, RowCounter& counter) const {
  if (!tunes_itself(options_.kind)) {
    throw UsageError(
        fmt::format("--kind {} cannot learn from unlabelled rows. Use --kind auto or --kind nbsvm.",
                    name_of(options_.kind)));
  }
  const std::vector<std::string_view> labels(rows.size(), "?");
  counter.add(Rows{rows.texts, labels});
}

std::shared_ptr<const KeptRows> UnlabelledPool::texts() {
  if (added_.is_empty() && forgotten_.is_empty()) return std::make_shared<const KeptRows>();
  const std::shared_ptr<const KeptRows> added = added_.learned().kept;
  const std::shared_ptr<const KeptRows> forgotten = forgotten_.learned().kept;
  for (std::size_t row = 0; row < forgotten->list.size(); ++row) {
    const std::uint64_t hash = forgotten->list[row].hash;
    const bool was_kept = hash <= added->highest_hash && !forgotten->list.tokens_of(row).empty();
    if (!was_kept || added->find(hash).size() != 0) continue;
    throw DataError(fmt::format(
        "the model has no unlabelled row {}, so nothing was forgotten. Leave that row out.",
        forgotten->quote(row)));
  }
  std::vector<RowChoice> chosen;
  for (std::uint32_t row = 0; row < added->list.size(); ++row) {
    if (!added->list.tokens_of(row).empty() && forgotten->find(added->list[row].hash).size() == 0) {
      chosen.push_back({.source = 0, .row = row, .copies = 1, .revision = 0});
    }
  }
  return std::make_shared<const KeptRows>(
      gather_rows(std::array{RowSource(*added)}, chosen, kKeepAll, execution_));
}

}  // namespace bayesift
