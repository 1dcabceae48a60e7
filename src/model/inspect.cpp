#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/best.hpp"
#include "base/parallel.hpp"
#include "bayesift/model.hpp"
#include "model/compact_weights.hpp"
#include "model/model_parts.hpp"

namespace bayesift {
namespace {

struct IsMoreTelling {
  bool operator()(const TellingFeature& a, const TellingFeature& b) const {
    return std::tie(b.score, a.feature) < std::tie(a.score, b.feature);
  }
};

/// The most telling features of one class.
using Leaders = Best<TellingFeature, IsMoreTelling>;

/// Whether a feature with this score is worth spelling.
bool may_lead(const Leaders& leaders, double score) {
  return score > 0 && (leaders.bar() == nullptr || score >= leaders.bar()->score);
}

/// Visits as `visit(spell, counts)` each feature that starts with a word of `shard`, where
/// `spell()` is its text.
template <class Visit>
void for_each_text_feature(const CountTable& table, Shard shard, Visit visit) {
  table.for_each_feature(shard, [&](const CountedFeature& feature) {
    visit([&] { return table.spell(feature.words()); }, feature.counts());
  });
}

/// Visits in the same way the values of the category columns, which a compact model has no weights
/// for.
template <class Visit>
void for_each_category(const Description& description, Visit visit) {
  if (description.contents != Contents::counts) return;
  for (std::size_t column = 0; column < description.schema.category.size(); ++column) {
    for (const auto& entry : category_counts(description.classes, column)) {
      visit([&] { return fmt::format("{}={}", description.schema.category[column], entry.first); },
            std::span(entry.second));
    }
  }
}

/// Visits every feature as `visit(own, spell, counts)`, in parallel. `own` is a thread's copy of
/// `initial`, and the copies are returned.
template <class Own, class Visit>
std::vector<Own> survey(const ModelParts& model, const CountTable& table, const Own& initial,
                        const Execution& execution, Visit visit) {
  std::vector<Own> owns(worker_count(execution));
  const auto visitor_for = [&](Own& own) {
    // The copy is made on its thread, so that it shares no cache line with another's.
    if (own.empty()) own = initial;
    return [&visit, &own](const auto& spell, auto counts) { visit(own, spell, counts); };
  };
  const std::vector<Shard> shards = table.shards();
  parallel_for(execution, "inspecting", shards.size(), [&](std::size_t task, unsigned worker) {
    for_each_text_feature(table, shards[task], visitor_for(owns[worker]));
  });
  for_each_category(model.description, visitor_for(owns[0]));
  return owns;
}

/// Each class's share of all the counts.
std::vector<double> shares_of_counts(const ModelParts& model, const CountTable& table,
                                     const Execution& execution) {
  std::vector<double> shares(model.description.classes.size());
  const auto add = [](std::vector<double>& sizes, const auto&, std::span<const ClassCount> counts) {
    for (const auto [class_index, count] : counts) sizes[class_index] += count;
  };
  for (const std::vector<double>& sizes : survey(model, table, shares, execution, add)) {
    for (std::size_t c = 0; c < sizes.size(); ++c) shares[c] += sizes[c];
  }
  const double all = sum_of_classes(shares, model.description.options.multi_label);
  for (double& share : shares) share /= all;
  return shares;
}

using AllLeaders = std::vector<Leaders>;

/// A feature is telling if it is much likelier in the class than outside, and also common enough to
/// matter: the log of that ratio, times the log of the count.
std::vector<AllLeaders> rank_by_counts(const ModelParts& model, const CountTable& table,
                                       const AllLeaders& none, const Execution& execution) {
  const bool multi_label = model.description.options.multi_label;
  const std::vector<double> shares = shares_of_counts(model, table, execution);
  const auto offer = [&](AllLeaders& leaders, const auto& spell,
                         std::span<const ClassCount> counts) {
    const double total = total_of(counts, multi_label);
    for (const auto [class_index, count] : counts) {
      if (class_index >= leaders.size()) continue;
      // One count of smoothing, shared out by size, leaves a small class no advantage.
      const double share = shares[class_index];
      const double ratio =
          share < 1 ? (count / share + 2) / ((total - count) / (1 - share) + 2) : 2;
      if (!may_lead(leaders[class_index], (ratio - 1) * count)) continue;
      const double score = std::log(ratio) * std::log1p(count);
      if (may_lead(leaders[class_index], score)) leaders[class_index].offer({spell(), score});
    }
  };
  return survey(model, table, none, execution, offer);
}

std::vector<AllLeaders> rank_by_weights(const ModelParts& model, const CountTable& table,
                                        const AllLeaders& none, const Execution& execution) {
  const bool is_pair = none.size() == 2 && !model.description.options.multi_label;
  const auto offer = [&](AllLeaders& leaders, const auto& spell,
                         std::span<const ClassCount> weights) {
    for (auto [class_index, count] : weights) {
      const double weight = count_as_steps(count) * model.description.weight_step;
      // Of two classes, what speaks against one speaks for the other.
      if (is_pair && weight < 0) class_index = 1 - class_index;
      const double score = is_pair ? std::abs(weight) : weight;
      if (class_index < leaders.size() && may_lead(leaders[class_index], score)) {
        leaders[class_index].offer({spell(), score});
      }
    }
  };
  return survey(model, table, none, execution, offer);
}

}  // namespace

std::vector<std::vector<TellingFeature>> Model::telling_features(std::size_t count,
                                                                 const Execution& execution) const {
  if (count == 0) return std::vector<std::vector<TellingFeature>>(classes().size());
  AllLeaders leaders(classes().size(), Leaders(count));
  const auto rank = is_compact() ? rank_by_weights : rank_by_counts;
  for (AllLeaders& own : rank(*parts_, *parts_->table(execution), leaders, execution)) {
    for (std::size_t c = 0; c < own.size(); ++c) {
      for (TellingFeature& feature : own[c].take()) leaders[c].offer(std::move(feature));
    }
  }
  std::vector<std::vector<TellingFeature>> features(leaders.size());
  std::ranges::transform(leaders, features.begin(), &Leaders::take);
  return features;
}

void Model::for_each_count(
    const std::function<void(std::string_view, std::span<const ClassCount>)>& visit) const {
  if (is_compact()) {
    throw ModelError("a compacted model holds no counts. Use the model that it was made from.");
  }
  const auto visit_labels = [&](const auto& spell, std::span<const ClassCount> counts) {
    if (!counts.empty() && counts.back().class_index == classes().size()) {
      counts = counts.first(counts.size() - 1);
    }
    if (!counts.empty()) visit(spell(), counts);
  };
  const std::shared_ptr<const CountTable> table = parts_->table();
  for_each_text_feature(*table, {0, table->words().size()}, visit_labels);
  for_each_category(parts_->description, visit_labels);
}

}  // namespace bayesift
