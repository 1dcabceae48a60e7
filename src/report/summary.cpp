#include "bayesift/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <mutex>
#include <tuple>

#include "base/string_map.hpp"
#include "base/strings.hpp"
#include "bayesift/errors.hpp"

namespace bayesift {
namespace {

/// Counts only the classes that occur, so that memory is not groups times classes.
struct Tally {
  std::uint64_t rows = 0;
  std::uint64_t unsure = 0;
  std::vector<LabelShare> classes;  // By index.

  void count(std::uint32_t class_index, std::uint64_t times) {
    auto place = std::ranges::lower_bound(classes, class_index, {}, &LabelShare::class_index);
    if (place == classes.end() || place->class_index != class_index) {
      place = classes.insert(place, {class_index, 0, 0});
    }
    place->rows += times;
  }

  void add(const Prediction& prediction) {
    ++rows;
    unsure += prediction.chosen.empty();
    for (const Guess& guess : prediction.chosen) count(guess.class_index, 1);
  }

  void add(const Tally& other) {
    rows += other.rows;
    unsure += other.unsure;
    for (const LabelShare& label : other.classes) count(label.class_index, label.rows);
  }

  Distribution distribution() const {
    Distribution result{rows, unsure, classes};
    for (LabelShare& label : result.classes) {
      label.share = rows == 0 ? 0 : static_cast<double>(label.rows) / static_cast<double>(rows);
    }
    std::ranges::stable_sort(result.classes, std::greater{}, &LabelShare::rows);
    return result;
  }
};

/// Numbers sort first, then the rest with runs of digits by their value, and the empty value last.
/// Values that differ only by letter case have the same key.
using GroupKey = std::tuple<bool, double, std::string, std::string>;

GroupKey key_of(std::string_view value) {
  double number = 0;
  const auto [end, error] = std::from_chars(value.begin(), value.end(), number);
  if (error != std::errc{} || end != value.end() || !std::isfinite(number)) {
    number = std::numeric_limits<double>::infinity();
  }
  const std::string folded = fold_case(value);
  std::string padded;
  for (std::size_t at = 0; at < folded.size();) {
    const std::size_t digits =
        std::min(folded.find_first_not_of("0123456789", at), folded.size()) - at;
    if (digits > 0 && digits < 10) padded.append(10 - digits, '0');
    padded.append(folded, at, std::max<std::size_t>(digits, 1));
    at += std::max<std::size_t>(digits, 1);
  }
  return {value.empty(), number, padded, folded};
}

using Tallies = StringMap<Tally>;

/// Joins the spellings of each value under the commonest.
std::vector<Group> sorted_groups(const Tallies& tallies) {
  using Entry = std::pair<GroupKey, const Tallies::value_type*>;
  std::vector<Entry> entries;
  entries.reserve(tallies.size());
  for (const auto& tally : tallies) entries.emplace_back(key_of(tally.first), &tally);
  std::ranges::sort(entries, [](const Entry& a, const Entry& b) {
    return std::tie(a.first, b.second->second.rows, a.second->first) <
           std::tie(b.first, a.second->second.rows, b.second->first);
  });

  std::vector<Group> groups;
  for (auto next = entries.begin(); next != entries.end();) {
    const Entry& first = *next;
    Tally all;
    for (; next != entries.end() && next->first == first.first; ++next) {
      all.add(next->second->second);
    }
    groups.push_back({first.second->first, all.distribution()});
  }
  return groups;
}

}  // namespace

struct Summarizer::State {
  std::mutex mutex;
  Tally total;
  Tallies groups;

  Tally& group(std::string_view value) {
    if (const auto found = groups.find(value); found != groups.end()) return found->second;
    if (groups.size() == kMaxGroups) {
      throw DataError(fmt::format(
          "the column to split by has more than {} different values. Name one with fewer in --by.",
          kMaxGroups));
    }
    return groups[std::string(value)];
  }
};

Summarizer::Summarizer(std::size_t classes) : state_(std::make_unique<State>()) {
  for (std::uint32_t index = 0; index < classes; ++index) state_->total.count(index, 0);
}
Summarizer::Summarizer(Summarizer&&) noexcept = default;
Summarizer& Summarizer::operator=(Summarizer&&) noexcept = default;
Summarizer::~Summarizer() = default;

void Summarizer::add(const Predictions& predictions, std::span<const std::string_view> groups) {
  if (!groups.empty() && groups.size() != predictions.size()) {
    throw DataError(fmt::format("there are {} rows but {} values to split by. Give one a row.",
                                predictions.size(), groups.size()));
  }
  const std::lock_guard lock(state_->mutex);
  for (std::size_t row = 0; row < predictions.size(); ++row) {
    if (!groups.empty()) state_->group(trim(groups[row])).add(predictions[row]);
    state_->total.add(predictions[row]);
  }
}

Summary Summarizer::summary() const {
  const std::lock_guard lock(state_->mutex);
  return {state_->total.distribution(), sorted_groups(state_->groups)};
}

}  // namespace bayesift
