#include "count/counts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/sort.hpp"
#include "count/class_sums.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kShardBytes = 256 << 10;
constexpr std::uint32_t kGone = UINT32_MAX;

/// Where a word stands, counted from 1.
struct WordPlace {
  /// Among the words of all sources. Phrases are ordered by it, as they may end in a word that
  /// goes.
  WordNumber among_all;
  /// kGone for a word that is gone.
  WordNumber in_result;
};

/// One of the tables being merged, and where its classes and words stand in the result.
struct Source {
  const CountTable* table;
  double sign;
  /// Classes that are gone come after the others.
  std::vector<std::uint32_t> class_index = {};
  /// By the source's word number.
  std::vector<WordPlace> word_places = {};
};

/// The words after the first of a phrase, packed so that integer order is record order.
using PhraseOrder = __uint128_t;
constexpr PhraseOrder kAfterAll = ~PhraseOrder{0};

/// Reads one source's record in the numbering of the result.
class Cursor {
 public:
  explicit Cursor(const Source& from)
      : source(&from), reader(from.table->words().size(), from.class_index.size()) {}

  /// Opens the record of the word with `key`, if the source has it. Keys must come in order.
  bool open(Key key) {
    const std::span<const Key> keys = source->table->words().keys;
    while (word_ < keys.size() && keys[word_] < key) ++word_;
    if (word_ == keys.size() || keys[word_] != key) return false;
    reader.open(source->table->record(word_), word_ + 1);
    order = 0;
    return true;
  }

  void seek(Key key) {
    const std::span<const Key> keys = source->table->words().keys;
    word_ = std::ranges::lower_bound(keys, key) - keys.begin();
  }

  void advance() {
    if (!reader.next()) {
      order = kAfterAll;
      return;
    }
    const WordPlace place = source->word_places[reader.last_word()];
    last_word = place.in_result;
    const unsigned shift = 32 * (kLongestPhrase - reader.length());
    order = ((order >> shift >> 32 << 32) | place.among_all) << shift;
  }

  const Source* source;
  RecordReader reader;
  PhraseOrder order = 0;
  WordNumber last_word = 0;

 private:
  std::size_t word_ = 0;
};

/// Merges records, word by word.
class RecordMerger {
 public:
  RecordMerger(std::span<const Source> sources, std::size_t kept_classes, std::size_t all_classes)
      : cursors_(sources.begin(), sources.end()),
        kept_classes_(kept_classes),
        sums_(all_classes),
        renumbered_(all_classes) {}

  void seek(Key key) {
    for (Cursor& cursor : cursors_) cursor.seek(key);
  }

  /// Opens the records of a word, and returns the counts of the word itself.
  std::span<const ClassCount> open(Key key) {
    open_.clear();
    for (Cursor& cursor : cursors_) {
      if (cursor.open(key)) open_.push_back(&cursor);
    }
    return sum(open_);
  }

  std::string_view spelling() const {
    return open_[0]->source->table->words().spellings[open_[0]->reader.last_word() - 1];
  }

  /// Merges the phrases of the open records. Without a writer, none may be left.
  void merge_phrases(RecordWriter* writer) {
    for (Cursor* cursor : open_) cursor->advance();
    unsigned longest_allowed = 2;
    for (auto first = at_first_phrase(); !first.empty(); first = at_first_phrase()) {
      const Cursor& lead = *first[0];
      const unsigned length = lead.reader.length();
      const std::span<const ClassCount> counts = sum(first);
      if (counts.empty()) {
        longest_allowed = std::min(longest_allowed, length);
      } else {
        // A phrase cannot outlive its prefix or its last word.
        if (writer == nullptr || length > longest_allowed || lead.last_word == kGone) refuse(lead);
        writer->phrase(length, lead.last_word, counts);
        longest_allowed = length + 1;
      }
      for (Cursor* cursor : first) cursor->advance();
    }
  }

 private:
  [[noreturn]] static void refuse(const Cursor& at) {
    throw_not_counted(fmt::format("'{}'", at.source->table->spell(at.reader.words())));
  }

  /// The open cursors that stand at the lowest phrase.
  std::span<Cursor* const> at_first_phrase() {
    std::size_t size = 1;
    for (std::size_t i = 1; i < open_.size(); ++i) {
      if (open_[i]->order > open_[0]->order) continue;
      if (open_[i]->order < open_[0]->order) size = 0;
      std::swap(open_[size++], open_[i]);
    }
    return {open_.data(), open_[0]->order == kAfterAll ? 0 : size};
  }

  std::span<const ClassCount> sum(std::span<Cursor* const> cursors) {
    const std::span<const ClassCount> counts =
        cursors.size() == 1 && cursors[0]->source->sign > 0 ? renumber(*cursors[0]) : add(cursors);
    for (const auto [class_index, count] : counts) {
      if (count < 0 || class_index >= kept_classes_) refuse(*cursors[0]);
    }
    return counts;
  }

  std::span<const ClassCount> renumber(const Cursor& cursor) {
    std::size_t size = 0;
    for (const auto [class_index, count] : cursor.reader.counts()) {
      renumbered_[size++] = {cursor.source->class_index[class_index], count};
    }
    return {renumbered_.data(), size};
  }

