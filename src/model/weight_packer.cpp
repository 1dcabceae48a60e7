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
        classes_(bases[kPlain].size()),
        sums_(sums_width(classes_)),
        dense_(dense_width(classes_)),
        sparse_(classes_) {}

  /// The second class's weight less the first's, bases included.
  float lead(std::size_t feature) {
    if (classes_ == 1) return 0;
    const auto gap = [&](Factor factor) { return bases_[factor][1] - bases_[factor][0]; };
    const auto [rarity, skew] = factors_of(feature);
    double lead = gap(kPlain) + rarity * gap(kRarity) + skew * gap(kSkew);
    for (const auto [index, weight] : weights_[feature]) lead += weight * (2.0 * index - 1);
    if (extra_) {
      sums_[0] = sums_[1] = 0;
      extra_(feature, sums_.data());
      lead += sums_[1] - sums_[0];
    }
    return static_cast<float>(lead);
  }

  void append_row(std::size_t feature, Buffer<std::uint32_t>& out) {
    const std::span<const Cell> own = weights_[feature];
    const auto append = [&](std::uint32_t cells, const void* body, std::size_t words) {
      const RowHead head{cells, factors_of(feature)};
      out.resize(out.size() + kHeadWords + words);
      std::uint32_t* place = out.data() + out.size() - words;
      std::memcpy(place - kHeadWords, &head, sizeof head);
      if (words != 0) std::memcpy(place, body, words * sizeof *place);
    };
    if (!extra_ && !is_dense(own.size(), classes_))
      return append(own.size(), own.data(), 2 * own.size());

    std::ranges::fill(sums_, 0);
    for (const auto [index, weight] : own) sums_[index] = weight;
    if (extra_) extra_(feature, sums_.data());
    std::uint32_t size = 0;
    for (std::uint32_t c = 0; c < classes_; ++c) {
      dense_[c] = static_cast<float>(sums_[c]);
      sparse_[size] = {c, dense_[c]};
      size += dense_[c] != 0;
    }
    if (is_dense(size, classes_)) return append(kDenseRow, dense_.data(), dense_.size());
    append(size, sparse_.data(), 2 * std::size_t{size});
  }

 private:
  Factors factors_of(std::size_t feature) const {
    return weights_.factors.empty() ? Factors{} : weights_.factors[feature];
  }

  const FeatureRows& weights_;
  const Bases& bases_;
  const ExtraWeights& extra_;
  std::size_t classes_;
  std::vector<double> sums_;
  std::vector<float> dense_;
  std::vector<Cell> sparse_;
};

/// Joins the shards' rows, and moves `places` from the start of their shard to that of the whole.
Buffer<std::uint32_t> join_rows(std::span<const Buffer<std::uint32_t>> parts,
                                std::span<const Shard> shards, std::span<std::uint32_t> places,
                                const Execution& execution) {
  std::vector<std::size_t> starts = {0};
  for (const Buffer<std::uint32_t>& part : parts) starts.push_back(starts.back() + part.size());
  if (starts.back() > UINT32_MAX) {
    throw DataError("the model would have over 16 GB of weights. Limit it with --min-count.");
  }
  Buffer<std::uint32_t> words(starts.back());
  parallel_for(execution, "weighing", shards.size(), [&](std::size_t task, unsigned) {
    std::ranges::copy(parts[task], words.data() + starts[task]);
    for (auto& place : places.subspan(shards[task].begin, shards[task].size()))
      place += starts[task];
  });
  return words;
}

}  // namespace

PackedWeights pack_weights(const FeatureRows& weights, Bases bases, const ExtraWeights& extra,
                           const Execution& execution) {
  const std::size_t classes = bases[kPlain].size();
  const std::vector<Shard> shards = cut_shards(weights.size(), kFeaturesPerShard);
  Buffer<std::uint32_t> values(weights.size());
  std::vector<Buffer<std::uint32_t>> parts(shards.size());
  parallel_for(execution, "weighing", shards.size(), [&](std::size_t task, unsigned) {
    RowAssembler assembler(weights, bases, extra);
    Buffer<std::uint32_t> part;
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
  Buffer<std::uint32_t> rows;
  if (!weights_are_inline(classes)) rows = join_rows(parts, shards, values, execution);
  return {{classes, {}, SharedBytes::of(std::move(rows)), std::move(bases)}, std::move(values)};
}

}  // namespace bayesift
