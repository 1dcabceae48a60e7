#include "eval/shares.hpp"

#include <algorithm>
#include <cmath>

namespace bayesift {
namespace {

using Vector = std::vector<double>;

/// However many rows a model was tuned on, new texts differ from them by about as much as a sample
/// of this many would.
constexpr double kRowsOfDrift = 4000;
/// A shift counts from this many times the likelihood ratio that chance gives on average.
constexpr double kTimesChance = 3;
/// A shift is clear from this belief on.
constexpr double kClearShift = 0.5;
/// An interval gives at least this weight to a shift that the rows are too few to show.
constexpr double kUnseenShift = 0.3;
/// The relative error of the correction for a shift: its least, and its variance for one row.
constexpr double kCorrectionError = 0.15;
constexpr double kCorrectionVariance = 10;
constexpr double kNormalQuantile = 1.96;

/// This bounds the memory of a group that tells nothing, however many classes there are.
constexpr double kLeastGuessedShare = 0.005;

constexpr double kTiny = 1e-12;
constexpr double kTolerance = 1e-6;
constexpr int kMostRounds = 100;

double square(double value) { return value * value; }

double logit(double share) { return std::log((share + kTiny) / (1 - share + kTiny)); }

/// How much of a shift to believe, if its likelihood ratio is `ratio` and `bar` proves nothing.
double belief_in(double ratio, double bar) { return ratio > bar ? 1 - bar / ratio : 0; }

/// Sums over rows of a class's probability p, at a time t whose mean is 0.
struct Trend {
  /// These are the sums of tp, of t^2 p and of t^2 p^2.
  double score = 0;
  double sum = 0;
  double squares = 0;

  /// How fast the share changes, as far as that is to be believed. `spread` is the sum of t^2.
  double slope(double spread, double bar) const {
    if (spread <= kTiny) return 0;
    const double between = std::max(squares - square(sum) / spread, kTiny);
    const double gain = 1 + (sum - squares) / between;
    return belief_in(square(score) / between, bar) * gain * score / spread;
  }
};

}  // namespace

/// The mix that best explains some rows, beside that of a whole which they are part of.
class ShareEstimator::Fit {
 public:
  Fit(const ShareEstimator& estimator, const Shares& whole, const Observed& rows)
      : estimator_(&estimator), whole_(&whole), rows_(&rows) {
    for (const std::uint32_t class_index : rows.classes) {
      const auto at = std::ranges::lower_bound(whole.classes, class_index) - whole.classes.begin();
      places_.push_back(at);
      scales_.push_back(whole.scales[at]);
      prior_.push_back(std::max(whole.estimates[at].share, kTiny));
    }
    expected_ = prior_;
    best_ = mean_ = mean_probabilities(prior_);
  }

  /// Finds the best mix by EM, with squared extrapolation (Varadhan and Roland 2008).
  void maximise() {
    // Half a row for each class keeps the mix of a few rows off 0 and 1.
    const double held = 1 / (1 + 2 * rows_->rows / static_cast<double>(best_.size()));
    const auto step = [&](const Vector& mix) {
      Vector next = mean_probabilities(mix);
      for (std::size_t c = 0; c < next.size(); ++c) next[c] += held * (mean_[c] - next[c]);
      return next;
    };
    for (int round = 0; round < kMostRounds; ++round) {
      const Vector first = step(best_);
      Vector second = step(first);
      double change = 0;
      double bend = 0;
      for (std::size_t c = 0; c < first.size(); ++c) {
        change += square(first[c] - best_[c]);
        bend += square(second[c] - 2 * first[c] + best_[c]);
      }
      const double stride = bend > 0 ? std::max(std::sqrt(change / bend), 1.0) : 1;
      for (std::size_t c = 0; c < first.size(); ++c) {
        const double leap = best_[c] + 2 * stride * (first[c] - best_[c]) +
                            square(stride) * (second[c] - 2 * first[c] + best_[c]);
        second[c] = std::max(leap, second[c] / 10);
      }
      best_ = step(second);
      if (stride * std::sqrt(change) < kTolerance) break;
    }
    for_each_bin([&](double share, std::span<const Guess> bin) {
      ratio_ += 2 * rows_->rows * share * std::log(total(bin, best_) / total(bin, prior_));
    });
  }

