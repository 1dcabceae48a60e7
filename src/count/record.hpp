#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "bayesift/model.hpp"

// A record holds the counts of one word and then of each phrase that starts with it, in
// lexicographic order of word numbers, so that a phrase comes right after its prefix.

namespace bayesift {

inline constexpr unsigned kLongestPhrase = 5;

/// A word's place in its table, counted from 1. 0 stands for no word.
using WordNumber = std::uint32_t;

/// Most features occur once, in one class, and then take a single integer. Its low bits, this many,
/// hold that class plus 1, or 0 if a list of counts follows.
constexpr unsigned lone_class_bits(std::size_t classes) { return std::bit_width(classes); }

/// A phrase's first integer must stay below 2^56.
inline constexpr std::size_t kMostClasses = 4'000'000;

class RecordWriter {
 public:
  RecordWriter(std::size_t classes, std::size_t expected_bytes)
      : bytes_(expected_bytes), class_bits_(lone_class_bits(classes)) {}

  /// Starts a record. Counts are positive, and by ascending class.
  void word(std::span<const ClassCount> counts) {
    last_[1] = 0;
    write(0, counts);
  }

  /// Adds the phrase of `length` words that extends the latest feature of `length - 1` by `word`.
  [[gnu::always_inline]] void phrase(unsigned length, WordNumber word,
                                     std::span<const ClassCount> counts) {
    const std::uint64_t step = word - last_[length - 1];
    last_[length - 1] = word;
    last_[length] = 0;
    ++phrases_;
    write(step * 4 + (length - 2), counts);
  }

  const ByteWriter& bytes() const { return bytes_; }
  std::uint64_t phrases() const { return phrases_; }

 private:
  [[gnu::always_inline]] void write(std::uint64_t head, std::span<const ClassCount> counts) {
    const bool is_lone = counts.size() == 1 && counts[0].count == 1;
    bytes_.integer(head << class_bits_ | (is_lone ? counts[0].class_index + 1 : 0));
    if (!is_lone) write_list(counts);
  }

  void write_list(std::span<const ClassCount> counts) {
    bytes_.integer(counts.size());
    for (const auto [class_index, count] : counts) {
      const auto whole = static_cast<std::int64_t>(std::min(count, 0x1p33));
      const bool is_whole = static_cast<double>(whole) == count;
      bytes_.integer((is_whole ? whole : 0) << class_bits_ | class_index);
      if (!is_whole) bytes_.real(count);
    }
  }

  ByteWriter bytes_;
  unsigned class_bits_;
  std::array<WordNumber, kLongestPhrase + 1> last_{};
  std::uint64_t phrases_ = 0;
};

/// Steps through the features of a record. Throws ModelError if they are out of bounds or order.
class RecordReader {
 public:
  RecordReader(std::size_t words, std::size_t classes)
      : words_(words), class_bits_(lone_class_bits(classes)), counts_(classes) {}

  /// Goes to the first feature: the word itself.
  void open(std::string_view record, WordNumber word) {
    bytes_ = ByteReader(record);
    length_ = 1;
    path_[0] = word;
    path_[1] = 0;
    read_counts(bytes_.integer());
  }

  /// Goes to the next phrase, if there is one.
  [[gnu::always_inline]] bool next() {
    if (bytes_.left() == 0) return false;
    const std::uint64_t head = bytes_.integer();
    const unsigned length = (head >> class_bits_) % 4 + 2;
    const std::uint64_t step = (head >> class_bits_) / 4;
    const std::uint64_t word = path_[length - 1] + step;
    require_well_formed(length <= length_ + 1 && step != 0 && word <= words_);
    length_ = length;
    path_[length - 1] = word;
    path_[length] = 0;
    read_counts(head);
    return true;
  }

  unsigned length() const { return length_; }
  std::span<const WordNumber> words() const { return {path_.data(), length_}; }
  WordNumber last_word() const { return path_[length_ - 1]; }
  std::span<const ClassCount> counts() const { return {counts_.data(), size_}; }

 private:
  std::uint32_t low_bits(std::uint64_t code) const { return code & ((1U << class_bits_) - 1); }

  [[gnu::always_inline]] void read_counts(std::uint64_t head) {
    if (low_bits(head) == 0) return read_list();
    require_well_formed(low_bits(head) <= counts_.size());
    counts_[0] = {low_bits(head) - 1, 1};
    size_ = 1;
  }

  [[gnu::always_inline]] void read_list() {
    size_ = bytes_.integer();
    for (std::size_t i = 0, lowest = 0; i < size_; ++i) {
      const std::uint64_t code = bytes_.integer();
      const auto whole = static_cast<std::int64_t>(code >> class_bits_);
      const double count = whole != 0 ? static_cast<double>(whole) : bytes_.real();
      require_well_formed(low_bits(code) >= lowest && low_bits(code) < counts_.size() && count > 0);
      counts_[i] = {low_bits(code), count};
      lowest = low_bits(code) + 1;
    }
  }

  ByteReader bytes_;
  std::size_t words_;
  unsigned class_bits_;
  std::array<WordNumber, kLongestPhrase + 1> path_{};
  unsigned length_ = 0;
  std::vector<ClassCount> counts_;
  std::size_t size_ = 0;
};

}  // namespace bayesift
