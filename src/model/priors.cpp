#include "model/priors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "base/declare_option.hpp"
#include "base/strings.hpp"
#include "bayesift/spelling.hpp"

namespace bayesift {
namespace {

constexpr double kLargestShare = 1e15;

/// A class with no share is all but impossible, yet scores stay finite.
double log_of_share(double share) {
  return std::log(std::max(share, std::numeric_limits<double>::min()));
}

}  // namespace

std::map<std::string, double> given_priors(const Options& options) {
  std::map<std::string, double> shares;
  if (options.priors == "data" || options.priors == "uniform") return shares;
  double sum = 0;
  std::string label;
  for_each_piece(options.priors, ",", [&](std::string_view piece) {
    const std::size_t equals = piece.rfind('=');
    label += piece.substr(0, equals);
    if (equals == piece.npos) {
      label += ',';
      return;
    }
    sum += shares[class_key(spelled(label), options)] =
        declare::parse_real("priors", trim(piece.substr(equals + 1)), 0, kLargestShare);
    label.clear();
  });
  if (!label.empty() || sum == 0) {
    throw UsageError(
        fmt::format("--priors takes data, uniform, or a share for each label such as "
                    "ham=0.9,spam=0.1, not '{}'.",
                    options.priors));
  }
  for (auto& [key, share] : shares) share /= sum;
  return shares;
}

std::vector<double> log_shares(const ClassTallies& classes, const Options& options) {
  std::vector<double> logs;
  if (options.multi_label) {
    const ClassTally& all = classes.rbegin()->second;
    const double half_row = 0.5 * all.weight / static_cast<double>(all.rows);
    for (const auto& [key, tally] : classes) {
      logs.push_back(log_of_share(tally.weight / std::max(all.weight - tally.weight, half_row)));
    }
    logs.back() = 0;
    return logs;
  }
  double total = 0;
  for (const auto& [key, tally] : classes) total += tally.weight;
  for (const auto& [key, tally] : classes) logs.push_back(log_of_share(tally.weight / total));
  return logs;
}

std::vector<double> log_priors(const ClassTallies& classes, const Options& options) {
  if (options.priors == "data") return log_shares(classes, options);
  std::vector<double> logs(classes.size(), -std::log(classes.size()));
  if (options.priors == "uniform") return logs;
  const std::map<std::string, double> shares = given_priors(options);
  std::set<std::string> keys;
  for (const auto& [key, tally] : classes) keys.insert(spelled(key));
  for (const auto& [key, share] : shares) {
    if (keys.contains(key)) continue;
    throw UsageError(fmt::format("--priors names '{}', but no row has that label.", key));
  }
  std::ranges::transform(classes, logs.begin(), [&](const auto& entry) {
    const auto given = shares.find(spelled(entry.first));
    if (given != shares.end()) return log_of_share(given->second);
    throw UsageError(
        fmt::format("--priors has no share for '{}'. Give each label one.", entry.first));
  });
  return logs;
}

}  // namespace bayesift
