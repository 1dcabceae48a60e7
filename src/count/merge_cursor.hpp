#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "count/phrase_layout.hpp"
#include "count/record_merger.hpp"

namespace bayesift {

/// One count of a phrase in one source, with its sign.
struct MergeTerm {
  static constexpr unsigned kLengths = 8;

  std::uint32_t class_index() const { return class_and_length / kLengths; }
  unsigned length() const { return class_and_length % kLengths; }

  double count;
  /// The last word's place in the plan, plus 1.
  std::uint32_t word;
  std::uint32_t class_and_length;
};

/// A term's key is its phrase, then its class, then its place in its batch.
template <class Packed>
struct MergeKeys {
  MergeKeys(PhraseLayout phrase, unsigned bits_of_place)
      : longest(phrase.longest), place_bits(bits_of_place) {
    for (unsigned length = 2; length <= longest; ++length) {
      shifts[length] = phrase.shift(length);
      prefix_mask[length] = ~Packed{0} << shifts[length] << phrase.word_bits;
    }
  }

  unsigned longest;
  unsigned place_bits;
  /// By the length of a phrase: where its last word starts, and the bits of the words before.
  std::array<unsigned, kLongestPhrase + 1> shifts{};
  std::array<Packed, kLongestPhrase + 1> prefix_mask{};
};

/// Reads one source's records in the numbering of the plan.
template <class Packed>
class MergeCursor {
 public:
  MergeCursor(const MergePlan::Source& source, const MergeKeys<Packed>& layout, std::size_t quota)
      : source_(source),
        layout_(layout),
        quota_(quota),
        window_(source.table->records()),
        reader_(window_, source.places.size(), source.class_index.size()) {}

  /// Opens the record of the word at `place`, if the source has it, and visits the word's counts.
  /// Returns whether phrases follow.
  template <class Visit>
  bool open(std::size_t place, Visit visit) {
    const std::span<const std::uint32_t> places = source_.places;
    if (place != next_place_) word_ = std::ranges::lower_bound(places, place) - places.begin();
    next_place_ = place + 1;
    if (word_ == places.size() || places[word_] != place) return false;
    for (reader_.open(source_.table->record(word_++)); reader_.has_cell() && reader_.tag() == 0;) {
      const auto [index, count] = reader_.take();
      visit(source_.class_index[index], source_.sign * count);
    }
    last_ = 0;
    size_ = 0;
    return has_more_ = reader_.has_cell();
  }

  /// Decodes up to the quota, and returns a key that every later term is above.
  Packed fill() {
    if (has_more_ && size_ < quota_ / 2) decode();
    return has_more_ ? last_ : ~Packed{0};
  }

  /// Moves the terms with keys up to `bound` to the end of a batch, whose size it returns.
  std::size_t take(Packed bound, Packed* keys, MergeTerm* terms, std::size_t size) {
    const Packed* const own = keys_.data();
    const std::size_t taken = std::upper_bound(own, own + size_, bound) - own;
    for (std::size_t i = 0; i < taken; ++i) keys[size + i] = own[i] | (size + i);
    std::copy_n(terms_.data(), taken, terms + size);
    std::copy(own + taken, own + size_, keys_.data());
    std::copy(terms_.data() + taken, terms_.data() + size_, terms_.data());
    size_ -= taken;
    return size + taken;
  }

  std::size_t size() const { return size_; }
  bool is_done() const { return size_ == 0 && !has_more_; }

 private:
  void decode() {
    const std::uint32_t* const places = source_.places.data();
    const std::uint32_t* const class_index = source_.class_index.data();
    const double sign = source_.sign;
    const MergeKeys<Packed> layout = layout_;
    Packed* const keys = at_least(keys_, quota_);
    MergeTerm* const terms = at_least(terms_, quota_);
    RecordReader reader = reader_;
    std::size_t size = size_;
    // Renumbering misses the cache, so it has a loop of its own, after the prefetches.
    for (; size < quota_ && reader.has_cell(); ++size) {
      const unsigned length = CellFormat::length_of(reader.tag());
      const WordNumber word = reader.last_word();
      __builtin_prefetch(&places[word - 1]);
      const auto [index, count] = reader.take();
      terms[size] = {sign * count, word, index * MergeTerm::kLengths + length};
    }
    has_more_ = size == quota_;
    reader_ = reader;
    Packed key = last_;
    for (std::size_t i = size_; i < size; ++i) {
      MergeTerm& term = terms[i];
      const unsigned length = term.length();
      require_well_formed(length <= layout.longest);
      term.word = places[term.word - 1] + 1;
      term.class_and_length = class_index[term.class_index()] * MergeTerm::kLengths + length;
      const Packed next = (key & layout.prefix_mask[length]) |
                          Packed{term.word} << layout.shifts[length] |
                          Packed{term.class_index()} << layout.place_bits;
      require_well_formed(next > key);
      keys[i] = key = next;
    }
    last_ = key;
    size_ = size;
  }

  const MergePlan::Source& source_;
  const MergeKeys<Packed> layout_;
  const std::size_t quota_;
  RecordWindow window_;
  RecordReader reader_;
  /// The first word of the source that is not before `next_place_`.
  std::size_t word_ = 0;
  std::size_t next_place_ = 0;

  Buffer<Packed> keys_;
  Buffer<MergeTerm> terms_;
  std::size_t size_ = 0;
  Packed last_ = 0;
  bool has_more_ = false;
};

}  // namespace bayesift
