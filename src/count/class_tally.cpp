#include "count/class_tally.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "bayesift/spelling.hpp"

namespace bayesift {
namespace {

/// Up to here the rows of all classes fit 64 bits, and a double holds the counts of their words.
constexpr std::uint64_t kMostRowsOfClass = 1ULL << 40;

/// `sum + sign * part`, and exactly 0 where only rounding is left.
double add_weights(double sum, double part, double sign) {
  const double result = sum + sign * part;
  return std::abs(result) <= part * kRoundingShare ? 0 : result;
}

template <class Map>
void add_to(Map& histogram, std::string_view value, double weight, double sign) {
  auto entry = histogram.find(value);
  if (entry == histogram.end()) entry = histogram.emplace(value, 0).first;
  entry->second = add_weights(entry->second, weight, sign);
  if (entry->second < 0) throw_not_counted(fmt::format("'{}'", value));
  if (entry->second == 0) histogram.erase(entry);
}

/// Rows may be forgotten under another spelling of their label than they were trained with.
void remove_spelling(Histogram& spellings, std::string_view spelling, double rows) {
  while (rows > 0 && !spellings.empty()) {
    auto entry = spellings.find(spelling);
    if (entry == spellings.end()) entry = spellings.begin();
    const double taken = std::min(rows, entry->second);
    rows -= taken;
    entry->second -= taken;
    if (entry->second == 0) spellings.erase(entry);
  }
}

void write(const Moments& moments, ByteWriter& out) {
  for (const double part : {moments.weight, moments.mean, moments.squared_deviations}) {
    out.real(part);
  }
}

Moments read_moments(ByteReader& in) { return {in.real(), in.real(), in.real()}; }

}  // namespace

void Moments::add(const Moments& other, double sign) {
  const double total = add_weights(weight, other.weight, sign);
  if (total <= 0) {
    *this = {.weight = total};
    return;
  }
  const double share = sign * other.weight / total;
  const double distance = other.mean - mean;
  squared_deviations += sign * other.squared_deviations + distance * distance * weight * share;
  squared_deviations = std::max(squared_deviations, 0.0);
  mean += distance * share;
  weight = total;
}

const std::string& ClassTally::label() const {
  require_well_formed(!spellings.empty());
  return std::ranges::max_element(spellings, {}, &Histogram::value_type::second)->first;
}

double ClassTally::heaviest_row() const {
  const double mean = weight / static_cast<double>(rows);
  return mean + std::sqrt(std::max(squared_weights - mean * weight, 0.0));
}

void ClassTally::add_row(const Rows& cells, double row_weight, std::uint64_t copies) {
  const double all_weight = row_weight * static_cast<double>(copies);
  rows += copies;
  weight += all_weight;
  squared_weights += row_weight * all_weight;
  if (cells.numbers.empty() && cells.categories.empty()) return;
  numbers.resize(cells.numbers.size());
  categories.resize(cells.categories.size());
  for (std::size_t column = 0; column < numbers.size(); ++column) {
    if (std::isnan(cells.numbers[column])) continue;
    numbers[column].weighted.add({all_weight, cells.numbers[column]});
    numbers[column].unweighted.add({static_cast<double>(copies), cells.numbers[column]});
  }
  std::string room;
  for (std::size_t column = 0; column < categories.size(); ++column) {
    const std::string_view value = spelled(cells.categories[column], room);
    if (!value.empty()) add_to(categories[column], value, all_weight, 1);
  }
}

void ClassTally::add(const ClassTally& other, double sign) {
  weight = add_weights(weight, other.weight, sign);
  squared_weights = add_weights(squared_weights, other.squared_weights, sign);
  if (sign < 0 && (other.rows > rows || weight < 0)) {
    throw_not_counted(other.spellings.empty()
                          ? "a row"
                          : fmt::format("the label '{}'", other.spellings.begin()->first));
  }
  rows = sign < 0 ? rows - other.rows : rows + other.rows;
  if (rows > kMostRowsOfClass) {
    throw DataError("a class would have over a trillion rows. Merge each model only once.");
  }
  for (const auto& [spelling, count] : other.spellings) {
    sign < 0 ? remove_spelling(spellings, spelling, count) : add_to(spellings, spelling, count, 1);
  }
  numbers.resize(other.numbers.size());
  categories.resize(other.categories.size());
  for (std::size_t column = 0; column < numbers.size(); ++column) {
    numbers[column].weighted.add(other.numbers[column].weighted, sign);
    numbers[column].unweighted.add(other.numbers[column].unweighted, sign);
    if (numbers[column].weighted.weight < 0) throw_not_counted("a number");
  }
  for (std::size_t column = 0; column < categories.size(); ++column) {
    for (const auto& [value, count] : other.categories[column]) {
      add_to(categories[column], value, count, sign);
    }
  }
}

std::map<std::string, std::string_view> classes_of_cell(std::string_view cell,
                                                        const Options& options) {
  std::map<std::string, std::string_view> classes;
  for_each_row_label(cell, options, [&](std::string_view label) {
    classes.emplace(class_key(label, options), label);
  });
  if (options.multi_label) classes.emplace(kAllRowsKey, "");
  return classes;
}

std::vector<std::uint32_t> class_indices(std::string_view cell,
                                         std::span<const std::string_view> keys,
                                         const Options& options) {
  std::vector<std::uint32_t> indices;
  for (const auto& [key, spelling] : classes_of_cell(cell, options)) {
    const auto found = std::ranges::lower_bound(keys, key);
    if (found == keys.end() || *found != key) return {};
    indices.push_back(found - keys.begin());
  }
  return indices;
}

void add_label(const LabelTally& label, const Options& options, ClassTallies& classes) {
  for (const auto& [key, spelling] : classes_of_cell(label.cell, options)) {
    ClassTally& tally = classes[key];
    tally.add(label.tally);
    tally.spellings[std::string(spelling)] += label.tally.rows;
  }
}

std::vector<std::string_view> keys_of(const ClassTallies& classes) {
  std::vector<std::string_view> keys;
  for (const auto& [key, tally] : classes) keys.push_back(key);
  return keys;
}

ClassTally all_rows(const ClassTallies& classes) {
  ClassTally all;
  for (const auto& [key, tally] : classes) {
    if (key == kAllRowsKey) all = {};
    all.rows += tally.rows;
    all.weight += tally.weight;
  }
  return all;
}

double largest_share(const ClassTallies& classes) {
  double largest = 0;
  for (const auto& [key, tally] : classes) {
    if (key != kAllRowsKey) largest = std::max(largest, tally.weight);
  }
  return largest / all_rows(classes).weight;
}

double mean_row_weight(const ClassTallies& classes) {
  const ClassTally all = all_rows(classes);
  return all.weight / static_cast<double>(all.rows);
}

double usual_row_weight(const ClassTallies& classes) {
  return std::exp2(std::round(std::log2(mean_row_weight(classes))));
}

std::map<std::string_view, std::vector<ClassCount>> category_counts(const ClassTallies& classes,
                                                                    std::size_t column) {
  std::map<std::string_view, std::vector<ClassCount>> counts;
  std::uint32_t class_index = 0;
  for (const auto& [key, tally] : classes) {
    for (const auto& [value, count] : tally.categories[column]) {
      counts[value].push_back({class_index, count});
    }
    ++class_index;
  }
  return counts;
}

void throw_not_counted(std::string_view what) {
  throw DataError(
      fmt::format("nothing was forgotten: the count of {} would go below zero. Give the rows and "
                  "labels exactly as they were trained.",
                  what));
}

void write_histogram(const Histogram& histogram, ByteWriter& out) {
  out.integer(histogram.size());
  for (const auto& [value, weight] : histogram) {
    out.string(value);
    out.real(weight);
  }
}

Histogram read_histogram(ByteReader& in) {
  Histogram histogram;
  for (std::size_t left = in.length(); left > 0; --left) {
    const std::string_view value = in.string();
    histogram.emplace_hint(histogram.end(), value, in.real());
  }
  return histogram;
}

void write_tallies(const ClassTallies& tallies, ByteWriter& out) {
  out.integer(tallies.size());
  for (const auto& [key, tally] : tallies) {
    out.string(key);
    out.integer(tally.rows);
    out.real(tally.weight);
    out.real(tally.squared_weights);
    write_histogram(tally.spellings, out);
    for (const NumericTally& column : tally.numbers) {
      write(column.weighted, out);
      write(column.unweighted, out);
    }
    for (const ValueWeights& column : tally.categories) {
      write_histogram(Histogram(column.begin(), column.end()), out);
    }
  }
}

ClassTallies read_tallies(ByteReader& in, const Schema& schema) {
  ClassTallies tallies;
  for (std::size_t left = in.length(); left > 0; --left) {
    const std::string_view key = in.string();
    require_well_formed(tallies.empty() || tallies.rbegin()->first < key);
    ClassTally& tally = tallies.emplace_hint(tallies.end(), key, ClassTally{})->second;
    tally.rows = in.integer();
    tally.weight = in.real();
    tally.squared_weights = in.real();
    require_well_formed(std::isfinite(tally.weight + tally.squared_weights) && tally.weight >= 0);
    tally.spellings = read_histogram(in);
    while (tally.numbers.size() < schema.numeric.size()) {
      tally.numbers.push_back({read_moments(in), read_moments(in)});
    }
    while (tally.categories.size() < schema.category.size()) {
      // Format 1 may hold several spellings of one value.
      ValueWeights& column = tally.categories.emplace_back();
      for (const auto& [value, weight] : read_histogram(in)) column[spelled(value)] += weight;
    }
  }
  return tallies;
}

}  // namespace bayesift