  /// Twice the logarithm of the likelihood ratio of the best mix to the whole's.
  double ratio() const { return ratio_; }
  /// What chance alone makes of that on average.
  double freedom() const { return static_cast<double>(estimator_->training_.classes.size() - 1); }

  /// For each class, how much of its shift to believe: at least `least`. `noise` is how many times
  /// more than by sampling alone the mean probabilities may be off.
  Vector beliefs(double least, double noise) const {
    least = std::max(least, belief_in(ratio_, kTimesChance * freedom() * noise));
    // One class among many may have moved alone.
    const double bar = (kTimesChance + 2 * std::log(std::max(freedom(), 1.0))) * noise;
    Vector beliefs;
    for (std::size_t c = 0; c < best_.size(); ++c) {
      const double own =
          rows_->rows * (mean_[c] - prior_[c]) * (logit(best_[c]) - logit(prior_[c]));
      beliefs.push_back(std::max(least, belief_in(std::min(own, ratio_), bar)));
    }
    return beliefs;
  }

  /// Adds what these rows, at `time`, say of each class's trend. `trends` is by the whole's
  /// classes.
  void add_to(std::span<Trend> trends, double time) const {
    const double weight = rows_->rows * time;
    for_each_probability(prior_, [&](std::size_t c, double share, double p) {
      Trend& trend = trends[places_[c]];
      trend.score += weight * share * p;
      trend.squares += weight * time * share * p * p;
      trend.sum += weight * time * share * p;
    });
  }

  /// Moves the mix that the rows are expected to have by `time` times each of `slopes`.
  void follow(const Vector& slopes, double time) {
    for (std::size_t c = 0; c < expected_.size(); ++c) {
      expected_[c] = std::max(prior_[c] + time * slopes[places_[c]], prior_[c] / 10);
    }
  }

  Vector no_beliefs() const { return Vector(best_.size()); }

  Shares shares(const Vector& beliefs) const {
    if (rows_->bins.empty()) return without_evidence();
    Shares result{rows_->classes, {}, interval(0, 0), {}, whole_->shift};
    Vector mix;
    for (std::size_t c = 0; c < best_.size(); ++c) {
      mix.push_back(std::lerp(expected_[c], best_[c], beliefs[c]));
      result.shift = std::max(result.shift, beliefs[c]);
    }
    const Vector shares = mean_probabilities(mix);
    const Vector variances = variances_of(shares, beliefs);
    for (std::size_t c = 0; c < shares.size(); ++c) {
      result.estimates.push_back(interval(shares[c], variances[c]));
      result.scales.push_back(scales_[c] * mix[c] / std::max(shares[c], kTiny));
    }
    return result;
  }

 private:
  /// Of a class's probability p under some mix, the means of p(1 - p) and of (p - its share)^2.
  struct Spread {
    double doubt = 0;
    double between = 0;
  };

  /// The whole's larger shares, each of which could as well be anything.
  Shares without_evidence() const {
    Shares result{{}, {}, {0, 0, 1}, {}, whole_->shift};
    for (std::size_t c = 0; c < whole_->classes.size(); ++c) {
      if (whole_->estimates[c].share < kLeastGuessedShare) continue;
      result.classes.push_back(whole_->classes[c]);
      result.estimates.push_back({whole_->estimates[c].share, 0, 1});
    }
    return result;
  }

  template <class Visit>
  void for_each_bin(Visit visit) const {
    std::size_t at = 0;
    for (const auto [share, end] : rows_->bins) {
      visit(share, std::span(rows_->likelihoods).subspan(at, end - at));
      at = end;
    }
  }

