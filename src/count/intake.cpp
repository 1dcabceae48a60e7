#include "count/intake.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "base/radix_sort.hpp"
#include "count/class_sums.hpp"
#include "count/phrase_counter.hpp"
#include "count/phrase_layout.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kPrefetchDistance = 32;
constexpr std::size_t kWordsPerShard = 4096;
constexpr std::size_t kTokensOfSmallIntake = 1 << 16;
/// The last batch may take an intake this far past its limit.
constexpr std::size_t kTokensOfBatch = 1 << 18;

/// At the peak of counting. A token is a word's number and an occurrence, which is twice as wide
/// for long phrases; a word is in a hash table, and in several lists.
constexpr std::size_t kBytesPerToken = 12;
constexpr std::size_t kBytesPerTokenOfLongPhrases = 20;
constexpr std::size_t kBytesPerRow = 80;
constexpr std::size_t kBytesPerWord = 144;
constexpr std::size_t kCopiesOfSpelling = 4;

/// Adds up the tallies of all tags by class, and gives each intake the classes of its tags.
ClassTallies number_classes(std::span<NumberedIntake> intakes, const Options& options) {
  ClassTallies tallies;
  std::vector<std::vector<const ClassTally*>> tallies_of_tag;
  for (const NumberedIntake& numbered : intakes) {
    for (const Intake::Tag& tag : numbered.intake->tags) {
      auto& own = tallies_of_tag.emplace_back();
      for (const auto& [key, spelling] : classes_of_cell(tag.cell, options)) {
        ClassTally& tally = tallies[key];
        tally.add(tag.tally);
        tally.spellings[std::string(spelling)] += tag.tally.rows;
        own.push_back(&tally);
      }
    }
  }
  boost::unordered_flat_map<const ClassTally*, std::uint32_t> indices;
  for (const auto& [key, tally] : tallies) indices.emplace(&tally, indices.size());
  auto next = tallies_of_tag.begin();
  for (NumberedIntake& numbered : intakes) {
    numbered.classes_of_tag.resize(numbered.intake->tags.size());
    for (auto& classes : numbered.classes_of_tag) {
      for (const ClassTally* tally : *next++) classes.push_back(indices[tally]);
    }
  }
  return tallies;
}

/// An intake's words in order, and its own number for each.
struct SortedWords {
  WordList list = WordList();
  Buffer<std::uint32_t> own_numbers;
};

SortedWords sort_words(const Intake& intake) {
  // Keys are uniform, so their top bits put nearly all in order, and insertion does the rest.
  constexpr unsigned kTopBits = 24;
  const std::span<const Key> keys = intake.words.keys();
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
  WordList list(keys.size(), intake.spellings.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const auto ahead = [&](std::size_t by) {
      return numbers[std::min(i + by, numbers.size() - 1)];
    };
    __builtin_prefetch(&keys[ahead(kPrefetchDistance)]);
    __builtin_prefetch(&intake.spelling_starts[ahead(kPrefetchDistance)]);
    __builtin_prefetch(intake.spelling(ahead(kPrefetchDistance / 2)).data());
    list.add(keys[numbers[i]], intake.spelling(numbers[i]));
  }
  return {std::move(list), std::move(numbers)};
}

/// Lists the words of all intakes, and tells each intake its own number for each.
WordList number_words(std::span<NumberedIntake> intakes, const Execution& execution) {
  std::vector<SortedWords> sorted(intakes.size());
  parallel_for(execution, "counting", intakes.size(), [&](std::size_t task, unsigned) {
    sorted[task] = sort_words(*intakes[task].intake);
  });
  std::vector<const WordList*> lists;
  for (const SortedWords& own : sorted) lists.push_back(&own.list);
  WordList words = unite(lists);
  parallel_for(execution, "counting", intakes.size(), [&](std::size_t task, unsigned) {
    const Buffer<std::uint32_t> places = places_in(words, sorted[task].list);
    Buffer<std::uint32_t>& own_number = intakes[task].own_number;
    own_number.assign(words.size(), KeyNumbers::kAbsent);
    for (std::size_t i = 0; i < places.size(); ++i) {
      own_number[places[i]] = sorted[task].own_numbers[i];
    }
  });
  return words;
}

