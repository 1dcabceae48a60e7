#include "io/columns/guess.hpp"

#include <algorithm>
#include <functional>

#include "io/columns/names.hpp"
#include "io/columns/profile.hpp"
#include "io/labels/label_parser.hpp"

namespace bayesift::io {
namespace {

/// With fewer rows than this, a column of all different values may still be labels.
constexpr std::size_t kFewRows = 12;

struct Candidate {
  std::size_t column;
  Hint hint;
  bool is_id;
  Profile profile;
};
using Candidates = std::vector<Candidate>;

Candidates candidates_of(const ColumnSample& sample, const Columns& columns,
                         Hint (*hint)(std::string_view)) {
  Candidates candidates;
  for (const std::size_t column : columns) {
    const std::string& name = sample.names[column];
    candidates.push_back({column, hint(name), is_id_name(name), Profile(sample.cells[column])});
  }
  return candidates;
}

Columns columns_of(const Candidates& candidates) {
  Columns columns;
  for (const Candidate& candidate : candidates) columns.push_back(candidate.column);
  return columns;
}

/// Keeps those that pass `test`, if any does.
template <class Test>
bool prefer(Candidates& candidates, Test test) {
  if (std::ranges::none_of(candidates, test)) return false;
  std::erase_if(candidates, [&](const Candidate& candidate) { return !test(candidate); });
  return true;
}

bool prefer_hint(Candidates& candidates, Hint hint) {
  return prefer(candidates, [&](const Candidate& one) { return one.hint == hint; });
}

/// Keeps those whose `measure` is more than `share` of the greatest.
template <class Measure>
void prefer_greatest(Candidates& candidates, double share, Measure measure) {
  double greatest = 0;
  for (const Candidate& one : candidates) greatest = std::max<double>(greatest, measure(one));
  prefer(candidates, [&](const Candidate& one) { return measure(one) > share * greatest; });
}

double length_of(const Candidate& one) { return one.profile.bytes * one.profile.filled; }

}  // namespace

Columns with_certain_name(const ColumnSample& sample, Columns columns,
                          Hint (*hint)(std::string_view)) {
  std::erase_if(columns, [&](auto column) { return hint(sample.names[column]) != Hint::certain; });
  return columns;
}

Columns guess_text(const ColumnSample& sample, const Columns& free) {
  if (auto named = with_certain_name(sample, free, text_hint); !named.empty()) return named;
  Candidates candidates = candidates_of(sample, free, text_hint);
  const bool may_be_nested =
      std::ranges::any_of(candidates, [](auto& one) { return one.profile.is_nested; });
  std::erase_if(candidates, [&](const Candidate& one) {
    return one.hint < Hint::usual &&
           (one.is_id || one.profile.is_digits || one.profile.filled == 0 ||
            (may_be_nested && !one.profile.is_prose()));
  });
  const bool has_prose = prefer(candidates, [](const Candidate& one) {
    return one.profile.is_prose() || (one.hint == Hint::usual && one.profile.filled == 0);
  });
  // Neither its name nor its length speaks for a column that is mostly empty beside a filled one.
  const auto is_filled = [&](const Candidate& one) {
    return 2 * one.profile.filled > sample.rows();
  };
  Candidates filled = candidates;
  std::erase_if(filled, std::not_fn(is_filled));
  if (prefer_hint(candidates, Hint::usual)) {
    prefer_greatest(candidates, 0.25, length_of);
  } else {
    std::erase_if(candidates, [&](const Candidate& one) {
      return !has_prose && label_hint(sample.names[one.column]) >= Hint::usual;
    });
    if (!has_prose && !prefer_hint(candidates, Hint::weak)) {
      prefer_greatest(candidates, 0.75, [](const Candidate& one) { return one.profile.distinct; });
    }
    prefer_greatest(candidates, candidates.size() == 2 && free.size() == 2 ? 0.67 : 0.4, length_of);
  }
  if (has_prose && std::ranges::none_of(candidates, is_filled))
    candidates.insert(candidates.begin(), filled.begin(), filled.end());
  return columns_of(candidates);
}

Columns guess_label(const ColumnSample& sample, const Columns& free) {
  if (auto named = with_certain_name(sample, free, label_hint); !named.empty()) return named;
  Candidates candidates = candidates_of(sample, free, label_hint);
  if (prefer_hint(candidates, Hint::usual)) {
    prefer(candidates, [](const Candidate& one) { return one.profile.filled > 0; });
    prefer(candidates, [](const Candidate& one) { return !one.profile.is_prose(); });
    return columns_of(candidates);
  }
  const bool is_alone = candidates.size() == 1;
  std::erase_if(candidates, [&](const Candidate& one) {
    const Profile& profile = one.profile;
    const bool is_varied = is_alone ? profile.distinct == profile.filled : !profile.repeats();
    if (profile.filled == 0 || (is_varied && profile.filled >= kFewRows)) return true;
    if (!may_be_labels(sample.cells[one.column])) return true;
    const bool is_date = profile.is_digits && !profile.is_numeric;
    return (one.is_id && !profile.repeats()) || (!is_alone && (profile.has_fractions || is_date));
  });
  prefer(candidates, [](const Candidate& one) { return one.profile.words < 6; });
  // Rows are often sorted by label, so one value in a part of them rules nothing out.
  if (sample.is_whole) {
    prefer(candidates, [](const Candidate& one) { return one.profile.distinct > 1; });
  }
  prefer(candidates, [&](const Candidate& one) { return !holds_verdicts(sample, one.column); });
  prefer(candidates,
         [](const Candidate& one) { return one.profile.distinct < one.profile.filled; });
  prefer_greatest(candidates, 0.5, [](const Candidate& one) { return one.profile.filled; });
  return columns_of(candidates);
}

bool holds_verdicts(const ColumnSample& sample, std::size_t column) {
  const auto is_verdict = [](std::string_view cell) {
    return cell == "accept" || cell == "reject" || cell == "ignore" || cell.empty();
  };
  return sample.names[column] == "answer" && std::ranges::all_of(sample.cells[column], is_verdict);
}

std::size_t count_known_labels(const ColumnSample& sample, std::size_t column,
                               const Request& request) {
  return std::ranges::count_if(sample.cells[column],
                               [&](auto cell) { return is_known_label(cell, request); });
}

Columns with_known_labels(const ColumnSample& sample, Columns free, const Request& request) {
  std::erase_if(free, [&](std::size_t column) {
    const Profile cells(sample.cells[column]);
    const std::string& name = sample.names[column];
    const std::size_t known = count_known_labels(sample, column, request);
    // A column of another name may hold 0 and 1, or 1 to 5, by chance.
    const bool is_other = !is_numbered_name(name) && label_hint(name) < Hint::usual;
    return known == 0 || (is_other && cells.is_numeric) ||
           (2 * known < cells.filled && (is_other || cells.is_numeric || cells.is_prose()));
  });
  if (free.size() > 1)
    std::erase_if(free, [&](auto column) { return is_answer_name(sample.names[column]); });
  return free;
}

bool may_replace_text(const ColumnSample& sample, std::size_t column, const Schema& schema) {
  const std::string& name = sample.names[column];
  const bool is_named = !is_numbered_name(name);
  if (is_named && name == schema.label) return false;
  if (sample.names.size() == 1 || text_hint(name) != Hint::none) return true;
  const Profile cells(sample.cells[column]);
  if (!is_named) return cells.is_prose() || cells.filled <= 10 * cells.distinct;
  return !is_thing_name(name) && ((cells.is_prose() && cells.words >= 2.5) || name.ends_with('?'));
}

}  // namespace bayesift::io
