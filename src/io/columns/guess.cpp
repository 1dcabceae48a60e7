#include "io/columns/guess.hpp"

#include <algorithm>

#include "io/columns/names.hpp"
#include "io/columns/profile.hpp"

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

Candidates candidates_of(const ColumnSample& sample, const std::vector<std::size_t>& columns,
                         Hint (*hint)(std::string_view)) {
  Candidates candidates;
  for (const std::size_t column : columns) {
    const std::string& name = sample.names[column];
    candidates.push_back({column, hint(name), is_id_name(name), Profile(sample.cells[column])});
  }
  return candidates;
}

std::vector<std::size_t> columns_of(const Candidates& candidates) {
  std::vector<std::size_t> columns;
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

/// The names of the columns that have one are settled before any content is looked at.
std::vector<std::size_t> with_certain_name(const ColumnSample& sample,
                                           std::vector<std::size_t> columns,
                                           Hint (*hint)(std::string_view)) {
  std::erase_if(columns, [&](auto column) { return hint(sample.names[column]) != Hint::certain; });
  return columns;
}

}  // namespace

std::vector<std::size_t> guess_text(const ColumnSample& sample,
                                    const std::vector<std::size_t>& free) {
  if (auto named = with_certain_name(sample, free, text_hint); !named.empty()) return named;
  Candidates candidates = candidates_of(sample, free, text_hint);
  std::erase_if(candidates, [](const Candidate& one) {
    return one.hint < Hint::usual &&
           (one.is_id || one.profile.is_digits || one.profile.filled == 0);
  });
  const bool has_prose = prefer(candidates, [](const Candidate& one) {
    return one.profile.is_prose() || (one.hint == Hint::usual && one.profile.filled == 0);
  });
  if (prefer_hint(candidates, Hint::usual)) {
    prefer_greatest(candidates, 0.25, length_of);
    return columns_of(candidates);
  }
  std::erase_if(candidates, [&](const Candidate& one) {
    return !has_prose && label_hint(sample.names[one.column]) >= Hint::usual;
  });
  if (!has_prose && !prefer_hint(candidates, Hint::weak)) {
    prefer_greatest(candidates, 0.75, [](const Candidate& one) { return one.profile.distinct; });
  }
  prefer_greatest(candidates, candidates.size() == 2 && free.size() == 2 ? 0.67 : 0.4, length_of);
  return columns_of(candidates);
}

std::vector<std::size_t> guess_label(const ColumnSample& sample,
                                     const std::vector<std::size_t>& free) {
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
    const bool is_date = profile.is_digits && !profile.is_numeric;
    return (one.is_id && !profile.repeats()) || (!is_alone && (profile.has_fractions || is_date));
  });
  prefer(candidates, [](const Candidate& one) { return one.profile.words < 6; });
  // Rows are often sorted by label, so one value in a part of them rules nothing out.
  if (sample.is_whole) {
    prefer(candidates, [](const Candidate& one) { return one.profile.distinct > 1; });
  }
  prefer(candidates,
         [](const Candidate& one) { return one.profile.distinct < one.profile.filled; });
  prefer_greatest(candidates, 0.5, [](const Candidate& one) { return one.profile.filled; });
  return columns_of(candidates);
}

}  // namespace bayesift::io
