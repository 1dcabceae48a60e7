#include "count/intake.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "base/radix_sort.hpp"
#include "count/class_sums.hpp"
#include "count/phrase_counter.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kPrefetchDistance = 32;
constexpr std::size_t kWordsPerShard = 4096;
/// Enough for a typical intake not to be copied as it grows; untouched memory costs nothing.
constexpr std::size_t kTokensReserved = 1 << 23;
constexpr std::size_t kTokensOfSmallIntake = 1 << 16;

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

/// An intake's words by ascending key. Their spellings are copied in that order, as every later
/// pass goes through them in it.
struct SortedWords {
  struct Word {
    Key key;
    std::uint32_t own_number;
    std::string_view spelling;
  };
  /// Ends with a mark that is no word.
  Buffer<Word> words;
  Buffer<char> spellings;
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

  SortedWords sorted{Buffer<SortedWords::Word>(keys.size() + 1),
                     Buffer<char>(intake.spellings.size())};
  for (std::size_t i = 0; i < order.size(); ++i) {
    const auto own = static_cast<std::uint32_t>(order[i]);
    std::size_t place = i;
    for (; place > 0 && sorted.words[place - 1].key > keys[own]; --place)
      sorted.words[place] = sorted.words[place - 1];
    sorted.words[place] = {keys[own], own, intake.spelling(own)};
  }
  sorted.words.back() = {UINT64_MAX, KeyNumbers::kAbsent, {}};
  char* next = sorted.spellings.data();
  for (std::size_t i = 0; i < keys.size(); ++i) {
    __builtin_prefetch(sorted.words[std::min(i + kPrefetchDistance, keys.size())].spelling.data());
    std::string_view& spelling = sorted.words[i].spelling;
    std::ranges::copy(spelling, next);
    spelling = {next, spelling.size()};
    next += spelling.size();
  }
  return sorted;
}

/// Lists the words of all intakes, as views into `sorted`, and tells each intake its own number for
/// each.
WordList number_words(std::span<NumberedIntake> intakes, std::span<const SortedWords> sorted) {
  std::vector<const SortedWords::Word*> heads;
  std::size_t left = 0;
  for (const SortedWords& own : sorted) {
    heads.push_back(own.words.data());
    left += own.words.size() - 1;
  }
  WordList words;
  words.keys.reserve(left);
  words.spellings.reserve(left);
  for (NumberedIntake& numbered : intakes) numbered.own_number.reserve(left);
  while (left > 0) {
    const SortedWords::Word* first = heads[0];
    for (const SortedWords::Word* head : heads) {
      first = std::pair(head->key, head->own_number) < std::pair(first->key, first->own_number)
                  ? head
                  : first;
    }
    words.keys.push_back(first->key);
    words.spellings.push_back(first->spelling);
    for (std::size_t i = 0; i < heads.size(); ++i) {
      const std::uint32_t own = heads[i]->own_number | -std::uint32_t{heads[i]->key != first->key};
      intakes[i].own_number.push_back(own);
      heads[i] += own != KeyNumbers::kAbsent;
      left -= own != KeyNumbers::kAbsent;
    }
  }
  return words;
}

CountTable count_words(std::span<const NumberedIntake> intakes, const WordList& words,
                       std::size_t classes, const Execution& execution) {
  for (const NumberedIntake& numbered : intakes) numbered.intake->word_counts.freeze();
  const auto write = [&](Shard shard, unsigned, RecordWriter& writer, const auto& end_record) {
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
      end_record();
    }
  };
  return {classes,          words,     cut_shards(words.size(), kWordsPerShard),
          words.size() * 6, execution, write};
}

}  // namespace

void Intake::add(const Rows& from, std::size_t row, std::span<const Key> keys,
                 const Tokenizer& tokenizer, const Options& options) {
  const std::uint32_t tag = tag_of(from.labels[row]);
  const double weight = from.weight(row);
  tags[tag].tally.add_row(from, row);
  if (weight == 0 || keys.empty()) return;

  const auto keep_spelling = [&](std::size_t token) {
    spellings += tokenizer.word(token);
    spelling_starts.push_back(spellings.size());
  };
  if (longest_phrase(options) > 1) {
    const std::size_t begin = tokens.size();
    if (begin + keys.size() > kTokensOfSmallIntake) tokens.reserve(kTokensReserved);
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
                     const Execution& execution) {
  std::vector<NumberedIntake> numbered;
  for (Intake* intake : intakes) numbered.push_back({intake});
  ClassTallies classes = number_classes(numbered, options);
  std::vector<SortedWords> sorted(intakes.size());
  parallel_for(execution, "counting", intakes.size(),
               [&](std::size_t task, unsigned) { sorted[task] = sort_words(*intakes[task]); });
  const WordList words = number_words(numbered, sorted);
  auto table = std::make_shared<const CountTable>(
      longest_phrase(options) > 1
          ? count_phrases(numbered, words, classes.size(), options, execution)
          : count_words(numbered, words, classes.size(), execution));
  return {std::move(classes), std::move(table)};
}

}  // namespace bayesift
