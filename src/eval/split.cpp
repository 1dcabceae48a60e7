#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <map>
#include <tuple>

#include "bayesift/errors.hpp"
#include "bayesift/evaluate.hpp"
#include "bayesift/wording.hpp"
#include "count/labels.hpp"

namespace bayesift {
namespace {

constexpr std::uint64_t kMostFolds = 1000;

/// The class that each row is balanced under: its label, or the rarest of its labels. Classes are
/// numbered by their keys, so that nothing depends on the order of the rows.
struct Strata {
  std::vector<std::uint32_t> of_row;
  std::vector<std::size_t> sizes;
};

Strata stratify(const Rows& rows, const Options& options) {
  struct Stratum {
    std::size_t rows = 0;
    std::uint32_t number = 0;
  };
  std::map<std::string, Stratum> classes;
  for (const std::string_view cell : rows.labels) {
    for_each_row_label(cell, options,
                       [&](auto label) { ++classes[class_key(label, options)].rows; });
  }
  std::uint32_t last = 0;
  for (auto& [key, one] : classes) one.number = ++last;

  Strata strata{{}, std::vector<std::size_t>(last + 1)};
  for (const std::string_view cell : rows.labels) {
    std::pair<std::size_t, std::uint32_t> rarest{SIZE_MAX, 0};
    for_each_row_label(cell, options, [&](auto label) {
      const Stratum& one = classes.at(class_key(label, options));
      rarest = std::min(rarest, {one.rows, one.number});
    });
    strata.of_row.push_back(rarest.second);
    ++strata.sizes[rarest.second];
  }
  return strata;
}

template <class T>
std::uint64_t hash_of(const T& items, std::uint64_t seed) {
  return XXH3_64bits_withSeed(items.data(), items.size() * sizeof(items[0]), seed);
}

std::uint64_t hash_of_row(const Rows& row, std::uint64_t hash) {
  for (const auto strings : {row.texts, row.labels, row.categories}) {
    for (const std::string_view string : strings) hash = hash_of(string, hash);
  }
  // Vectors tell rows apart only where there is no text, so they change no split of texts.
  if (row.texts[0].empty() && !row.vectors.empty()) hash = hash_of(row.vectors, hash);
  return hash_of(row.weights, hash_of(row.numbers, hash));
}

/// A row with the place in the shuffle of its unit: its group, or else itself alone.
struct Shuffled {
  /// Large groups go first, while the others are still there to restore the balance.
  int smallness;
  std::uint64_t unit;
  std::uint32_t stratum;
  std::size_t row;
};

std::vector<Shuffled> shuffle(const Rows& rows, const Split& split, const Strata& strata) {
  std::vector<Shuffled> shuffled;
  shuffled.reserve(rows.size());
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> copies;
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> group_sizes;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const bool grouped = !split.groups.empty() && !split.groups[row].empty();
    std::uint64_t unit = grouped ? hash_of(split.groups[row], split.seed)
                                 : hash_of_row(rows.slice(row, 1), split.seed);
    if (grouped) {
      ++group_sizes[unit];
    } else {
      unit = hash_of(std::array{unit, copies[unit]++}, split.seed);
    }
    shuffled.push_back({0, unit, strata.of_row[row], row});
  }
  for (Shuffled& one : shuffled) {
    const auto group = group_sizes.find(one.unit);
    if (group != group_sizes.end()) one.smallness = std::countl_zero(group->second) - 63;
  }
  std::ranges::sort(shuffled, {}, [](const Shuffled& one) {
    return std::tie(one.smallness, one.unit, one.stratum);
  });
  return shuffled;
}

/// Visits each longest run of `items` that is equal in `field`.
template <class Field, class Visit>
void for_each_run(std::span<const Shuffled> items, Field field, Visit visit) {
  while (!items.empty()) {
    std::size_t length = 1;
    while (length < items.size() && items[length].*field == items[0].*field) ++length;
    visit(items.first(length));
    items = items.subspan(length);
  }
}

/// The rows of each fold, or else the test rows and the training rows.
using Parts = std::vector<std::vector<std::size_t>>;

std::size_t count_parts(const Split& split) { return split.folds == 0 ? 2 : split.folds; }

/// Deals rows out class by class, which gives each part its share of each class and of all.
Parts deal_rows(std::vector<Shuffled> rows, const Split& split, const Strata& strata) {
  const auto is_alone = [&](const Shuffled& one) { return strata.sizes[one.stratum] == 1; };
  std::ranges::stable_sort(
      rows, {}, [&](const Shuffled& one) { return std::pair(is_alone(one), one.stratum); });
  // A test set is spread evenly over the first `reach` rows, which spares the classes of one row.
  const std::size_t due = std::clamp<std::size_t>(
      std::llround(split.test_size * static_cast<double>(rows.size())), 1, rows.size() - 1);
  const std::size_t reach = std::max(due, rows.size() - std::ranges::count_if(rows, is_alone));
  const auto is_tested = [&](std::size_t turn) {
    return turn < reach && (turn + 1) * due / reach > turn * due / reach;
  };
  Parts parts(count_parts(split));
  for (std::size_t turn = 0; turn < rows.size(); ++turn) {
    parts[split.folds != 0  ? turn % split.folds
          : is_tested(turn) ? 0
                            : 1]
        .push_back(rows[turn].row);
  }
  return parts;
}

/// A part while groups are placed.
struct Side {
  double share;
  std::vector<std::size_t> stratum_sizes;
  std::vector<std::size_t> rows = {};
};

/// How much taking `unit` would add to the chi-squared distance of `side` from its due share of
/// each class, and of all rows.
double cost_of(std::span<const Shuffled> unit, const Side& side, const Strata& strata) {
  const auto growth = [](std::size_t held, std::size_t added, std::size_t total) {
    return static_cast<double>(added * (2 * held + added)) / static_cast<double>(total);
  };
  double cost = growth(side.rows.size(), unit.size(), strata.of_row.size());
  for_each_run(unit, &Shuffled::stratum, [&](std::span<const Shuffled> run) {
    const std::uint32_t stratum = run[0].stratum;
    cost += growth(side.stratum_sizes[stratum], run.size(), strata.sizes[stratum]);
  });
  return cost / side.share;
}

/// Gives each of the `groups` to the part where it costs least, but leaves no part empty.
Parts place_groups(std::span<const Shuffled> rows, std::size_t groups, const Split& split,
                   const Strata& strata) {
  const std::vector<std::size_t> none(strata.sizes.size());
  std::vector<Side> sides(split.folds, {1, none});
  if (split.folds == 0) sides = {{split.test_size, none}, {1 - split.test_size, none}};
  for_each_run(rows, &Shuffled::unit, [&](std::span<const Shuffled> group) {
    const bool is_last = --groups == 0;
    Side& side = *std::ranges::min_element(sides, {}, [&](const Side& one) {
      return is_last && one.rows.empty() ? 0 : cost_of(group, one, strata);
    });
    for (const Shuffled& one : group) {
      side.rows.push_back(one.row);
      ++side.stratum_sizes[one.stratum];
    }
  });
  Parts parts;
  for (Side& side : sides) parts.push_back(std::move(side.rows));
  return parts;
}

}  // namespace

