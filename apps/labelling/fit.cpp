#include "labelling/fit.hpp"

#include <algorithm>
#include <string>
#include <string_view>

#include "bayesift/cells.hpp"
#include "bayesift/trainer.hpp"

namespace bayesift::labelling {
namespace {

/// More would gain little, and the check of the model learns from them five times over.
constexpr std::size_t kMostUnlabelled = 20'000;
constexpr std::size_t kMostUnlabelledBytes = 8'000'000;

}  // namespace

Options options_of(const Work& work) { return {.multi_label = work.record().several}; }

Dataset rows_of(const Work& work, std::span<const Row> rows) {
  const Options options = options_of(work);
  std::vector<std::string_view> texts;
  std::vector<std::string> cells;
  for (const Row row : rows) {
    texts.push_back(work.table().text(row));
    cells.push_back(join_labels(work.label_names(row), options));
  }
  Dataset dataset;
  dataset.append({texts, std::vector<std::string_view>(cells.begin(), cells.end())});
  return dataset;
}

std::span<const Row> within(const Work& work, std::span<const Row> rows, std::size_t bytes) {
  std::size_t count = 0;
  for (std::size_t sum = 0; count < rows.size() && sum < bytes; ++count) {
    sum += work.table().text(rows[count]).size();
  }
  return rows.first(count);
}

bool rows_were_chosen(const Work& work) {
  const auto is_answer = [&](Row row) { return !work.table().given[row]; };
  const auto chosen = std::ranges::count_if(work.labelled(), is_answer) -
                      std::ranges::count_if(work.sample(), is_answer);
  return chosen * 10 > std::ssize(work.labelled());
}

std::optional<Model> fit(const Work& work, std::span<const Row> rows, Effort effort,
                         const Execution& execution) {
  const auto is_like_first = [&](Row row) { return work.labels(row) == work.labels(rows[0]); };
  if (std::ranges::all_of(rows, is_like_first)) return {};

  Trainer trainer(options_of(work),
                  {.text = rows_input(work.record().layout).text_columns,
                   .label = "label",
                   .rows_were_chosen = rows_were_chosen(work)},
                  execution);
  trainer.add(rows_of(work, rows).rows());
  if (effort == Effort::full) {
    const std::vector<Row> open = work.open_rows(kMostUnlabelled);
    trainer.add_unlabelled(rows_of(work, within(work, open, kMostUnlabelledBytes)).rows());
  }
  return trainer.finish();
}

}  // namespace bayesift::labelling
