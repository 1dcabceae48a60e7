#include "count/intake.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "base/sort.hpp"
#include "count/class_sums.hpp"
#include "count/phrase_counter.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kPrefetchDistance = 16;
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

/// Lists the words of all intakes, and tells each intake its own number for each.
WordList number_words(std::span<NumberedIntake> intakes, const Execution& execution) {
  WordList words;
  for (const NumberedIntake& numbered : intakes) {
    const std::span<const Key> keys = numbered.intake->words.keys();
    words.keys.insert(words.keys.end(), keys.begin(), keys.end());
  }
  sort_integers(words.keys);
  words.keys.erase(std::unique(words.keys.begin(), words.keys.end()), words.keys.end());
  words.spellings.resize(words.size());
  for (NumberedIntake& numbered : intakes) numbered.own_number.resize(words.size());

  const std::vector<Shard> shards = cut_shards(words.size(), kWordsPerShard);
  parallel_for(execution, "counting", shards.size(), [&](std::size_t task, unsigned) {
    for (NumberedIntake& numbered : intakes) {
      const Intake& intake = *numbered.intake;
      for (std::size_t word = shards[task].begin; word < shards[task].end; ++word) {
        intake.words.prefetch(words.keys[std::min(word + kPrefetchDistance, words.size() - 1)]);
        const std::uint32_t own = numbered.own_number[word] = intake.words.find(words.keys[word]);
        if (own != KeyNumbers::kAbsent) words.spellings[word] = intake.spelling(own);
      }
    }
  });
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
        if (numbered.own_number[word] == KeyNumbers::kAbsent) continue;
        counts.for_each(numbered.own_number[word], [&](std::uint32_t tag, double count) {
          for (const std::uint32_t index : numbered.classes_of_tag[tag]) sums.add(index, count);
        });
      }
      writer.word(sums.take());
      end_record();
    }
  };
  return {classes, words, cut_shards(words.size(), kWordsPerShard), words.size() * 6, execution, write};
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
  const WordList words = number_words(numbered, execution);
  auto table = std::make_shared<const CountTable>(
      longest_phrase(options) > 1
          ? count_phrases(numbered, words, classes.size(), options, execution)
          : count_words(numbered, words, classes.size(), execution));
  return {std::move(classes), std::move(table)};
}

}  // namespace bayesift
