#include "model/weight_packer.hpp"

#include <algorithm>
#include <cstring>

#include "base/parallel.hpp"
#include "base/shards.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kFeaturesPerShard = 8192;

/// From a third of the classes on, adding all with vectors is faster than adding some one by one.
bool is_dense(std::size_t cells, std::size_t classes) { return 3 * cells >= dense_width(classes); }

/// Puts together the weights of one feature at a time.
class RowAssembler {
 public:
  RowAssembler(const FeatureRows& weights, const Bases& bases, const ExtraWeights& extra)
      : weights_(weights),
        bases_(bases),
        extra_(extra),
        classes_(bases.plain.size()),
        sums_(sums_width(classes_)) {}

  /// The second class's weight less the first's, bases included.
  float lead(std::size_t feature) {
    if (classes_ == 1) return 0;
    double lead = bases_.plain[1] - bases_.plain[0] +
                  weights_.heads[feature].scalar * (bases_.rare[1] - bases_.rare[0]);
    for (const auto [index, weight] : weights_[feature]) lead += weight * (2.0 * index - 1);
    if (extra_) {
      sums_[0] = sums_[1] = 0;
      extra_(feature, sums_.data());
      lead += sums_[1] - sums_[0];
    }
    return static_cast<float>(lead);
  }

  void append_row(std::size_t feature, Buffer<Cell>& out) {
    const std::span<const Cell> own = weights_[feature];
    const float rarity = weights_.heads[feature].scalar;
    if (!extra_ && !is_dense(own.size(), classes_)) {
      out.push_back({static_cast<std::uint32_t>(own.size()), rarity});
      for (const Cell cell : own) out.push_back(cell);
      return;
    }
    std::ranges::fill(sums_, 0);
    for (const auto [index, weight] : own) sums_[index] = weight;
    if (extra_) extra_(feature, sums_.data());
    const std::uint32_t size = sums_.size() - std::ranges::count(sums_, 0);
    if (is_dense(size, classes_)) {
      out.push_back({kDenseRow, rarity});
      for (std::size_t c = 0; c < dense_width(classes_); c += 2) {
        out.push_back({std::bit_cast<std::uint32_t>(weight(c)), weight(c + 1)});
      }
    } else {
      out.push_back({size, rarity});
      for (std::uint32_t c = 0; c < classes_; ++c) {
        if (sums_[c] != 0) out.push_back({c, weight(c)});
      }
    }
  }

 private:
  float weight(std::size_t class_index) const { return static_cast<float>(sums_[class_index]); }

  const FeatureRows& weights_;
  const Bases& bases_;
  const ExtraWeights& extra_;
  std::size_t classes_;
  std::vector<double> sums_;
};

/// Joins the shards' rows, and moves `places` from the start of their shard to that of the whole.
Buffer<Cell> join_rows(std::span<const Buffer<Cell>> parts, std::span<const Shard> shards,
                       std::span<std::uint32_t> places, const Execution& execution) {
  std::vector<std::size_t> starts = {0};
  for (const Buffer<Cell>& part : parts) starts.push_back(starts.back() + part.size());
  if (starts.back() > UINT32_MAX) {
    throw DataError("The model would have over 32 GB of weights. Limit it with --min-count.");
  }
  Buffer<Cell> cells(starts.back());
  parallel_for(execution, "weighing", shards.size(), [&](std::size_t task, unsigned) {
    std::ranges::copy(parts[task], cells.data() + starts[task]);
    for (auto& place : places.subspan(shards[task].begin, shards[task].size()))
      place += starts[task];
  });
  return cells;
}

}  // namespace

PackedWeights pack_weights(const FeatureRows& weights, Bases bases, const ExtraWeights& extra,
                           const Execution& execution) {
  const std::size_t classes = bases.plain.size();
  const std::vector<Shard> shards = cut_shards(weights.size(), kFeaturesPerShard);
  Buffer<std::uint32_t> values(weights.size());
  std::vector<Buffer<Cell>> parts(shards.size());
  parallel_for(execution, "weighing", shards.size(), [&](std::size_t task, unsigned) {
    RowAssembler assembler(weights, bases, extra);
    Buffer<Cell> part;
    for (std::size_t feature = shards[task].begin; feature < shards[task].end; ++feature) {
      if (weights_are_inline(classes)) {
        values[feature] = std::bit_cast<std::uint32_t>(assembler.lead(feature));
      } else {
        values[feature] = part.size();
        assembler.append_row(feature, part);
      }
    }
    parts[task] = std::move(part);
  });
  Buffer<Cell> rows;
  if (!weights_are_inline(classes)) rows = join_rows(parts, shards, values, execution);
  return {{classes, {}, SharedBytes::of(std::move(rows)), std::move(bases)}, std::move(values)};
}

}  // namespace bayesift
