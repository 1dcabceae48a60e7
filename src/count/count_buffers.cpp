#include "count/count_buffers.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "count/class_sums.hpp"
#include "count/phrase_counter.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kPrefetchAhead = 32;
constexpr std::size_t kWordsPerShard = 4096;

/// A buffer, with the way from its own numbering to that of the table being made.
struct NumberedBuffer {
  RowBuffer* buffer;
  /// Its number for each word of the table, or KeyNumbers::kAbsent where it lacks the word.
  Buffer<std::uint32_t> own_number = {};
  std::vector<std::vector<std::uint32_t>> classes_of_label = {};
};

/// Adds up the tallies of all labels by class, and gives each buffer the classes of its labels.
ClassTallies number_classes(std::span<NumberedBuffer> buffers, const Options& options) {
  ClassTallies tallies;
  for (const NumberedBuffer& numbered : buffers) {
    for (const LabelTally& label : numbered.buffer->labels) add_label(label, options, tallies);
  }
  const std::vector<std::string_view> keys = keys_of(tallies);
  for (NumberedBuffer& numbered : buffers) {
    for (const LabelTally& label : numbered.buffer->labels) {
      numbered.classes_of_label.push_back(class_indices(label.cell, keys, options));
    }
  }
  return tallies;
}

/// Lists the words of all buffers, and tells each buffer its own number for each.
WordList number_words(std::span<NumberedBuffer> buffers, const Execution& execution) {
  std::vector<SortedWords> sorted(buffers.size());
  parallel_for(execution, "counting", buffers.size(), [&](std::size_t task, unsigned) {
    sorted[task] = buffers[task].buffer->sort_words();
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
        counts.prefetch(numbered.own_number[std::min(word + kPrefetchAhead, shard.end - 1)]);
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

CountTable count_held_rows(std::span<const NumberedBuffer> buffers, WordList words,
                           const PhraseRules& rules, const Execution& execution) {
  std::vector<RowRun> runs;
  for (const auto& [buffer, own_number, classes_of_label] : buffers) {
    RowList& list = buffer->list;
    RowRun& run = runs.emplace_back(RowRun{
        {}, buffer->words.size(), own_number, buffer->will_restart ? nullptr : &list.tokens});
    run.rows.reserve(list.size());
    for (std::size_t row = 0; row < list.size(); ++row) {
      run.rows.push_back(
          {list.tokens_of(row), classes_of_label[list[row].label], list[row].weight});
    }
    if (runs.size() > 1) buffer->occurrences = Buffer<char>();
  }
  return count_phrases(runs, std::move(words), rules, buffers[0].buffer->occurrences, execution);
}

}  // namespace

Counts count_buffers(std::span<RowBuffer* const> buffers, const Options& options,
                     const MemoryAllowance& allowance, const Execution& execution) {
  std::vector<NumberedBuffer> numbered;
  for (RowBuffer* buffer : buffers) numbered.push_back({buffer});
  ClassTallies classes = number_classes(numbered, options);
  WordList words = number_words(numbered, execution);
  auto table = std::make_shared<const CountTable>(
      holds_rows(options)
          ? count_held_rows(numbered, std::move(words), {classes.size(), options, allowance},
                            execution)
          : count_words(numbered, std::move(words), classes.size(), allowance, execution));
  return {std::move(classes), std::move(table)};
}

}  // namespace bayesift
