#include "report/phrases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/parallel.hpp"

namespace bayesift::report {
namespace {

constexpr std::size_t kBudgetBytes = 400'000;

/// A row's strongest reasons. The rest are mostly common words, whose slight weights would add up.
std::vector<Evidence> main_reasons(const Example& example) {
  constexpr std::size_t kMost = 12;
  constexpr double kLeastOfStrongest = 0.3;
  std::vector<Evidence> reasons;
  for (Evidence& item : example.explain().evidence) {
    if (item.weight <= 0) continue;
    if (reasons.size() == kMost) break;
    if (!reasons.empty() && item.weight < kLeastOfStrongest * reasons[0].weight) break;
    item.weight = std::min(item.weight, 1e6);
    reasons.push_back(std::move(item));
  }
  return reasons;
}

/// What one feature did in all the rows of a label.
struct Total {
  std::string_view feature;
  std::string_view spelling;
  double weight = 0;
  std::size_t times = 0;
};

/// A feature has a space between every two tokens. Where the text has none, it is quoted instead.
std::string_view spelling_of(const Evidence& item, std::string_view text) {
  const std::string_view quoted = text.substr(item.begin, item.end - item.begin);
  const bool is_closer = std::ranges::count(quoted, ' ') < std::ranges::count(item.feature, ' ');
  return is_closer && !quoted.empty() ? quoted : item.feature;
}

/// Whether the tokens of `part` are a run of those of `whole`.
bool contains(std::string_view whole, std::string_view part) {
  return fmt::format(" {} ", whole).find(fmt::format(" {} ", part)) != std::string::npos;
}

/// As "the worst" does "worst", and "a waste of" does "waste of time".
bool repeats(std::string_view a, std::string_view b) {
  if (contains(a, b) || contains(b, a)) return true;
  const std::size_t first = a.find(' ');
  const std::size_t last = a.rfind(' ');
  return first != last && (contains(b, a.substr(first + 1)) || contains(b, a.substr(0, last)));
}

std::vector<Phrase> weightiest(std::span<const Example* const> rows,
                               std::span<const std::vector<Evidence>> reasons, std::size_t count) {
  std::map<std::string_view, Total> totals;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const Evidence& item : reasons[row]) {
      Total& total = totals[item.feature];
      if (total.times++ == 0) total = {item.feature, spelling_of(item, rows[row]->text()), 0, 1};
      total.weight += item.weight;
    }
  }
  // Among many rows, what only one of them says drove nothing.
  const std::size_t least_times = rows.size() >= 50 ? 2 : 1;
  std::vector<Total> all;
  for (const auto& [feature, total] : totals) {
    if (total.times >= least_times) all.push_back(total);
  }
  std::ranges::stable_sort(all, std::greater{}, &Total::weight);

  std::vector<std::string_view> features;
  std::vector<Phrase> chosen;
  for (const Total& total : all) {
    if (chosen.size() == count) break;
    const auto is_repeated = [&](std::string_view other) { return repeats(total.feature, other); };
    if (std::ranges::any_of(features, is_repeated)) continue;
    features.push_back(total.feature);
    chosen.push_back({std::string(total.spelling), total.weight});
  }
  return chosen;
}

}  // namespace

std::vector<std::vector<Phrase>> driving_phrases(
    std::span<const std::vector<const Example*>> examples, std::size_t count,
    const Execution& execution) {
  constexpr std::size_t kFewestRows = 8;
  std::vector<const Example*> rows;
  std::vector<std::size_t> starts = {0};
  for (const auto& list : examples) {
    std::size_t bytes = 0;
    for (std::size_t row = 0; row < list.size(); ++row) {
      if (row >= kFewestRows && bytes > kBudgetBytes / examples.size()) break;
      bytes += list[row]->text().size();
      rows.push_back(list[row]);
    }
    starts.push_back(rows.size());
  }

  std::vector<std::vector<Evidence>> reasons(rows.size());
  parallel_for(execution, "explaining", rows.size(),
               [&](std::size_t row, unsigned) { reasons[row] = main_reasons(*rows[row]); });

  std::vector<std::vector<Phrase>> phrases;
  for (std::size_t list = 0; list < examples.size(); ++list) {
    const std::size_t size = starts[list + 1] - starts[list];
    phrases.push_back(weightiest(std::span(rows).subspan(starts[list], size),
                                 std::span(reasons).subspan(starts[list], size), count));
  }
  return phrases;
}

}  // namespace bayesift::report
