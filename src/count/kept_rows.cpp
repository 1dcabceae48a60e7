#include "count/kept_rows.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "base/parallel.hpp"
#include "base/radix_sort.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kKeptTokensPerShard = 1 << 16;
/// One huge row must not crowd out all the others.
constexpr std::size_t kMostCost = 1 << 16;

std::size_t cost_of(const RowList& list, std::size_t row) {
  const std::size_t cost = list.tokens_of(row).size() + list.cells_of(row).size() / sizeof(double);
  return std::clamp(cost, kLeastCostOfRow, kMostCost);
}

std::size_t cost_of(const RowList& list) {
  std::size_t cost = 0;
  for (std::size_t row = 0; row < list.size(); ++row) cost += cost_of(list, row);
  return cost;
}

/// Does the steps of gather_rows.
class Gatherer {
 public:
  Gatherer(std::span<const RowSource> sources, const Execution& execution)
      : sources_(sources), execution_(execution) {
    for (const RowSource& source : sources) {
      kept_.highest_hash = std::min(kept_.highest_hash, source.highest_hash);
    }
  }

  KeptRows gather(std::span<const RowChoice> chosen, std::size_t budget) && {
    Buffer<RowChoice> rows = in_order(chosen);
    keep_within(budget, rows);
    list_rows(rows);
    number_labels(rows);
    copy_tokens(rows);
    return std::move(kept_);
  }

 private:
  const StoredRow& stored(const RowChoice& row) const {
    return (*sources_[row.source].list)[row.row];
  }

  /// Rows in hash order come from all over their sources, so all threads share the cache misses.
  template <class Work>
  void for_each_stretch(std::size_t rows, Work work) const {
    const std::vector<Shard> shards = cut_shards(rows, kKeptTokensPerShard);
    parallel_for(execution_, "keeping rows", shards.size(),
                 [&](std::size_t task, unsigned) { work(shards[task]); });
  }

  auto identity(const RowChoice& row) const {
    const StoredRow& own = stored(row);
    const RowSource& source = sources_[row.source];
    return std::tuple(own.hash, row.revision, source.labels[own.label], own.weight,
                      source.list->cells_of(row.row));
  }

