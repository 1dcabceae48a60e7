#include "train/latent_topics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "train/small_algebra.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kTopics = 32;
constexpr int kPowerRounds = 5;
/// The penalty on the squared weights, for rows whose mean squared norm is 1.
constexpr double kRidge = 1;
/// It brings the scores near the spread of the mix's other scores.
constexpr double kGainOfTopics = 8;

void add_topics(const float* __restrict from, float times, float* __restrict to) {
  for (std::size_t topic = 0; topic < kTopics; ++topic) to[topic] += times * from[topic];
}

/// Makes the columns of `matrix` orthonormal, through the Cholesky factor of their products. A
/// column that adds nothing to those before it becomes zero.
void orthonormalise(std::vector<float>& matrix) {
  std::vector<double> factor(kTopics * kTopics);
  for (const float* row = matrix.data(); row != matrix.data() + matrix.size(); row += kTopics) {
    for (std::size_t i = 0; i < kTopics; ++i) {
      for (std::size_t j = 0; j <= i; ++j) factor[i * kTopics + j] += double{row[i]} * row[j];
    }
  }
  std::vector<double> per_pivot(kTopics);
  const auto substitute = [&](auto* row, std::size_t count) {
    for (std::size_t j = 0; j < count; ++j) {
      row[j] =
          (row[j] - std::inner_product(row, row + j, &factor[j * kTopics], 0.0)) * per_pivot[j];
    }
  };
  for (std::size_t i = 0; i < kTopics; ++i) {
    double* const row = &factor[i * kTopics];
    substitute(row, i);
    const double left = row[i] - std::inner_product(row, row + i, row, 0.0);
    per_pivot[i] = left > 1e-9 * row[i] ? 1 / std::sqrt(left) : 0;
  }
  for (std::size_t at = 0; at < matrix.size(); at += kTopics) substitute(&matrix[at], kTopics);
}

}  // namespace

// Subspace iteration, on texts of unit length whose words are valued by their rarity.
LatentTopics::LatentTopics(const WordBags& bags)
    : bags_(bags), loadings_(bags.rarities.size() * kTopics) {
  const auto weigh_by_rarity = [&] {
    for (std::size_t at = 0; at < loadings_.size(); ++at)
      loadings_[at] *= bags.rarities[at / kTopics];
  };
  std::mt19937 random;
  for (float& loading : loadings_) loading = random() % 2 == 0 ? 1 : -1;
  for (int round = 0; round < kPowerRounds; ++round) {
    std::vector<float> next(loadings_.size());
    for (std::size_t text = 0; text < bags.size(); ++text) {
      float squares = 1e-6F;
      for (const std::uint32_t word : bags[text])
        squares += bags.rarities[word] * bags.rarities[word];
      const std::vector<float> topics = place_of(bags[text], 1 / squares);
      for (const std::size_t word : bags[text]) add_topics(topics.data(), 1, &next[word * kTopics]);
    }
    loadings_ = std::move(next);
    weigh_by_rarity();
    orthonormalise(loadings_);
    weigh_by_rarity();
  }
}

std::vector<float> LatentTopics::place_of(std::span<const std::uint32_t> words,
                                          double scale) const {
  std::vector<float> topics(kTopics);
  for (const std::size_t word : words) {
    add_topics(&loadings_[word * kTopics], static_cast<float>(scale), topics.data());
  }
  return topics;
}

WordWeights LatentTopics::regress(std::span<const TopicRow> rows, Shard held_out,
                                  std::size_t classes) const {
  const auto for_each_row = [&](auto visit) {
    std::ranges::for_each(rows.first(held_out.begin), visit);
    std::ranges::for_each(rows.subspan(held_out.end), visit);
  };
  double weight = 1e-9;
  std::vector<double> mean(kTopics);
  for_each_row([&](const TopicRow& row) {
    weight += row.weight;
    for (std::size_t i = 0; i < kTopics; ++i) mean[i] += row.weight * row.topics[i];
  });
  for (double& part : mean) part /= weight;

  std::vector<double> scatter(kTopics * kTopics);
  std::vector sums(classes, std::vector<double>(kTopics));
  for_each_row([&](const TopicRow& row) {
    for (std::size_t i = 0; i < kTopics; ++i) {
      const double own = row.weight * (row.topics[i] - mean[i]);
      for (std::size_t j = 0; j <= i; ++j)
        scatter[i * kTopics + j] += own * (row.topics[j] - mean[j]);
      for (const std::uint32_t c : row.classes) sums[c][i] += own;
    }
  });
  double trace = 1e-9;
  for (std::size_t i = 0; i < kTopics; ++i) trace += scatter[i * kTopics + i];
  for (std::size_t i = 0; i < kTopics; ++i) scatter[i * kTopics + i] += kRidge * trace / weight;

  WordWeights weights{std::vector<float>(bags_.rarities.size() * classes), {}};
  std::vector<float> of_topics;
  for (const std::vector<double>& of_class : sums) {
    const std::vector<double> own = solve_positive_definite(scatter, of_class);
    for (const double part : own) of_topics.push_back(static_cast<float>(kGainOfTopics * part));
    const double of_mean = std::inner_product(own.begin(), own.end(), mean.begin(), 0.0);
    weights.intercepts.push_back(static_cast<float>(-kGainOfTopics * of_mean));
  }
  for (std::size_t word = 0; word < bags_.rarities.size(); ++word) {
    multiply(of_topics.data(), {&loadings_[word * kTopics], kTopics},
             {&weights.words[word * classes], classes});
  }
  return weights;
}

}  // namespace bayesift
