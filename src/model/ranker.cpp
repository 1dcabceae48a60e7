#include "model/ranker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "bayesift/errors.hpp"
#include "model/label_mix.hpp"
#include "model/model_parts.hpp"

namespace bayesift {
namespace {

/// A class whose log-likelihood is this far below the best one's hardly bears on its share.
constexpr double kNegligibleLog = 8;
constexpr std::size_t kMostLikelihoods = 128;
constexpr double kLeastShareKept = 0.8;
/// Keeps the likelihood ratio of a label finite, and its inverse too.
constexpr double kMostLogRatio = 16;

bool is_better(const Guess& a, const Guess& b) {
  return a.probability != b.probability ? a.probability > b.probability
                                        : a.class_index < b.class_index;
}

/// Single precision is ample for what is summed over many rows, and faster.
double rough_exp(double log) { return std::exp(static_cast<float>(log)); }

/// Reorders `all`, and returns its largest few by class index. A row that is spread over still more
/// classes tells too little to be worth their memory, and has none.
std::span<Guess> largest_of(std::span<Guess> all) {
  std::ranges::nth_element(all, all.begin() + kMostLikelihoods, is_better);
  const std::span largest = all.first(kMostLikelihoods);
  const auto sum = [](std::span<const Guess> some) {
    double total = 0;
    for (const Guess& one : some) total += one.probability;
    return total;
  };
  if (sum(largest) < kLeastShareKept * sum(all)) return {};
  std::ranges::sort(largest, {}, &Guess::class_index);
  return largest;
}

void require_probability(std::string_view option, double value) {
  if (value >= 0 && value <= 1) return;
  throw UsageError(fmt::format("--{} takes a number from 0 to 1, not {}.", option, value));
}

}  // namespace

std::uint32_t class_named(const Model& model, std::string_view label, std::string_view option) {
  constexpr std::size_t kMostListed = 10;
  if (const auto index = model.find_class(label)) return *index;
  std::string labels;
  for (const ClassInfo& info :
       model.classes().first(std::min(model.classes().size(), kMostListed))) {
    labels += fmt::format("{}\"{}\"", labels.empty() ? "" : ", ", info.label);
  }
  throw UsageError(fmt::format("--{} names \"{}\", but the model's labels are {}{}.", option, label,
                               labels, model.classes().size() > kMostListed ? " and more" : ""));
}

Ranker::Ranker(const Model& model, const PredictOptions& options)
    : multi_label_(model.options().multi_label),
      top_(options.top),
      least_(options.min_confidence.value_or(
          multi_label_ && top_ == 0 ? model.parts().description.fit.mix.threshold : 0)),
      hopeless_odds_(std::log(least_ / 2)) {
  require_probability("min-confidence", least_);
  for (const auto& [label, probability] : options.thresholds) {
    require_probability("threshold", probability);
    thresholds_.resize(model.classes().size(), -1);
    double& threshold = thresholds_[class_named(model, label, "threshold")];
    if (threshold >= 0) throw UsageError(fmt::format("--threshold names \"{}\" twice.", label));
    threshold = probability;
    hopeless_odds_ = std::min(hopeless_odds_, std::log(probability / 2));
  }
  if (!options.for_summary) return;
  log_priors_ = assumed_mix(model);
  for (double& share : log_priors_) share = std::log(multi_label_ ? share / (1 - share) : share);
}

Prediction Ranker::rank_classes(std::span<const double> scores) {
  const Softmax softmax = softmax_of(scores);
  if (top_ <= 1) {
    ranked_.assign(1, {softmax.winner, softmax.largest});
  } else {
    pick_best(scores, top_);
  }
  for (Guess& guess : ranked_) guess.probability = softmax.probability(guess.probability);
  if (thresholds_.empty()) {
    return {ranked_, std::span(ranked_).first(ranked_[0].probability >= least_), 0};
  }
  choose_by_thresholds(scores, softmax);
  return {ranked_, chosen_, 0};
}

void Ranker::choose_by_thresholds(std::span<const double> scores, const Softmax& softmax) {
  std::optional<std::uint32_t> passing;
  std::optional<std::uint32_t> other;
  for (std::uint32_t c = 0; c < scores.size(); ++c) {
    const bool has_threshold = thresholds_[c] >= 0;
    if (has_threshold && softmax.probability(scores[c]) < thresholds_[c]) continue;
    std::optional<std::uint32_t>& best = has_threshold ? passing : other;
    if (!best || scores[c] > scores[*best]) best = c;
  }
  chosen_.clear();
  if (passing) {
    chosen_.push_back({*passing, softmax.probability(scores[*passing])});
  } else if (other && softmax.probability(scores[*other]) >= least_) {
    chosen_.push_back({*other, softmax.probability(scores[*other])});
  }
}

Prediction Ranker::rank_labels(std::span<const double> odds) {
  const auto least_for = [&](std::uint32_t c) {
    return thresholds_.empty() || thresholds_[c] < 0 ? least_ : thresholds_[c];
  };
  // The labels that are ranked must reach down to the least likely one that is chosen.
  std::size_t count = top_;
  if (count == 0) {
    double lowest = std::numeric_limits<double>::infinity();
    for (std::uint32_t c = 0; c < odds.size(); ++c) {
      if (odds[c] < hopeless_odds_ || sigmoid(odds[c]) < least_for(c)) continue;
      lowest = std::min(lowest, odds[c]);
    }
    count = std::ranges::count_if(odds, [&](double one) { return one >= lowest; });
  }
  pick_best(odds, std::max<std::size_t>(count, 1));
  chosen_.clear();
  for (Guess& guess : ranked_) {
    guess.probability = sigmoid(guess.probability);
    if (guess.probability >= least_for(guess.class_index)) chosen_.push_back(guess);
  }
  return {ranked_, chosen_, 0};
}

void Ranker::pick_best(std::span<const double> scores, std::size_t count) {
  const auto order = [](const Guess& a, const Guess& b) { return is_better(a, b); };
  ranked_.resize(std::min(count, scores.size()));
  for (std::uint32_t c = 0; c < ranked_.size(); ++c) ranked_[c] = {c, scores[c]};
  std::ranges::make_heap(ranked_, order);
  for (std::uint32_t c = ranked_.size(); c < scores.size(); ++c) {
    if (scores[c] <= ranked_.front().probability) continue;
    std::ranges::pop_heap(ranked_, order);
    ranked_.back() = {c, scores[c]};
    std::ranges::push_heap(ranked_, order);
  }
  std::ranges::sort_heap(ranked_, order);
}

std::span<const Guess> Ranker::likelihoods(std::span<const double> scores) {
  likelihoods_.resize(scores.size());
  if (multi_label_) {
    for (std::uint32_t c = 0; c < scores.size(); ++c) {
      const double log = std::clamp(scores[c] - log_priors_[c], -kMostLogRatio, kMostLogRatio);
      likelihoods_[c] = {c, rough_exp(log)};
    }
    return likelihoods_;
  }
  // Which classes count cannot be predicted, so nothing branches on it.
  double best = -std::numeric_limits<double>::infinity();
  for (std::size_t c = 0; c < scores.size(); ++c) best = std::max(best, scores[c] - log_priors_[c]);
  std::size_t count = 0;
  for (std::uint32_t c = 0; c < scores.size(); ++c) {
    likelihoods_[count] = {c, scores[c] - log_priors_[c] - best};
    count += likelihoods_[count].probability > -kNegligibleLog;
  }
  const std::span<Guess> kept(likelihoods_.data(), count);
  for (Guess& one : kept) one.probability = rough_exp(one.probability);
  return count > kMostLikelihoods ? largest_of(kept) : kept;
}

}  // namespace bayesift
