#include "count/count_buffers.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "base/radix_sort.hpp"
#include "count/class_sums.hpp"
#include "count/phrase_counter.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kPrefetchDistance = 32;
constexpr std::size_t kWordsPerShard = 4096;

/// Adds up the tallies of all labels by class, and gives each buffer the classes of its labels.
ClassTallies number_classes(std::span<NumberedBuffer> buffers, const Options& options) {
  ClassTallies tallies;
  std::vector<std::vector<const ClassTally*>> tallies_of_label;
  for (const NumberedBuffer& numbered : buffers) {
    for (const RowBuffer::Label& label : numbered.buffer->labels) {
      auto& own = tallies_of_label.emplace_back();
      for (const auto& [key, spelling] : classes_of_cell(label.cell, options)) {
        ClassTally& tally = tallies[key];
        tally.add(label.tally);
        tally.spellings[std::string(spelling)] += label.tally.rows;
        own.push_back(&tally);
      }
    }
  }
  boost::unordered_flat_map<const ClassTally*, std::uint32_t> indices;
  for (const auto& [key, tally] : tallies) indices.emplace(&tally, indices.size());
  auto next = tallies_of_label.begin();
  for (NumberedBuffer& numbered : buffers) {
    numbered.classes_of_label.resize(numbered.buffer->labels.size());
    for (auto& classes : numbered.classes_of_label) {
      for (const ClassTally* tally : *next++) classes.push_back(indices[tally]);
    }
  }
  return tallies;
}

/// A buffer's words in order, and its own number for each.
struct SortedWords {
  WordList list = WordList();
  Buffer<std::uint32_t> own_numbers;
};

SortedWords sort_words(const RowBuffer& buffer) {
  // Keys are uniform, so their top bits put nearly all in order, and insertion does the rest.
  constexpr unsigned kTopBits = 24;
  const std::span<const Key> keys = buffer.words.keys();
  Buffer<std::uint64_t> packed(keys.size());
  for (std::size_t own = 0; own < keys.size(); ++own)
    packed[own] = keys[own] >> (64 - kTopBits) << 32 | own;
  Buffer<std::uint64_t> spare;
  const std::span order = sort_by_bits(std::span(packed), 32, 32 + kTopBits, spare);

  Buffer<std::uint32_t> numbers(keys.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    const auto own = static_cast<std::uint32_t>(order[i]);
    std::size_t place = i;
    for (; place > 0 && order[place - 1] >> 32 == order[i] >> 32 &&
           keys[numbers[place - 1]] > keys[own];
         --place)
      numbers[place] = numbers[place - 1];
    numbers[place] = own;
  }
  WordList list(keys.size(), buffer.spellings.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const auto ahead = [&](std::size_t by) {
      return numbers[std::min(i + by, numbers.size() - 1)];
    };
    __builtin_prefetch(&keys[ahead(kPrefetchDistance)]);
    __builtin_prefetch(&buffer.spelling_starts[ahead(kPrefetchDistance)]);
    __builtin_prefetch(buffer.spelling(ahead(kPrefetchDistance / 2)).data());
    list.add(keys[numbers[i]], buffer.spelling(numbers[i]));
  }
  return {std::move(list), std::move(numbers)};
}

/// Lists the words of all buffers, and tells each buffer its own number for each.
WordList number_words(std::span<NumberedBuffer> buffers, const Execution& execution) {
  std::vector<SortedWords> sorted(buffers.size());
  parallel_for(execution, "counting", buffers.size(), [&](std::size_t task, unsigned) {
    sorted[task] = sort_words(*buffers[task].buffer);
  });
  std::vector<const WordList*> lists;
  lists.reserve(sorted.size());
  for (const SortedWords& own : sorted) lists.push_back(&own.list);
  WordList words = unite(lists);
  parallel_for(execution, "counting", buffers.size(), [&](std::size_t task, unsigned) {
    const Buffer<std::uint32_t> places = places_in(words, sorted[task].list);
    Buffer<std::uint32_t>& own_number = buffers[task].own_number;
    own_number.assign(words.size(), KeyNumbers::kAbsent);
    for (std::size_t i = 0; i < places.size(); ++i) {
      own_number[places[i]] = sorted[task].own_numbers[i];
    }
  });
  return words;
}

CountTable count_words(std::span<const NumberedBuffer> buffers, WordList words, std::size_t classes,
                       const MemoryAllowance& allowance, const Execution& execution) {
  for (const NumberedBuffer& numbered : buffers) numbered.buffer->word_counts.freeze();
  const auto write = [&](Shard shard, unsigned, RecordWriter& writer) {
    ClassSums sums(classes);
    for (std::size_t word = shard.begin; word < shard.end; ++word) {
      for (const NumberedBuffer& numbered : buffers) {
        const WordCounts& counts = numbered.buffer->word_counts;
        counts.prefetch(numbered.own_number[std::min(word + kPrefetchDistance, shard.end - 1)]);
        counts.for_each(numbered.own_number[word], [&](std::uint32_t label, double count) {
          for (const std::uint32_t index : numbered.classes_of_label[label]) sums.add(index, count);
        });
      }
      writer.word(sums.take());
      writer.end_record();
    }
  };
  const std::vector<Shard> shards = cut_shards(words.size(), kWordsPerShard);
  return {classes, std::move(words), shards, write, allowance, execution};
}

}  // namespace

Counts count_buffers(std::span<RowBuffer* const> buffers, const Options& options,
                     const MemoryAllowance& allowance, const Execution& execution) {
  std::vector<NumberedBuffer> numbered;
  for (RowBuffer* buffer : buffers) numbered.push_back({buffer});
  ClassTallies classes = number_classes(numbered, options);
  WordList words = number_words(numbered, execution);
  auto table = std::make_shared<const CountTable>(
      longest_phrase(options) > 1
          ? count_phrases(numbered, std::move(words), classes.size(), options, allowance, execution)
          : count_words(numbered, std::move(words), classes.size(), allowance, execution));
  return {std::move(classes), std::move(table)};
}

}  // namespace bayesift
