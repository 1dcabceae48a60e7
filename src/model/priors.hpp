#pragma once

#include <map>
#include <string>
#include <vector>

#include "bayesift/options.hpp"
#include "count/class_tally.hpp"

namespace bayesift {

/// The shares that `options.priors` gives, by class key; none for "data" and "uniform". Throws
/// UsageError if it is malformed.
std::map<std::string, double> given_priors(const Options& options);

/// The logarithm of each class's share of the data. For a multi-label model, each label's log-odds,
/// and 0 for the class of all rows.
std::vector<double> log_shares(const ClassTallies& classes, const Options& options);

/// The logarithms of the priors that the options ask for. Throws UsageError if given ones do not
/// name exactly these classes.
std::vector<double> log_priors(const ClassTallies& classes, const Options& options);

}  // namespace bayesift