void validate(const Split& split) {
  if (split.folds == 1 || split.folds > kMostFolds) {
    throw UsageError(fmt::format("--folds takes a whole number from 2 to {}, not '{}'.", kMostFolds,
                                 split.folds));
  }
  if (!(split.test_size > 0 && split.test_size < 1)) {
    throw UsageError(fmt::format(
        "--test-size takes a share between 0 and 1, such as 0.25, not '{}'.", split.test_size));
  }
}

std::vector<std::vector<std::size_t>> test_rows(const Rows& rows, const Split& split,
                                                const Options& options) {
  validate(split);
  if (rows.labels.size() != rows.size()) throw DataError("each row to split needs a label.");
  if (!split.groups.empty() && split.groups.size() != rows.size()) {
    throw DataError(fmt::format("{} rows came with {} groups.", rows.size(), split.groups.size()));
  }
  const Strata strata = stratify(rows, options);
  std::vector<Shuffled> shuffled = shuffle(rows, split, strata);
  std::size_t units = 0;
  for_each_run(shuffled, &Shuffled::unit, [&](auto) { ++units; });
  if (units < count_parts(split)) {
    throw DataError(fmt::format("{} cannot be divided into {} parts.",
                                counted(units, split.groups.empty() ? "row" : "group"),
                                count_parts(split)));
  }
  Parts parts = split.groups.empty() ? deal_rows(std::move(shuffled), split, strata)
                                     : place_groups(shuffled, units, split, strata);
  if (split.folds == 0) parts.pop_back();
  for (std::vector<std::size_t>& part : parts) std::ranges::sort(part);
  return parts;
}

}  // namespace bayesift
