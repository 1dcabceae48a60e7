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
class VectorAssembler {
 public:
  explicit VectorAssembler(const UnpackedWeights& weights)
      : weights_(weights),
        classes_(weights.bases[kPlain].size()),
        sums_(sums_width(classes_)),
        dense_(dense_width(classes_)),
        sparse_(classes_) {}

  /// The second class's weight less the first's, bases included.
  float lead(std::size_t feature) {
    if (classes_ == 1) return 0;
    const auto gap = [&](Factor factor) {
      return weights_.bases[factor][1] - weights_.bases[factor][0];
    };
    const auto [rarity, skew] = factors_of(feature);
    double lead = gap(kPlain) + rarity * gap(kRarity) + skew * gap(kSkew);
    for (const auto [index, weight] : weights_.cells_of(feature))
      lead += weight * (2.0 * index - 1);
    if (!weights_.extras.empty()) {
      sums_[0] = sums_[1] = 0;
      add_extras(feature);
      lead += sums_[1] - sums_[0];
    }
    return static_cast<float>(lead);
  }

  void append_vector(std::size_t feature, Buffer<std::uint32_t>& out) {
    const std::span<const Cell> own = weights_.cells_of(feature);
    const auto append = [&](std::uint32_t cells, const void* body, std::size_t units) {
      const VectorHead head{cells, factors_of(feature)};
      out.resize(out.size() + kHeadUnits + units);
      std::uint32_t* place = out.data() + out.size() - units;
      std::memcpy(place - kHeadUnits, &head, sizeof head);
      if (units != 0) std::memcpy(place, body, units * sizeof *place);
    };
    if (weights_.extras.empty() && !is_dense(own.size(), classes_))
      return append(own.size(), own.data(), 2 * own.size());

    std::ranges::fill(sums_, 0);
    for (const auto [index, weight] : own) sums_[index] = weight;
    add_extras(feature);
    std::uint32_t size = 0;
    for (std::uint32_t c = 0; c < classes_; ++c) {
      dense_[c] = static_cast<float>(sums_[c]);
      sparse_[size] = {c, dense_[c]};
      size += dense_[c] != 0;
    }
    if (is_dense(size, classes_)) return append(kDenseVector, dense_.data(), dense_.size());
    append(size, sparse_.data(), 2 * std::size_t{size});
  }

 private:
  Factors factors_of(std::size_t feature) const {
    return weights_.factors.empty() ? Factors{} : weights_.factors[feature];
  }

  void add_extras(std::size_t feature) {
    for (const ExtraWeights& extra : weights_.extras) extra(feature, sums_.data());
  }

  const UnpackedWeights& weights_;
  std::size_t classes_;
  std::vector<double> sums_;
  std::vector<float> dense_;
  std::vector<Cell> sparse_;
};

/// Joins the shards' vectors, and moves `places` from the start of their shard to that of the
/// whole.
Buffer<std::uint32_t> join_vectors(std::span<const Buffer<std::uint32_t>> parts,
                                   std::span<const Shard> shards, std::span<std::uint32_t> places,
                                   const Execution& execution) {
  std::vector<std::size_t> starts = {0};
  for (const Buffer<std::uint32_t>& part : parts) starts.push_back(starts.back() + part.size());
  if (starts.back() > UINT32_MAX) {
    throw DataError("the model would have over 16 GB of weights. Limit it with --min-count.");
  }
  Buffer<std::uint32_t> units(starts.back());
  parallel_for(execution, "weighing", shards.size(), [&](std::size_t task, unsigned) {
    std::ranges::copy(parts[task], units.data() + starts[task]);
    for (auto& place : places.subspan(shards[task].begin, shards[task].size()))
      place += starts[task];
  });
  return units;
}

}  // namespace

PackedWeights pack_weights(const UnpackedWeights& weights, const Execution& execution) {
  const std::size_t classes = weights.bases[kPlain].size();
  const std::vector<Shard> shards = cut_shards(weights.size(), kFeaturesPerShard);
  Buffer<std::uint32_t> values(weights.size());
  std::vector<Buffer<std::uint32_t>> parts(shards.size());
  parallel_for(execution, "weighing", shards.size(), [&](std::size_t task, unsigned) {
    VectorAssembler assembler(weights);
    Buffer<std::uint32_t> part;
    for (std::size_t feature = shards[task].begin; feature < shards[task].end; ++feature) {
      if (weights_are_inline(classes)) {
        values[feature] = std::bit_cast<std::uint32_t>(assembler.lead(feature));
      } else {
        values[feature] = part.size();
        assembler.append_vector(feature, part);
      }
    }
    parts[task] = std::move(part);
  });
  Buffer<std::uint32_t> vectors;
  if (!weights_are_inline(classes)) vectors = join_vectors(parts, shards, values, execution);
  return {{classes, {}, SharedBytes::of(std::move(vectors)), weights.bases}, std::move(values)};
}

void ListedWeights::add(Key key, std::span<const ClassCount> weights) {
  entries_.push_back({key, static_cast<std::uint32_t>(vectors_.size())});
  for (const auto [class_index, weight] : weights) {
    vectors_.cells.push_back({class_index, static_cast<float>(weight)});
  }
  vectors_.end_vector(0);
}

FamilyWeights ListedWeights::pack(std::size_t classes, const Execution& execution) && {
  IndexBuilder index(entries_.size());
  index.insert(entries_);
  UnpackedWeights unpacked(vectors_, classes);
  unpacked.cells = std::move(vectors_.cells);
  PackedWeights packed = pack_weights(unpacked, execution);
  packed.family.index_bytes = std::move(index).relabel(packed.values);
  return std::move(packed.family);
}

}  // namespace bayesift
