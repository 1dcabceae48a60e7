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

class RecordWriter {
 public:
  explicit RecordWriter(std::size_t expected_bytes) : bytes_(expected_bytes) {}

  /// Starts a record. Counts are positive, and by ascending class.
  void word(std::span<const ClassCount> counts) {
    last_[1] = 0;
    write(counts);
  }

  /// Adds the phrase of `length` words that extends the latest feature of `length - 1` by `word`.
  void phrase(unsigned length, WordNumber word, std::span<const ClassCount> counts) {
    bytes_.integer(std::uint64_t{word - last_[length - 1]} * 4 + (length - 2));
    last_[length - 1] = word;
    last_[length] = 0;
    write(counts);
    ++phrases_;
  }

  const ByteWriter& bytes() const { return bytes_; }
  std::uint64_t phrases() const { return phrases_; }

 private:
  void write(std::span<const ClassCount> counts) {
    if (counts.empty()) write({0, 0}, false);
    for (std::size_t i = 0; i < counts.size(); ++i) write(counts[i], i + 1 < counts.size());
  }

  void write(ClassCount entry, bool more) {
    const bool has_count = entry.count != 1;
    bytes_.integer(std::uint64_t{entry.class_index} * 4 + has_count * 2 + more);
    if (!has_count) return;
    const auto whole = static_cast<std::int64_t>(std::min(entry.count, 0x1p53));
    if (static_cast<double>(whole) == entry.count) return bytes_.integer(whole * 2);
    bytes_.integer(1);
    bytes_.real(entry.count);
  }

  ByteWriter bytes_;
  std::array<WordNumber, kLongestPhrase + 1> last_{};
  std::uint64_t phrases_ = 0;
};

/// Steps through the features of a record. Throws ModelError if they are out of bounds or order.
class RecordReader {
 public:
  RecordReader(std::size_t words, std::size_t classes) : words_(words), counts_(classes) {}

  /// Goes to the first feature: the word itself.
  void open(std::string_view record, WordNumber word) {
    bytes_ = ByteReader(record);
    length_ = 1;
    path_[0] = word;
    path_[1] = 0;
    read_counts();
  }

  /// Goes to the next phrase, if there is one.
  bool next() {
    if (bytes_.left() == 0) return false;
    const std::uint64_t head = bytes_.integer();
    const unsigned length = head % 4 + 2;
    const std::uint64_t word = path_[length - 1] + head / 4;
    require_well_formed(length <= length_ + 1 && head >= 4 && word <= words_);
    length_ = length;
    path_[length - 1] = word;
    path_[length] = 0;
    read_counts();
    return true;
  }

  unsigned length() const { return length_; }
  std::span<const WordNumber> words() const { return {path_.data(), length_}; }
  WordNumber last_word() const { return path_[length_ - 1]; }
  std::span<const ClassCount> counts() const { return {counts_.data(), size_}; }

 private:
  void read_counts() {
    std::size_t size = 0;
    for (std::uint64_t head = 1, lowest = 0; head % 2 != 0; lowest = head / 4 + 1) {
      head = bytes_.integer();
      require_well_formed(head / 4 >= lowest && head / 4 < counts_.size());
      const double count = (head & 2) != 0 ? read_count() : 1;
      counts_[size] = {static_cast<std::uint32_t>(head / 4), count};
      size += count > 0;
    }
    size_ = size;
  }

  double read_count() {
    const auto code = static_cast<std::int64_t>(bytes_.integer());
    return code % 2 == 0 ? static_cast<double>(code >> 1) : bytes_.real();
  }

  ByteReader bytes_;
  std::size_t words_;
  std::array<WordNumber, kLongestPhrase + 1> path_{};
  unsigned length_ = 0;
  std::vector<ClassCount> counts_;
  std::size_t size_ = 0;
};

}  // namespace bayesift
