#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/shards.hpp"
#include "base/stored_bytes.hpp"
#include "bayesift/class_count.hpp"
#include "count/cell_format.hpp"

namespace bayesift {

/// The part of some records that is at hand for reading.
class RecordWindow {
 public:
  /// `records` must outlive the window.
  explicit RecordWindow(const StoredBytes& records) : records_(records) {}

  /// The bytes of `place`, or enough from its start for two cells. Valid until the next call.
  std::string_view view(Shard place) {
    const std::size_t least = std::min(place.size(), 2 * CellFormat::kLongestCell);
    if (place.begin < start_ || place.begin + least > start_ + stretch_.size()) [[unlikely]] {
      stretch_ = records_.read(place.begin, least, copy_);
      start_ = place.begin;
    }
    const std::size_t skipped = place.begin - start_;
    return {stretch_.data() + skipped, std::min(place.size(), stretch_.size() - skipped)};
  }

 private:
  const StoredBytes& records_;
  Buffer<char> copy_;
  std::string_view stretch_;
  std::size_t start_ = 0;
};

/// Steps through the cells of a record. It is plain data, so that a loop can keep a copy in
/// registers. Throws ModelError if the cells are out of bounds.
class RecordReader {
 public:
  RecordReader(RecordWindow& window, std::size_t words, std::size_t classes)
      : window_(&window), format_(words, classes), words_(words), classes_(classes) {}

  /// Goes to the first cell, which is of the word itself.
  [[gnu::always_inline]] void open(Shard record) {
    look_at(record);
    require_well_formed(has_cell() && tag() == 0);
  }

  /// Whether there is a cell to take. The calls below are about that cell.
  [[gnu::always_inline]] bool has_cell() {
    if (next_ >= safe_end_) [[unlikely]] {
      require_well_formed(next_ <= end_);
      if (unseen_.size() == 0) return false;
      look_at({unseen_.begin - (end_ - next_), unseen_.end});
    }
    std::memcpy(&cell_, next_, sizeof cell_);
    cell_ &= UINT64_MAX >> (64 - 8 * format_.bytes);
    return true;
  }

  std::uint64_t tag() const { return cell_ >> format_.count_bits >> format_.class_bits; }

  /// The cell must belong to a phrase.
  WordNumber last_word() const {
    const std::uint64_t word = CellFormat::last_word_of(tag());
    require_well_formed(word - 1 < words_);
    return word;
  }

  [[gnu::always_inline]] ClassCount take() {
    const std::uint32_t count = cell_ & format_.escape;
    const std::uint32_t class_index =
        cell_ >> format_.count_bits & ((1U << format_.class_bits) - 1);
    require_well_formed(class_index < classes_);
    next_ += format_.bytes;
    if (count != format_.escape) [[likely]] {
      return {class_index, static_cast<double>(count)};
    }
    require_well_formed(next_ <= end_);
    ByteReader rest({next_, end_});
    const auto whole = static_cast<std::int64_t>(rest.integer());
    const double large = whole != 0 ? static_cast<double>(whole) : rest.real();
    require_well_formed(large > 0);
    next_ = end_ - rest.left();
    return {class_index, large};
  }

 private:
  [[gnu::always_inline]] void look_at(Shard rest) {
    const std::string_view bytes = window_->view(rest);
    next_ = bytes.data();
    end_ = next_ + bytes.size();
    unseen_ = {rest.begin + bytes.size(), rest.end};
    safe_end_ = unseen_.size() == 0 ? end_ : end_ - CellFormat::kLongestCell;
  }

  RecordWindow* window_;
  CellFormat format_;
  std::size_t words_;
  std::size_t classes_;

  std::uint64_t cell_ = 0;
  const char* next_ = nullptr;
  /// A cell that starts before here is whole.
  const char* safe_end_ = nullptr;
  const char* end_ = nullptr;
  /// The rest of the record, after `end_`.
  Shard unseen_{};
};

}  // namespace bayesift