  double joint(const Guess& likelihood, const Vector& mix) const {
    return likelihood.probability * scales_[likelihood.class_index] * mix[likelihood.class_index];
  }

  double total(std::span<const Guess> bin, const Vector& mix) const {
    double sum = 0;
    for (const Guess& one : bin) sum += joint(one, mix);
    return sum;
  }

  /// Visits each class of each bin, with the bin's share and the class's probability under `mix`.
  template <class Visit>
  void for_each_probability(const Vector& mix, Visit visit) const {
    for_each_bin([&](double share, std::span<const Guess> bin) {
      const double inverse = 1 / total(bin, mix);
      for (const Guess& one : bin) visit(one.class_index, share, joint(one, mix) * inverse);
    });
  }

  Vector mean_probabilities(const Vector& mix) const {
    Vector means(mix.size());
    for_each_probability(mix,
                         [&](std::size_t c, double share, double p) { means[c] += share * p; });
    return means;
  }

  std::vector<Spread> spreads(const Vector& mix) const {
    std::vector<Spread> all;
    for (const double share : mix) all.push_back({0, square(share)});
    for_each_probability(mix, [&](std::size_t c, double share, double p) {
      all[c].doubt += share * p * std::max(1 - p, 0.0);
      all[c].between += share * p * (p - 2 * mix[c]);
    });
    return all;
  }

  /// The variance of each share's error: from the rows' own doubt, from the model's calibration,
  /// which a shift magnifies, and from not knowing how far to believe in one.
  Vector variances_of(const Vector& shares, const Vector& beliefs) const {
    const double calibration_rows = estimator_->calibration_rows_;
    Vector trained;
    Vector unscaled;
    for (std::size_t c = 0; c < shares.size(); ++c) {
      trained.push_back(std::max(estimator_->training_.estimates[rows_->classes[c]].share, kTiny));
      unscaled.push_back(trained[c] / scales_[c]);
    }
    const Vector plain = mean_probabilities(unscaled);
    const std::vector<Spread> unshifted = spreads(prior_);
    const std::vector<Spread> shifted = spreads(best_);
    const double correction = square(kCorrectionError) + kCorrectionVariance / calibration_rows;

    Vector variances;
    for (std::size_t c = 0; c < shares.size(); ++c) {
      const double still = unshifted[c].doubt * (1 / rows_->rows + 1 / calibration_rows);
      const double doubt = shifted[c].doubt;
      const double between = std::max(shifted[c].between, kTiny);
      // The best mix moves this many times as far as the mean probability that it is fitted to,
      // but a few rows cannot move it far.
      const double gain = 1 + std::min(doubt / between, 2 * rows_->rows);
      const double moved = doubt * gain / rows_->rows +
                           doubt * (doubt + between) * square(gain) /
                               (calibration_rows * (trained[c] * (1 - trained[c]) + kTiny)) +
                           correction * square(shares[c] - plain[c]);
      const double belief = beliefs[c];
      variances.push_back(std::lerp(still, moved, std::max({belief, whole_->shift, kUnseenShift})) +
                          std::max(belief, kUnseenShift) * (1 - belief) *
                              square(best_[c] - mean_[c]));
    }
    return variances;
  }

  /// The rows in which the model knows nothing may have any label.
  ShareEstimate interval(double share, double variance) const {
    share = std::min(share, 1.0);
    const double half = kNormalQuantile * std::sqrt(variance) + 0.5 / std::max(rows_->rows, 0.5);
    return {share, std::max(share - half, 0.0) * (1 - rows_->unknown),
            std::lerp(std::min(share + half, 1.0), 1.0, rows_->unknown)};
  }