  /// Sorts the rows and joins equal ones. The top bits of the hashes put nearly all in order, and
  /// only rows that tie in those are compared.
  Buffer<RowChoice> in_order(std::span<const RowChoice> chosen) const {
    constexpr unsigned kLowBits = 32;
    constexpr std::uint64_t mask = (1ULL << kLowBits) - 1;
    Buffer<std::uint64_t> unsorted;
    unsorted.reserve(chosen.size());
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      const std::uint64_t hash = stored(chosen[i]).hash;
      const bool may_stay = hash <= kept_.highest_hash || chosen[i].revision != 0;
      if (may_stay && chosen[i].copies != 0) unsorted.push_back((hash & ~mask) | i);
    }
    Buffer<std::uint64_t> spare;
    const std::span order = sort_by_bits(std::span(unsorted), kLowBits, 64, spare);
    Buffer<RowChoice> rows(order.size());
    for_each_stretch(rows.size(), [&](Shard own) {
      for (std::size_t i = own.begin; i < own.end; ++i) rows[i] = chosen[order[i] & mask];
    });
    const auto comes_first = [&](const RowChoice& a, const RowChoice& b) {
      return identity(a) < identity(b);
    };
    std::size_t size = 0;
    for (std::size_t begin = 0, end = 0; begin < order.size(); begin = end) {
      while (end < order.size() && (order[end] ^ order[begin]) <= mask) ++end;
      const std::span ties(rows.data() + begin, end - begin);
      if (!std::ranges::is_sorted(ties, comes_first)) std::ranges::sort(ties, comes_first);
      rows[size++] = ties[0];
      for (const RowChoice row : ties.subspan(1)) {
        if (comes_first(rows[size - 1], row)) {
          rows[size++] = row;
        } else if (row.revision == 0) {
          rows[size - 1].copies += row.copies;
        }
      }
    }
    rows.resize(size);
    return rows;
  }

  void keep_within(std::size_t budget, Buffer<RowChoice>& rows) {
    std::size_t most = 0;
    for (const RowSource& source : sources_) most += cost_of(*source.list);
    if (most <= budget) return;
    std::size_t cost = 0;
    for (const RowChoice& row : rows) {
      cost += row.revision == 0 ? cost_of(*sources_[row.source].list, row.row) : 0;
      if (cost <= budget) continue;
      kept_.highest_hash = stored(row).hash - 1;
      std::erase_if(rows, [&](const RowChoice& other) {
        return other.revision == 0 && stored(other).hash > kept_.highest_hash;
      });
      return;
    }
  }

  /// Fills in the rows and their cells. Their labels keep the numbers of their sources.
  void list_rows(std::span<const RowChoice> rows) {
    constexpr std::size_t kAhead = 16;
    RowList& list = kept_.list;
    list.rows.resize(rows.size());
    starts_.resize(rows.size());
    // At first the ends are sizes.
    for_each_stretch(rows.size(), [&](Shard own) {
      for (std::size_t i = own.begin; i < own.end; ++i) {
        // A row starts where the one before it ends, which may be in another cache line.
        const RowChoice& later = rows[std::min(i + kAhead, own.end - 1)];
        __builtin_prefetch(&stored(later).label);
        __builtin_prefetch(
            &(*sources_[later.source].list)[later.row - (later.row != 0)].tokens_end);
        const auto [source, row, copies, revision] = rows[i];
        const RowList& from = *sources_[source].list;
        starts_[i] = from.tokens_of(row).data();
        list.rows[i] = {from[row].hash,
                        from.tokens_of(row).size(),
                        from.cells_of(row).size(),
                        from[row].weight,
                        copies,
                        from[row].label,
                        revision};
      }
    });
    std::size_t tokens = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      StoredRow& own = list.rows[i];
      if (own.cells_end != 0) list.cells.raw(sources_[rows[i].source].list->cells_of(rows[i].row));
      own.tokens_end = tokens += own.tokens_end;
      own.cells_end = list.cells.size();
    }
    list.tokens.resize(tokens);
  }

  /// Lists the label cells of the rows, and gives the rows their numbers in that list.
  void number_labels(std::span<const RowChoice> rows) {
    std::vector<std::vector<std::uint32_t>> numbers;
    numbers.reserve(sources_.size());
    for (const RowSource& source : sources_) numbers.emplace_back(source.labels.size());
    std::vector<std::string>& labels = kept_.labels;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::uint32_t label = kept_.list[i].label;
      if (std::exchange(numbers[rows[i].source][label], 1) == 1) continue;
      labels.emplace_back(sources_[rows[i].source].labels[label]);
    }
    std::ranges::sort(labels);
    labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
    for (std::size_t source = 0; source < sources_.size(); ++source) {
      std::ranges::transform(sources_[source].labels, numbers[source].begin(), [&](auto cell) {
        return std::ranges::lower_bound(labels, cell, std::less<>()) - labels.begin();
      });
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::uint32_t& label = kept_.list.rows[i].label;
      label = numbers[rows[i].source][label];
    }
  }

  void copy_tokens(std::span<const RowChoice> rows) {
    std::vector<const WordList*> lists;
    lists.reserve(sources_.size());
    for (const RowSource& source : sources_) lists.push_back(source.words);
    kept_.words = unite(lists);
    std::vector<Buffer<std::uint32_t>> new_numbers(sources_.size());
    parallel_for(execution_, "keeping rows", sources_.size(), [&](std::size_t source, unsigned) {
      const std::span<const std::uint32_t> own = sources_[source].own_numbers;
      const Buffer<std::uint32_t> places = places_in(kept_.words, *lists[source]);
      new_numbers[source] = places;
      for (std::size_t word = 0; word < own.size(); ++word)
        new_numbers[source][own[word]] = places[word];
    });

    RowList& list = kept_.list;
    const auto size_of = [&](std::size_t row) {
      return list.tokens_of(row).size() + kLeastCostOfRow;
    };
    const std::vector<Shard> shards = cut_shards(rows.size(), kKeptTokensPerShard, size_of);
    std::vector<std::vector<std::uint8_t>> is_used(worker_count(execution_));
    parallel_for(execution_, "keeping rows", shards.size(), [&](std::size_t task, unsigned worker) {
      is_used[worker].resize(kept_.words.size());
      std::uint8_t* const used = is_used[worker].data();
      const auto [begin, end] = shards[task];
      std::uint32_t* out = list.tokens.data() + (begin == 0 ? 0 : list[begin - 1].tokens_end);
      for (std::size_t i = begin; i < end; ++i) {
        const std::uint32_t* const later = starts_[std::min(i + 16, end - 1)];
        __builtin_prefetch(later);
        __builtin_prefetch(later + 15);
        const std::uint32_t* const numbers = new_numbers[rows[i].source].data();
        for (const std::uint32_t token : std::span(starts_[i], list.tokens_of(i).size())) {
          used[*out++ = numbers[token]] = 1;
        }
      }
    });
    drop_unused_words(is_used);
  }

  /// A word that only rows that are gone had must leave no trace.
  void drop_unused_words(std::span<const std::vector<std::uint8_t>> is_used_by_worker) {
    Buffer<std::uint32_t> used;
    Buffer<std::uint32_t> numbers(kept_.words.size());
    for (std::uint32_t word = 0; word < numbers.size(); ++word) {
      numbers[word] = used.size();
      const auto uses_word = [&](const auto& own) { return !own.empty() && own[word] != 0; };
      if (std::ranges::any_of(is_used_by_worker, uses_word)) used.push_back(word);
    }
    if (used.size() == numbers.size()) return;
    kept_.words = words_at(kept_.words, used);
    const std::span<std::uint32_t> tokens = kept_.list.tokens;
    const std::vector<Shard> shards = cut_shards(tokens.size(), kKeptTokensPerShard);
    parallel_for(execution_, "keeping rows", shards.size(), [&](std::size_t task, unsigned) {
      for (auto& token : tokens.subspan(shards[task].begin, shards[task].size()))
        token = numbers[token];
    });
  }

  std::span<const RowSource> sources_;
  const Execution& execution_;
  KeptRows kept_;
  /// Where the tokens of each kept row start in its source.
  Buffer<const std::uint32_t*> starts_;
};

}  // namespace