CountTable count_words(std::span<const NumberedIntake> intakes, WordList words, std::size_t classes,
                       const MemoryAllowance& allowance, const Execution& execution) {
  for (const NumberedIntake& numbered : intakes) numbered.intake->word_counts.freeze();
  const auto write = [&](Shard shard, unsigned, RecordWriter& writer) {
    ClassSums sums(classes);
    for (std::size_t word = shard.begin; word < shard.end; ++word) {
      for (const NumberedIntake& numbered : intakes) {
        const WordCounts& counts = numbered.intake->word_counts;
        counts.prefetch(numbered.own_number[std::min(word + kPrefetchDistance, shard.end - 1)]);
        counts.for_each(numbered.own_number[word], [&](std::uint32_t tag, double count) {
          for (const std::uint32_t index : numbered.classes_of_tag[tag]) sums.add(index, count);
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

bool Intake::is_full(const Options& options) const {
  const bool is_narrow =
      PhraseLayout(longest_phrase(options), words.size(), rows.size()).fits_64_bits();
  return tokens.size() * (is_narrow ? kBytesPerToken : kBytesPerTokenOfLongPhrases) +
             rows.size() * kBytesPerRow + words.size() * kBytesPerWord +
             spellings.size() * kCopiesOfSpelling + word_counts.bytes() >
         limit_;
}

void Intake::add(const Rows& from, std::size_t row, std::span<const Key> keys,
                 const Tokenizer& tokenizer, const Options& options) {
  const std::uint32_t tag = tag_of(from.labels[row]);
  const double weight = from.weight(row);
  tags[tag].tally.add_row(from, row);
  if (weight == 0 || keys.empty()) return;

  const auto keep_spelling = [&](std::size_t token) {
    spellings.raw(tokenizer.word(token));
    spelling_starts.push_back(spellings.size());
  };
  if (longest_phrase(options) > 1) {
    const std::size_t begin = tokens.size();
    // Untouched memory costs nothing, and copying as it grows would.
    if (begin + keys.size() > kTokensOfSmallIntake)
      tokens.reserve(limit_ / kBytesPerToken + kTokensOfBatch);
    tokens.resize(begin + keys.size());
    words.number(keys, &tokens[begin], keep_spelling);
    rows.push_back({tokens.size(), tag, weight});
  } else {
    const std::span numbers(at_least(scratch_, keys.size()), keys.size());
    words.number(keys, numbers.data(), keep_spelling);
    word_counts.add(counts_presence(options) ? distinct(numbers) : numbers, words.size(), tag,
                    weight);
  }
}

Counts Intake::count_and_restart(const Options& options, const MemoryAllowance& allowance) {
  will_restart = true;
  Counts counts = count_intakes(std::array{this}, options, allowance, {.threads = 1});
  Intake next(limit_);
  next.tokens.swap(tokens);
  next.tokens.clear();
  next.occurrences.swap(occurrences);
  *this = std::move(next);
  return counts;
}

std::uint32_t Intake::tag_of(std::string_view cell) {
  if (const auto found = tag_by_cell_.find(cell); found != tag_by_cell_.end()) return found->second;
  tags.push_back({std::string(cell), {}});
  return tag_by_cell_[tags.back().cell] = tags.size() - 1;
}

std::span<const std::uint32_t> Intake::distinct(std::span<std::uint32_t> numbers) {
  last_row_of_word_.resize(words.size());
  const std::uint64_t stamp = ++row_stamp_;
  std::size_t size = 0;
  for (const std::uint32_t word : numbers) {
    numbers[size] = word;
    size += std::exchange(last_row_of_word_[word], stamp) != stamp;
  }
  return numbers.first(size);
}

Counts count_intakes(std::span<Intake* const> intakes, const Options& options,
                     const MemoryAllowance& allowance, const Execution& execution) {
  std::vector<NumberedIntake> numbered;
  for (Intake* intake : intakes) numbered.push_back({intake});
  ClassTallies classes = number_classes(numbered, options);
  WordList words = number_words(numbered, execution);
  auto table = std::make_shared<const CountTable>(
      longest_phrase(options) > 1
          ? count_phrases(numbered, std::move(words), classes.size(), options, allowance, execution)
          : count_words(numbered, std::move(words), classes.size(), allowance, execution));
  return {std::move(classes), std::move(table)};
}

}  // namespace bayesift
