#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/shards.hpp"
#include "base/spool.hpp"
#include "bayesift/model.hpp"
#include "count/word_list.hpp"

// A record holds the counts of one word and then of each phrase that starts with it, in
// lexicographic order of word numbers, so that a phrase comes right after its prefix.

namespace bayesift {

inline constexpr unsigned kLongestPhrase = 5;

/// Most features occur once, in one class, and then take a single integer. Its low bits, this many,
/// hold that class plus 1, or 0 if a list of counts follows.
constexpr unsigned lone_class_bits(std::size_t classes) { return std::bit_width(classes); }

/// A phrase's first integer must stay below 2^56.
inline constexpr std::size_t kMostClasses = 4'000'000;

/// Writes runs of records to a spool. On cache lines of its own, as each thread has one.
class alignas(64) RecordWriter {
 public:
  RecordWriter(std::size_t classes, Spool& spool)
      : spool_(spool), class_bits_(lone_class_bits(classes)) {}

  /// Starts a run. The size of each of its records will go to `sizes`.
  void start(std::size_t* sizes) {
    sizes_ = sizes;
    record_start_ = 0;
  }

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

  void end_record() {
    const std::size_t end = passed_on_.size() + bytes_.size();
    *sizes_++ = end - std::exchange(record_start_, end);
    make_room();
  }

  /// To call now and then within a record that may not fit in memory.
  void make_room() {
    if (bytes_.size() >= kPieceBytes) pass_on();
  }

  /// The records since `start`.
  StoredBytes finish() {
    pass_on();
    return std::exchange(passed_on_, {});
  }

  std::uint64_t phrases() const { return phrases_; }

 private:
  static constexpr std::size_t kPieceBytes = 128 << 10;

  void pass_on() {
    passed_on_.append(spool_.keep(bytes_.view()));
    bytes_.clear();
  }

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

  Spool& spool_;
  StoredBytes passed_on_;
  ByteWriter bytes_;
  std::size_t* sizes_ = nullptr;
  std::size_t record_start_ = 0;
  unsigned class_bits_;
  std::array<WordNumber, kLongestPhrase + 1> last_{};
  std::uint64_t phrases_ = 0;
};

/// The part of some records that is at hand for reading.
class RecordWindow {
 public:
  /// `records` must outlive the window.
  RecordWindow(const StoredBytes& records, std::size_t classes)
      : records_(records), longest_feature_(16 + 16 * classes) {}

  std::size_t longest_feature() const { return longest_feature_; }

  /// The bytes of `place`, or enough from its start for two features. Valid until the next call.
  std::string_view view(Shard place) {
    const std::size_t least = std::min(place.size(), 2 * longest_feature_);
    if (place.begin < start_ || place.begin + least > start_ + stretch_.size()) [[unlikely]] {
      stretch_ = records_.read(place.begin, least, copy_);
      start_ = place.begin;
    }
    return stretch_.substr(place.begin - start_, place.size());
  }

 private:
  const StoredBytes& records_;
  std::size_t longest_feature_;
  Buffer<char> copy_;
  std::string_view stretch_;
  std::size_t start_ = 0;
};

/// Steps through the features of a record. Throws ModelError if they are out of bounds or order.
class RecordReader {
 public:
  RecordReader(RecordWindow& window, std::size_t words, std::size_t classes)
      : window_(window), words_(words), class_bits_(lone_class_bits(classes)), counts_(classes) {}

  /// Goes to the first feature: the word itself.
  void open(Shard record, WordNumber word) {
    require_well_formed(record.size() != 0);
    look_at(record);
    length_ = 1;
    path_[0] = word;
    path_[1] = 0;
    read_counts(bytes_.integer());
  }

  /// Goes to the next phrase, if there is one.
  [[gnu::always_inline]] bool next() {
    if (bytes_.left() <= margin_) [[unlikely]] {
      if (margin_ == 0) return false;
      look_at({unseen_.begin - bytes_.left(), unseen_.end});
    }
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
  void look_at(Shard rest) {
    bytes_ = ByteReader(window_.view(rest));
    unseen_ = {rest.begin + bytes_.left(), rest.end};
    margin_ = unseen_.size() == 0 ? 0 : window_.longest_feature();
  }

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

  RecordWindow& window_;
  ByteReader bytes_;
  /// The rest of the record, after `bytes_`.
  Shard unseen_{};
  /// With this few bytes left, the next feature may not be whole.
  std::size_t margin_ = 0;
  std::size_t words_;
  unsigned class_bits_;
  std::array<WordNumber, kLongestPhrase + 1> path_{};
  unsigned length_ = 0;
  std::vector<ClassCount> counts_;
  std::size_t size_ = 0;
};

}  // namespace bayesift
