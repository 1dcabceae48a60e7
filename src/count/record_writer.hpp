#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/spool.hpp"
#include "bayesift/class_count.hpp"
#include "count/cell_format.hpp"

namespace bayesift {

/// Writes runs of records to a spool. Each thread has one, on cache lines of its own.
class alignas(64) RecordWriter {
 public:
  RecordWriter(CellFormat format, Spool& spool)
      : format_(format), largest_inline_(format.escape - 1), spool_(spool) {}

  /// Starts a run. The size of each of its records will go to `sizes`.
  void start(std::size_t* sizes) {
    sizes_ = sizes;
    record_start_ = 0;
  }

  /// Starts a record. Counts are positive, and by ascending class.
  void word(std::span<const ClassCount> counts) { feature(0, counts); }

  /// Adds the phrase of `length` words that extends the latest feature of `length - 1` by `word`.
  void phrase(unsigned length, WordNumber word, std::span<const ClassCount> counts) {
    feature(CellFormat::tag_of(length, word), counts);
  }

  /// Adds one count of a feature. Without `is_kept` it does nothing, but takes no branch to decide.
  [[gnu::always_inline]] void cell(std::uint64_t tag, std::uint32_t class_index, double count,
                                   bool is_kept = true) {
    const auto whole = static_cast<std::int64_t>(std::min(count, largest_inline_));
    const std::uint64_t head = (tag << format_.class_bits | class_index) << format_.count_bits;
    features_ += static_cast<int>(is_kept) & static_cast<int>(tag != last_tag_);
    last_tag_ ^= (last_tag_ ^ tag) & -std::uint64_t{is_kept};
    if ((static_cast<int>(is_kept) & static_cast<int>(static_cast<double>(whole) < count)) != 0)
        [[unlikely]] {
      return escaped_cell(head, count);
    }
    bytes_.low_bytes(head | whole, format_.bytes & -unsigned{is_kept});
  }

  /// Includes so many phrases in `features` without writing them.
  void skip(unsigned phrases) { features_ += phrases; }

  void end_record() {
    const std::size_t end = passed_on_.size() + bytes_.size();
    *sizes_++ = end - std::exchange(record_start_, end);
    last_tag_ = kNoTag;
    make_room();
  }

  /// Call this now and then within a record that may not fit in memory.
  void make_room() {
    if (bytes_.size() >= kPieceBytes) pass_on();
  }

  /// The records since `start`.
  StoredBytes finish() {
    pass_on();
    return std::exchange(passed_on_, {});
  }

  std::uint64_t features() const { return features_; }

 private:
  static constexpr std::size_t kPieceBytes = 128 << 10;
  static constexpr std::uint64_t kNoTag = UINT64_MAX;

  /// A feature with no counts has a single cell, with a count of 0.
  void feature(std::uint64_t tag, std::span<const ClassCount> counts) {
    if (counts.empty()) cell(tag, 0, 0);
    for (const auto [class_index, count] : counts) cell(tag, class_index, count);
  }

  [[gnu::noinline]] void escaped_cell(std::uint64_t head, double count) {
    bytes_.low_bytes(head | format_.escape, format_.bytes);
    const auto whole = static_cast<std::int64_t>(std::min(count, 0x1p53));
    const bool is_whole = static_cast<double>(whole) == count;
    bytes_.integer(is_whole ? whole : 0);
    if (!is_whole) bytes_.real(count);
  }

  void pass_on() {
    passed_on_.append(spool_.keep(bytes_.view()));
    bytes_.clear();
  }

  const CellFormat format_;
  const double largest_inline_;
  ByteWriter bytes_;
  std::uint64_t last_tag_ = kNoTag;
  std::uint64_t features_ = 0;

  Spool& spool_;
  StoredBytes passed_on_;
  std::size_t* sizes_ = nullptr;
  std::size_t record_start_ = 0;
};

}  // namespace bayesift
