#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "bayesift/model.hpp"
#include "model/compact_weights.hpp"
#include "model/model_parts.hpp"

namespace bayesift {
namespace {

/// Keeps the best few features of one class.
class Leaders {
 public:
  explicit Leaders(std::size_t count) : count_(count) {}

  bool admits(double score) const {
    return score > 0 && (heap_.size() < count_ || (count_ != 0 && score > heap_.front().score));
  }

  void add(TellingFeature feature) {
    heap_.push_back(std::move(feature));
    std::ranges::push_heap(heap_, is_better);
    if (heap_.size() <= count_) return;
    std::ranges::pop_heap(heap_, is_better);
    heap_.pop_back();
  }

  std::vector<TellingFeature> take() {
    std::ranges::sort_heap(heap_, is_better);
    return std::move(heap_);
  }

 private:
  static bool is_better(const TellingFeature& a, const TellingFeature& b) {
    return std::tie(b.score, a.feature) < std::tie(a.score, b.feature);
  }

  std::size_t count_;
  std::vector<TellingFeature> heap_;
};

/// Visits each feature that the model holds as `visit(spell, counts)`, where `spell()` is its text.
template <class Visit>
void for_each_feature(const ModelParts& model, const CountTable& table, Visit visit) {
  const Description& description = model.description;
  table.for_each_feature([&](const CountedFeature& feature) {
    visit([&] { return table.spell(feature.words()); }, feature.counts());
  });
  if (description.contents != Contents::counts) return;
  for (std::size_t column = 0; column < description.schema.category.size(); ++column) {
    for (const auto& entry : category_counts(description.classes, column)) {
      visit([&] { return fmt::format("{}={}", description.schema.category[column], entry.first); },
            std::span(entry.second));
    }
  }
}

/// A feature is telling if it is much likelier in the class than outside, and also common enough to
/// matter: the log of that ratio, times the log of the count.
void rank_by_counts(const ModelParts& model, const CountTable& table, std::span<Leaders> leaders) {
  const bool multi_label = model.description.options.multi_label;
  std::vector<double> sizes(model.description.classes.size());
  double all = 0;
  for_each_feature(model, table, [&](const auto&, std::span<const ClassCount> counts) {
    for (const auto [class_index, count] : counts) sizes[class_index] += count;
    all += total_of(counts, multi_label);
  });
  for_each_feature(model, table, [&](const auto& spell, std::span<const ClassCount> counts) {
    const double total = total_of(counts, multi_label);
    for (const auto [class_index, count] : counts) {
      if (class_index >= leaders.size()) continue;
      // One count of smoothing, shared out by size, leaves a small class no advantage.
      const double share = sizes[class_index] / all;
      const double ratio =
          share < 1 ? (count / share + 2) / ((total - count) / (1 - share) + 2) : 2;
      if (!leaders[class_index].admits((ratio - 1) * count)) continue;
      const double score = std::log(ratio) * std::log1p(count);
      if (leaders[class_index].admits(score)) leaders[class_index].add({spell(), score});
    }
  });
}

void rank_by_weights(const ModelParts& model, const CountTable& table, std::span<Leaders> leaders) {
  const bool is_pair = leaders.size() == 2 && !model.description.options.multi_label;
  for_each_feature(model, table, [&](const auto& spell, std::span<const ClassCount> weights) {
    for (auto [class_index, count] : weights) {
      const double weight = count_as_steps(count) * model.description.weight_step;
      // Of two classes, what speaks against one speaks for the other.
      if (is_pair && weight < 0) class_index = 1 - class_index;
      const double score = is_pair ? std::abs(weight) : weight;
      if (class_index < leaders.size() && leaders[class_index].admits(score)) {
        leaders[class_index].add({spell(), score});
      }
    }
  });
}

}  // namespace

std::vector<std::vector<TellingFeature>> Model::telling_features(std::size_t count) const {
  std::vector<Leaders> leaders(classes().size(), Leaders(count));
  const bool has_counts = parts_->description.contents == Contents::counts;
  (has_counts ? rank_by_counts : rank_by_weights)(*parts_, parts_->table(), leaders);
  std::vector<std::vector<TellingFeature>> features(leaders.size());
  std::ranges::transform(leaders, features.begin(), &Leaders::take);
  return features;
}

void Model::for_each_count(
    const std::function<void(std::string_view, std::span<const ClassCount>)>& visit) const {
  if (parts_->description.contents != Contents::counts) {
    throw ModelError("a compacted model holds no counts. Use the model that it was made from.");
  }
  for_each_feature(*parts_, parts_->table(),
                   [&](const auto& spell, std::span<const ClassCount> counts) {
                     if (!counts.empty() && counts.back().class_index == classes().size()) {
                       counts = counts.first(counts.size() - 1);
                     }
                     if (!counts.empty()) visit(spell(), counts);
                   });
}

}  // namespace bayesift
