#include "report/phrases.hpp"

#include <algorithm>
#include <map>
#include <tuple>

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

/// Whether the tokens of `part` are a run of those of `whole`.
bool contains(const std::string& whole, const std::string& part) {
  return (' ' + whole + ' ').find(' ' + part + ' ') != std::string::npos;
}

/// Leaves out a phrase that only repeats a weightier one, as "the worst" does "worst".
std::vector<Phrase> weightiest(std::span<const std::vector<Evidence>> rows, std::size_t count) {
  std::map<std::string_view, double> sums;
  for (const std::vector<Evidence>& reasons : rows) {
    for (const Evidence& item : reasons) sums[item.feature] += item.weight;
  }
  std::vector<Phrase> all;
  all.reserve(sums.size());
  for (const auto& [feature, weight] : sums) all.push_back({std::string(feature), weight});
  std::ranges::stable_sort(all, std::greater{}, &Phrase::weight);

  std::vector<Phrase> chosen;
  for (Phrase& phrase : all) {
    if (chosen.size() == count) break;
    const bool repeats = std::ranges::any_of(chosen, [&](const Phrase& other) {
      return contains(phrase.text, other.text) || contains(other.text, phrase.text);
    });
    if (!repeats) chosen.push_back(std::move(phrase));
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
    const auto of_list = std::span(reasons).subspan(starts[list], starts[list + 1] - starts[list]);
    phrases.push_back(weightiest(of_list, count));
  }
  return phrases;
}

}  // namespace bayesift::report
