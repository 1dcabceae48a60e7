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
#include "count/labels.hpp"

namespace bayesift {
namespace {

constexpr std::uint64_t kMostFolds = 1000;
constexpr std::size_t kTinyClass = 4;

/// The class that each row is balanced under: its label, or the rarest of its labels. Classes are
/// numbered by their keys, so that nothing depends on the order of the rows.
struct Strata {
  std::vector<std::uint32_t> of_row;
  std::vector<std::size_t> sizes;
};

Strata stratify(const Rows& rows, const Options& options) {
  struct Class {
    std::size_t rows = 0;
    std::uint32_t number = 0;
  };
  std::map<std::string, Class> classes;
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
      const Class& one = classes.at(class_key(label, options));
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
  return hash_of(row.weights, hash_of(row.numbers, hash));
}

/// A row with the place in the shuffle of its unit: its group, or else itself alone.
struct Shuffled {
  /// Large groups and the rows of tiny classes go first, while the others are still there to
  /// restore the balance.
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
    if (split.groups.empty() && strata.sizes[one.stratum] < kTinyClass) one.smallness = -1;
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

/// One part of the rows: a fold, the test rows or the training rows.
struct Side {
  double share;
  std::vector<std::size_t> stratum_sizes;
  std::vector<std::size_t> rows = {};
  /// Groups may make it miss this number of rows.
  std::size_t due_rows = 0;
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

std::vector<Side> empty_sides(const Split& split, const Strata& strata) {
  const std::vector<std::size_t> none(strata.sizes.size());
  std::vector<Side> sides(split.folds, {1 / std::max<double>(split.folds, 1), none});
  if (split.folds == 0) sides = {{split.test_size, none}, {1 - split.test_size, none}};
  double shares = 0;
  std::size_t given = 0;
  for (Side& side : sides) {
    shares += side.share;
    side.due_rows = std::llround(shares * static_cast<double>(strata.of_row.size())) - given;
    given += side.due_rows;
  }
  return sides;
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
  std::vector<Side> sides = empty_sides(split, strata);

  std::size_t units = 0;
  for_each_run(shuffled, &Shuffled::unit, [&](auto) { ++units; });
  if (units < sides.size()) {
    throw DataError(fmt::format("{} {}{} cannot be divided into {} parts.", units,
                                split.groups.empty() ? "row" : "group", units == 1 ? "" : "s",
                                sides.size()));
  }
  // Rows dealt out in turn, class by class, give each fold its share of each class and of all.
  const bool is_dealt = split.folds != 0 && split.groups.empty();
  if (is_dealt) std::ranges::stable_sort(shuffled, {}, &Shuffled::stratum);
  for_each_run(shuffled, &Shuffled::unit, [&](std::span<const Shuffled> unit) {
    const bool is_last = --units == 0;
    Side& side = *std::ranges::min_element(sides, {}, [&](const Side& one) {
      if (is_dealt) return static_cast<double>(one.rows.size());
      if (is_last && one.rows.empty()) return 0.0;
      const bool is_full = split.groups.empty() && one.rows.size() >= one.due_rows;
      return is_full ? HUGE_VAL : cost_of(unit, one, strata);
    });
    for (const Shuffled& one : unit) {
      side.rows.push_back(one.row);
      ++side.stratum_sizes[one.stratum];
    }
  });

  std::vector<std::vector<std::size_t>> rounds(std::max<std::size_t>(split.folds, 1));
  for (std::size_t round = 0; round < rounds.size(); ++round) {
    rounds[round] = std::move(sides[round].rows);
    std::ranges::sort(rounds[round]);
  }
  return rounds;
}

}  // namespace bayesift
