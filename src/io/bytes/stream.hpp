#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/memory.hpp"
#include "bayesift/input.hpp"

namespace bayesift::io {

/// Makes bytes: a file, or a step such as decompressing that draws on another stream.
class Producer {
 public:
  virtual ~Producer() = default;

  /// Fills some of `out`, which is not empty, and returns how much. 0 is the end.
  virtual std::size_t read(std::span<char> out) = 0;
  /// Whether `read` would return at once, after waiting up to so long for that.
  virtual bool ready(int /*milliseconds*/) { return true; }
  /// How many bytes of the source, as it is stored, have been used.
  virtual std::uint64_t consumed() const = 0;
  /// Everything from the first byte on, if it can be had without a copy.
  virtual std::optional<std::string_view> all() { return std::nullopt; }
};

/// How much of some bytes a scan for records is to cover.
enum class Extent {
  first_record,      ///< More bytes follow, and one record is enough.
  complete_records,  ///< More bytes follow.
  whole,             ///< The bytes end where a record does.
};

/// The length of the records at the start of some bytes; 0 if the first is not complete.
using Cut = std::function<std::size_t(std::string_view, Extent)>;

/// A producer's bytes, with a look ahead.
class Stream {
 public:
  /// A `live` stream hands on what has arrived, and does not wait to fill a chunk.
  explicit Stream(std::unique_ptr<Producer> producer, bool live = false)
      : producer_(std::move(producer)), live_(live) {}

  /// The next `size` bytes, left unread. Fewer at the end, and fewer if a live stream pauses after
  /// a line. The view lasts until the next call.
  std::string_view peek(std::size_t size);
  /// Drops bytes that were peeked at.
  void skip(std::size_t size) { ahead_begin_ += size; }
  /// Fills some of `out`, and returns how much. 0 is the end.
  std::size_t read(std::span<char> out);
  /// Moves about a chunk of whole records into `buffer`. Returns their length, 0 at the end.
  /// Throws Unreadable for a record past the limit.
  std::size_t take_records(Buffer<char>& buffer, const Cut& cut);
  /// All that is left, valid while the stream lives. Throws Unreadable if it has to be held in
  /// memory and is past the limit.
  std::string_view rest();

  bool ready(int milliseconds);
  bool is_live() const { return live_; }
  /// Whether the end is known to come within `size` bytes.
  bool ends_within(std::size_t size) const { return ended_ && ahead().size() <= size; }
  std::uint64_t consumed() const { return producer_->consumed(); }

 private:
  std::string_view ahead() const {
    return {ahead_.data() + ahead_begin_, ahead_.size() - ahead_begin_};
  }
  std::size_t produce(std::span<char> out);
  void read_ahead(std::size_t size);
  std::size_t fill(std::span<char> out, int patience);
  void unread(std::string_view bytes);

  std::unique_ptr<Producer> producer_;
  bool live_;
  bool has_paused_ = false;
  bool ended_ = false;
  std::uint64_t produced_ = 0;
  Buffer<char> ahead_;
  std::size_t ahead_begin_ = 0;
};

/// The bytes of a source that is not a folder. A pipe or a terminal is live if it `may_be_live`.
Stream open_stream(const Source& source, bool may_be_live);

}  // namespace bayesift::io