  std::span<const ClassCount> add(std::span<Cursor* const> cursors) {
    double rounding = 0;
    for (const Cursor* cursor : cursors) {
      const Source& source = *cursor->source;
      for (const auto [class_index, count] : cursor->reader.counts()) {
        sums_.add(source.class_index[class_index], source.sign * count);
        if (source.sign < 0) rounding += count * kRoundingShare;
      }
    }
    const std::span<ClassCount> counts = sums_.take();
    if (rounding == 0) return counts;
    const auto is_rounding = [&](ClassCount entry) { return std::abs(entry.count) <= rounding; };
    return {counts.begin(), std::remove_if(counts.begin(), counts.end(), is_rounding)};
  }

  std::vector<Cursor> cursors_;
  std::vector<Cursor*> open_;
  std::size_t kept_classes_;
  ClassSums sums_;
  std::vector<ClassCount> renumbered_;
};

/// Numbers the classes of `all` that still have rows from 0, and the others after them.
std::map<std::string_view, std::uint32_t> number_classes(const ClassTallies& all) {
  std::map<std::string_view, std::uint32_t> indices;
  for (const bool kept : {true, false}) {
    for (const auto& [key, tally] : all) {
      if ((tally.rows != 0) == kept) indices.emplace(key, indices.size());
    }
  }
  return indices;
}

std::vector<Key> all_keys(std::span<const Source> sources) {
  std::vector<Key> keys;
  for (const Source& source : sources) {
    keys.insert(keys.end(), source.table->words().keys.begin(), source.table->words().keys.end());
  }
  sort_integers(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

/// Fills in `source.word_places`, and adds the size of its records to `bytes`, by word.
void place_words(Source& source, std::span<const Key> all, const WordList& words,
                 std::span<std::size_t> bytes) {
  const std::span<const Key> keys = source.table->words().keys;
  source.word_places.resize(keys.size() + 1);
  WordNumber among_all = 0;
  for (WordNumber own = 0, word = 0; own < keys.size(); ++own) {
    while (all[among_all] < keys[own]) ++among_all;
    while (word < words.size() && words.keys[word] < keys[own]) ++word;
    const bool stays = word < words.size() && words.keys[word] == keys[own];
    source.word_places[own + 1] = {among_all + 1, stays ? word + 1 : kGone};
    if (stays) bytes[word] += source.table->record(own).size();
  }
}

CountTable merge_tables(std::span<Source> sources, std::size_t kept_classes,
                        std::size_t all_classes, const Execution& execution) {
  WordList words;
  std::vector<Key> gone;
  RecordMerger scout(sources, kept_classes, all_classes);
  const std::vector<Key> keys = all_keys(sources);
  for (const Key key : keys) {
    if (scout.open(key).empty()) {
      gone.push_back(key);
    } else {
      words.keys.push_back(key);
      words.spellings.push_back(scout.spelling());
    }
  }
  std::vector<std::size_t> bytes(words.size());
  std::size_t all_bytes = 0;
  for (Source& source : sources) {
    place_words(source, keys, words, bytes);
    all_bytes += source.table->records().size();
  }
  scout.seek(0);
  for (const Key key : gone) {
    scout.open(key);
    scout.merge_phrases(nullptr);
  }

  const auto shards = cut_shards(words.size(), kShardBytes, [&](auto word) { return bytes[word]; });
  const auto write = [&](Shard shard, unsigned, RecordWriter& writer, const auto& end_record) {
    RecordMerger merger(sources, kept_classes, all_classes);
    merger.seek(words.keys[shard.begin]);
    for (std::size_t word = shard.begin; word < shard.end; ++word) {
      writer.word(merger.open(words.keys[word]));
      merger.merge_phrases(&writer);
      end_record();
    }
  };
  return {kept_classes, words, shards, 2 * all_bytes, execution, write};
}

}  // namespace

Counts merge_counts(std::span<const Counts> added, std::span<const Counts> removed,
                    const Execution& execution) {
  if (added.size() == 1 && removed.empty()) return added[0];
  const std::pair<std::span<const Counts>, double> groups[] = {{added, 1}, {removed, -1}};
  Counts result;
  for (const auto& [parts, sign] : groups) {
    for (const Counts& part : parts) {
      for (const auto& [key, tally] : part.classes) result.classes[key].add(tally, sign);
    }
  }
  const auto indices = number_classes(result.classes);
  std::vector<Source> sources;
  for (const auto& [parts, sign] : groups) {
    for (const Counts& part : parts) {
      Source& source = sources.emplace_back(Source{part.table.get(), sign});
      for (const auto& entry : part.classes) source.class_index.push_back(indices.at(entry.first));
    }
  }
  const std::size_t all_classes = result.classes.size();
  std::erase_if(result.classes, [](const auto& entry) { return entry.second.rows == 0; });
  result.table = std::make_shared<const CountTable>(
      merge_tables(sources, result.classes.size(), all_classes, execution));
  return result;
}

}  // namespace bayesift
