#include "bayesift/summary.hpp"

#include <algorithm>
#include <utility>

#include "base/declare_option.hpp"

namespace bayesift {
namespace {

const std::vector<std::string_view>& period_names() {
  static const std::vector<std::string_view> names{"auto",  "hour",    "day", "week",
                                                   "month", "quarter", "year"};
  return names;
}

}  // namespace

std::string_view name_of(Period period) { return period_names()[static_cast<std::size_t>(period)]; }

LabelShare Distribution::of(std::uint32_t class_index) const {
  const auto found = std::ranges::find(classes, class_index, &LabelShare::class_index);
  return found == classes.end() ? LabelShare{class_index, 0, 0} : *found;
}

Distribution::MainLabels Distribution::main_labels(bool with_rest) const {
  constexpr double kLeastShown = 0.0005;
  MainLabels main{classes};
  std::erase_if(main.labels,
                [](const LabelShare& label) { return label.rows == 0 && label.best() < 0.01; });
  std::ranges::stable_sort(main.labels, std::greater(), &LabelShare::best);
  main.labels.resize(std::min(main.labels.size(), kMainLabels));
  if (!with_rest || main.labels.empty()) return main;
  // Estimates take in the unsure rows, and counts do not.
  main.rest = main.labels[0].estimate ? 1 : 1 - unsure_share;
  for (const LabelShare& label : main.labels) main.rest -= label.best();
  if (main.rest < kLeastShown) main.rest = 0;
  return main;
}

std::uint64_t rows_in(std::span<const Group> groups) {
  std::uint64_t rows = 0;
  for (const Group& group : groups) rows += group.distribution.rows;
  return rows;
}

std::vector<std::string> Summary::notes() const {
  std::vector<std::string> all{no_estimate, unlike_training, mix_moved};
  std::erase(all, "");
  return all;
}

std::vector<std::uint32_t> Summary::label_columns() const {
  if (total.classes.size() > Distribution::kMainLabels + 1) return {};
  return order();
}

std::vector<std::uint32_t> Summary::order() const {
  std::vector<LabelShare> labels = total.classes;
  if (!total.mean) std::ranges::stable_sort(labels, std::greater(), &LabelShare::best);
  std::vector<std::uint32_t> indices;
  indices.reserve(labels.size());
  for (const LabelShare& label : labels) indices.push_back(label.class_index);
  return indices;
}

std::vector<Series> Summary::series() const {
  std::vector<Series> all;
  if (!date_column) return all;
  const auto name_in = [&](const Group& group) {
    return by.size() > 1 ? std::string_view(group.values[1 - *date_column]) : std::string_view();
  };
  for (auto next = groups.begin(); next != groups.end();) {
    const auto first = next;
    next = std::find_if(first + 1, groups.end(),
                        [&](const Group& group) { return name_in(group) != name_in(*first); });
    const auto end = std::find_if(first, next, [](const Group& group) { return !group.start; });
    if (end != first) all.push_back({name_in(*first), {first, end}});
  }
  return all;
}

std::span<const OptionSpec<SummaryOptions>> summary_option_specs() {
  using O = SummaryOptions;
  static const std::vector<OptionSpec<O>> specs = {
      declare::list("by", &O::by, "Split the summary or the report by one or two columns"),
      declare::choice("every", &O::every, period_names(),
                      "The period to gather dates by; auto suits their span"),
      declare::choice("date-order", &O::date_order, {"auto", "dmy", "mdy"},
                      "Whether 3/4/2024 has the day or the month first; auto goes by the others"),
  };
  return specs;
}

GroupColumns::GroupColumns(const Reader& reader, SummaryOptions options)
    : options_(std::move(options)), indices_(reader.find_columns(options_.by, "by")) {
  options_.by.clear();
  for (const std::size_t index : indices_) options_.by.push_back(reader.columns()[index]);
}

std::vector<std::string_view> GroupColumns::cells(const Batch& batch) const {
  std::vector<std::string_view> cells;
  cells.reserve(batch.rows.size() * indices_.size());
  for (std::size_t row = 0; row < batch.rows.size(); ++row) {
    for (const std::size_t column : indices_) cells.push_back(batch.cell(row, column));
  }
  return cells;
}

}  // namespace bayesift
