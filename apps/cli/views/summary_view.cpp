#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "bayesift/output.hpp"
#include "cli/layout.hpp"
#include "cli/views/views.hpp"

namespace bayesift::cli {
namespace {

constexpr std::size_t kBarWidth = 24;
/// A chart of more classes leaves out those that no row was given.
constexpr std::size_t kFewClasses = 20;
/// A longer name of a group gets a line of its own, so that it need not be cut.
constexpr std::size_t kWidestName = 30;
constexpr std::size_t kSparklines = 6;
constexpr std::size_t kWidestSparkline = 48;

std::string interval(const ShareEstimate& estimate) {
  return fmt::format("{:.1f}-{:.1f}%", 100 * estimate.low, 100 * estimate.high);
}

std::string shown(std::string_view value) { return value.empty() ? "(empty)" : std::string(value); }

std::string title_of(const Group& group) {
  std::vector<std::string> values;
  values.reserve(group.values.size());
  for (const std::string& value : group.values) values.push_back(shown(value));
  return joined(values, " / ");
}

/// One cell for each period or, if they are many, for each run of them.
std::string sparkline(std::span<const Group> periods, std::uint32_t class_index) {
  constexpr std::array kHeights{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::size_t step = (periods.size() + kWidestSparkline - 1) / kWidestSparkline;
  std::vector<double> shares;
  for (std::size_t first = 0; first < periods.size(); first += step) {
    double sum = 0;
    double rows = 0;
    for (const Group& group : periods.subspan(first, std::min(step, periods.size() - first))) {
      const auto with_text =
          static_cast<double>(group.distribution.rows - group.distribution.blank);
      sum += with_text * group.distribution.of(class_index).best();
      rows += with_text;
    }
    shares.push_back(sum / std::max(rows, 1.0));
  }
  // Heights start from 0, so that noise does not look like a trend.
  const double highest = std::max(std::ranges::max(shares), 1e-9);
  std::string line;
  for (const double share : shares)
    line += kHeights[std::lround(share / highest * (kHeights.size() - 1))];
  return line;
}

class SummaryView {
 public:
  SummaryView(const Model& model, const Summary& summary)
      : model_(model),
        summary_(summary),
        has_estimates_(summary.no_estimate.empty()),
        columns_(summary.label_columns()) {}

  std::string text() const {
    const Distribution& total = summary_.total;
    std::string text = counted(total.rows, "row");
    if (total.blank > 0)
      text += fmt::format(": {} with text, and {} blank", grouped(total.rows - total.blank),
                          grouped(total.blank));
    text += '\n';
    if (total.blank == total.rows) return text;

    std::vector<LabelShare> by_index(total.classes.size());
    for (const LabelShare& label : total.classes) by_index[label.class_index] = label;
    std::vector<LabelShare> labels;
    for (const std::uint32_t index : summary_.order()) {
      const LabelShare& label = by_index[index];
      if (by_index.size() <= kFewClasses || label.rows > 0 || label.best() >= 0.0005)
        labels.push_back(label);
    }
    Table table = bar_table();
    add_bars(table, "", total, labels, 0);
    text += table.text();
    for (const std::string& note : {summary_.unlike_training, summary_.mix_moved}) {
      if (!note.empty())
        text += fmt::format("\n{}\n", wrapped(printable(note), 0, terminal_width()));
    }
    if (summary_.groups.empty()) return text;
    text += "\nBy " + printable(joined(summary_.by, " and "));
    if (!summary_.date_column) return text + '\n' + groups();
    return fmt::format("{}, {} by {}\n{}\n{}", text, name_of(summary_.period),
                       name_of(summary_.period), trends(), columns_.empty() ? groups() : periods());
  }

 private:
  const std::string& label_of(std::uint32_t index) const { return model_.classes()[index].label; }

  Table bar_table() const {
    Table table(has_estimates_ ? "<<>>>><" : "<<>><");
    if (has_estimates_) table.add({"", "", "Estimate", "95% interval", "Given", "Share"});
    return table;
  }

  /// Adds a line for each of `labels`, and for what else there is. The first begins with `name`.
  void add_bars(Table& table, std::string name, const Distribution& counts,
                std::span<const LabelShare> labels, double rest) const {
    const auto add = [&](std::string label, std::string estimate, std::string range,
                         std::string rows, std::string share, double length) {
      std::vector<std::string> cells{std::exchange(name, {}), std::move(label)};
      if (has_estimates_) cells.insert(cells.end(), {std::move(estimate), std::move(range)});
      cells.insert(cells.end(), {std::move(rows), std::move(share), bar(length, kBarWidth)});
      table.add(std::move(cells));
    };
    std::uint64_t listed = 0;
    double listed_share = 0;
    for (const LabelShare& label : labels) {
      add(label_of(label.class_index), percent(label.best(), 1),
          label.estimate ? interval(*label.estimate) : "", grouped(label.rows),
          percent(label.share, 1), label.best());
      listed += label.rows;
      listed_share += label.share;
    }
    if (rest > 0) {
      add("(the rest)", percent(rest, 1), "",
          grouped(counts.rows - counts.blank - counts.unsure - listed),
          percent(std::max(1 - counts.unsure_share - listed_share, 0.0), 1), rest);
    }
    if (counts.unsure > 0) {
      add(model_.options().multi_label ? "(no label)" : "(unsure)", "", "", grouped(counts.unsure),
          percent(counts.unsure_share, 1), has_estimates_ ? 0 : counts.unsure_share);
    }
    if (counts.blank > 0) add("(blank)", "", "", grouped(counts.blank), "", 0);
    if (!counts.mean) return;
    const std::string mean = fmt::format("{:.2f}", *counts.mean);
    add("(mean)", mean, "", "", has_estimates_ ? "" : mean, 0);
  }

  Distribution::MainLabels labels_in(const Distribution& counts) const {
    if (counts.blank == counts.rows) return {};
    if (columns_.empty()) return counts.main_labels(!model_.options().multi_label);
    // Groups are easiest to compare with their labels in one order.
    Distribution::MainLabels all;
    for (const std::uint32_t index : columns_) all.labels.push_back(counts.of(index));
    return all;
  }

  std::string groups() const {
    Table table = bar_table();
    for (const Group& group : summary_.groups) {
      std::string name = title_of(group);
      if (width_of(name) > kWidestName) table.add_line(std::exchange(name, {}));
      const auto [labels, rest] = labels_in(group.distribution);
      add_bars(table, std::move(name), group.distribution, labels, rest);
    }
    return table.text();
  }

  std::string trends() const {
    std::vector<std::uint32_t> labels = summary_.order();
    labels.resize(std::min(labels.size(), kSparklines));
    Table table("<<><<");
    for (auto [name, periods] : summary_.series()) {
      const auto has_text = [](const Group& group) {
        return group.distribution.blank < group.distribution.rows;
      };
      while (!periods.empty() && !has_text(periods.front())) periods = periods.subspan(1);
      while (!periods.empty() && !has_text(periods.back()))
        periods = periods.first(periods.size() - 1);
      if (periods.size() < 2) continue;
      std::string heading = summary_.by.size() > 1 ? shown(name) : "";
      if (width_of(heading) > kWidestName) table.add_line(std::exchange(heading, {}));
      for (const std::uint32_t index : labels) {
        table.add({std::exchange(heading, {}), label_of(index),
                   percent(periods.front().distribution.of(index).best(), 1),
                   sparkline(periods, index),
                   percent(periods.back().distribution.of(index).best(), 1)});
      }
    }
    return table.text();
  }

  static std::string share_and_interval(const LabelShare& label) {
    return percent(label.best(), 1) +
           (label.estimate ? fmt::format(" ({})", interval(*label.estimate)) : "");
  }

  /// A line for each period.
  std::string periods() const {
    const Distribution& total = summary_.total;
    std::vector<std::string> heading{"", "Rows"};
    if (total.blank > 0) heading.emplace_back("Blank");
    if (total.mean) heading.emplace_back("Mean");
    for (const std::uint32_t index : columns_) heading.push_back(label_of(index));
    Table table('<' + std::string(heading.size() - 1, '>'));
    table.add(heading);
    for (const Group& group : summary_.groups) {
      const Distribution& counts = group.distribution;
      std::vector<std::string> cells{title_of(group), grouped(counts.rows)};
      if (width_of(cells[0]) > 2 * kWidestName) table.add_line(std::exchange(cells[0], {}));
      if (total.blank > 0) cells.push_back(grouped(counts.blank));
      if (total.mean) cells.push_back(counts.mean ? fmt::format("{:.2f}", *counts.mean) : "");
      for (const LabelShare& label : labels_in(counts).labels)
        cells.push_back(share_and_interval(label));
      table.add(std::move(cells));
    }
    return table.text();
  }

  const Model& model_;
  const Summary& summary_;
  bool has_estimates_;
  std::vector<std::uint32_t> columns_;
};

}  // namespace

std::string summary_view(const Model& model, const Summary& summary) {
  return SummaryView(model, summary).text();
}

}  // namespace bayesift::cli