  const ShareEstimator* estimator_;
  const Shares* whole_;
  const Observed* rows_;
  // By the classes of `rows_`.
  /// Their indices among the whole's.
  std::vector<std::uint32_t> places_;
  Vector scales_;
  /// The whole's mix, the mean probabilities under it, and the mix that fits best.
  Vector prior_;
  Vector mean_;
  Vector best_;
  /// The mix to move from: the whole's, but for any trend.
  Vector expected_;
  double ratio_ = 0;
};

ShareEstimate Shares::of(std::uint32_t class_index) const {
  const auto found = std::ranges::lower_bound(classes, class_index);
  return found != classes.end() && *found == class_index ? estimates[found - classes.begin()]
                                                         : absent;
}

ShareEstimator::ShareEstimator(std::span<const double> mix, std::uint64_t rows) : training_{} {
  for (const double share : mix) {
    training_.classes.push_back(training_.classes.size());
    training_.estimates.push_back({share, share, share});
    training_.scales.push_back(1);
  }
  calibration_rows_ = 1 / (1 / std::max(static_cast<double>(rows), 1.0) + 1 / kRowsOfDrift);
}

Shares ShareEstimator::whole(const Observed& rows) const {
  Fit fit(*this, training_, rows);
  fit.maximise();
  return fit.shares(fit.beliefs(0, 1 + rows.rows / calibration_rows_));
}

void ShareEstimator::follow_trends(const Shares& whole, std::span<const Observed> periods,
                                   std::span<Fit> fits) const {
  // Time is told by the rows gone by, so that a stray date has no pull.
  double rows = kTiny;
  for (const Observed& period : periods) rows += period.rows;
  Vector times;
  double before = 0;
  double spread = 0;
  std::vector<Trend> trends(whole.classes.size());
  for (std::size_t index = 0; index < periods.size(); ++index) {
    times.push_back((before + periods[index].rows / 2) / rows - 0.5);
    before += periods[index].rows;
    spread += periods[index].rows * square(times[index]);
    fits[index].add_to(trends, times[index]);
  }
  const double bar = 1 + std::log(std::max(static_cast<double>(training_.classes.size()) - 1, 1.0));
  Vector slopes;
  for (const Trend& trend : trends) slopes.push_back(trend.slope(spread, bar));
  for (std::size_t index = 0; index < periods.size(); ++index)
    fits[index].follow(slopes, times[index]);
}

std::vector<Shares> ShareEstimator::parts(const Shares& whole, std::span<const Observed> parts,
                                          GroupKind kind) const {
  // A faint shift of the whole may come only from the parts being of other sizes than in training.
  const bool is_plain = kind == GroupKind::known_to_model && whole.shift < kClearShift;
  std::vector<Fit> fits;
  fits.reserve(parts.size());
  double rows = kTiny;
  // The likelihood ratios beyond chance, of all the parts together.
  double excess = static_cast<double>(training_.classes.size() - 1);
  for (const Observed& part : parts) {
    Fit& fit = fits.emplace_back(*this, is_plain ? training_ : whole, part);
    rows += part.rows;
    if (part.bins.empty()) continue;
    fit.maximise();
    excess += fit.ratio() - fit.freedom();
  }

  if (kind == GroupKind::periods) follow_trends(whole, parts, fits);

  std::vector<Shares> all;
  all.reserve(parts.size());
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const Fit& fit = fits[index];
    // Parts that differ on the whole lend each other belief. An error of calibration is the same in
    // all of them, and so makes no difference among them.
    const double expected = std::max(excess, 0.0) * parts[index].rows / rows;
    Shares& shares =
        all.emplace_back(fit.shares(fit.beliefs(expected / (expected + fit.freedom() + kTiny), 1)));
    if (kind == GroupKind::periods) continue;
    Shares other = fit.shares(fit.no_beliefs());
    if (kind == GroupKind::known_to_model) std::swap(shares, other);
    for (std::size_t c = 0; c < shares.estimates.size(); ++c) {
      shares.estimates[c].low = std::min(shares.estimates[c].low, other.estimates[c].share);
      shares.estimates[c].high = std::max(shares.estimates[c].high, other.estimates[c].share);
    }
  }
  return all;
}

}  // namespace bayesift