std::uint64_t KeptRows::ordinary_rows() const {
  std::uint64_t rows = 0;
  for (const StoredRow& row : list.rows) rows += row.is_correction() ? 0 : row.copies;
  return rows;
}

std::size_t KeptRows::cost() const { return cost_of(list); }

std::size_t KeptRows::cost_of_row(std::size_t row) const { return cost_of(list, row); }

Shard KeptRows::rows_of_text(std::size_t first) const {
  std::size_t end = first;
  while (end < list.size() && list[end].hash == list[first].hash) ++end;
  return {first, end};
}

Shard KeptRows::find(std::uint64_t hash) const {
  const std::size_t first =
      std::ranges::lower_bound(list.rows, hash, {}, &StoredRow::hash) - list.rows.begin();
  return first < list.size() && list[first].hash == hash ? rows_of_text(first)
                                                         : Shard{first, first};
}

std::string KeptRows::quote(std::size_t row) const {
  constexpr std::size_t kQuotedWords = 10;
  const std::span<const std::uint32_t> tokens = list.tokens_of(row);
  std::string text;
  for (const std::uint32_t word : tokens.first(std::min(tokens.size(), kQuotedWords))) {
    (text += text.empty() ? "" : " ") += words.spelling(word);
  }
  return '"' + text + (tokens.size() > kQuotedWords ? " ...\"" : "\"");
}

std::vector<Key> hash_label_sets(const KeptRows& kept, const Options& options) {
  std::vector<Key> hashes(kept.labels.size());
  for (std::size_t label = 0; label < hashes.size(); ++label) {
    for (const auto& [key, spelling] : classes_of_cell(kept.labels[label], options)) {
      hashes[label] = phrase_key(hashes[label], word_key(key));
    }
  }
  return hashes;
}

RowSource::RowSource(const KeptRows& kept)
    : list(&kept.list),
      labels(kept.labels.begin(), kept.labels.end()),
      words(&kept.words),
      highest_hash(kept.highest_hash) {}

RowSource::RowSource(const RowBuffer& buffer, const SortedWords& sorted)
    : list(&buffer.list), words(&sorted.list), own_numbers(sorted.own_numbers) {
  for (const LabelTally& label : buffer.labels) labels.emplace_back(label.cell);
}

Buffer<RowChoice> every_row(std::span<const RowSource> sources) {
  std::size_t rows = 0;
  for (const RowSource& source : sources) rows += source.list->size();
  Buffer<RowChoice> chosen;
  chosen.reserve(rows);
  for (std::uint32_t source = 0; source < sources.size(); ++source) {
    const RowList& list = *sources[source].list;
    for (std::uint32_t row = 0; row < list.size(); ++row) {
      chosen.push_back({source, row, list[row].copies, list[row].revision});
    }
  }
  return chosen;
}

KeptRows gather_rows(std::span<const RowSource> sources, std::span<const RowChoice> chosen,
                     std::size_t budget, const Execution& execution) {
  return Gatherer(sources, execution).gather(chosen, budget);
}

}  // namespace bayesift
