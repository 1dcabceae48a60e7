#include "io/bytes/stream.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/limits.hpp"

namespace bayesift::io {
namespace {

/// After so many milliseconds without a byte, the writer of a pipe is taken to await an answer.
constexpr int kPause = 10;

[[noreturn]] void refuse_long_record() {
  throw Unreadable(fmt::format(
      "a record is longer than the limit of {} MB. Look for a quote that is never closed.",
      kMaxRecordBytes / kMegabyte));
}

}  // namespace

std::size_t Stream::produce(std::span<char> out) {
  const std::size_t size = ended_ ? 0 : producer_->read(out);
  ended_ = size == 0;
  produced_ += size;
  return size;
}

void Stream::read_ahead(std::size_t size) {
  const std::size_t before = ahead_.size();
  ahead_.resize(before + size);
  ahead_.resize(before + produce({ahead_.data() + before, size}));
}

std::string_view Stream::peek(std::size_t size) {
  while (!ended_ && ahead().size() < size) {
    const bool has_line = ahead().find('\n') != std::string_view::npos;
    if (live_ && has_line && !producer_->ready(has_paused_ ? 0 : kPause)) {
      has_paused_ = true;
      break;
    }
    read_ahead(size - ahead().size());
  }
  return ahead().substr(0, size);
}

std::size_t Stream::read(std::span<char> out) {
  if (ahead().empty()) return produce(out);
  const std::size_t size = ahead().copy(out.data(), out.size());
  skip(size);
  return size;
}

bool Stream::ready(int milliseconds) {
  return ended_ || !ahead().empty() || producer_->ready(milliseconds);
}

std::size_t Stream::fill(std::span<char> out, int patience) {
  std::size_t size = 0;
  while (size < out.size() && !ends_within(0)) {
    if (live_ && size > 0 && !ready(patience)) break;
    size += read(out.subspan(size));
  }
  return size;
}

void Stream::unread(std::string_view bytes) {
  if (ahead().empty()) {
    ahead_.assign(bytes.begin(), bytes.end());
    ahead_begin_ = 0;
  } else {
    ahead_begin_ -= bytes.size();  // They came from here.
  }
}

std::size_t Stream::take_records(Buffer<char>& buffer, const Cut& cut) {
  constexpr std::size_t kMost = kMaxRecordBytes + 2;  // With CR and LF.
  std::size_t size = 0;
  while (true) {
    // Doubling keeps the work on a long record linear.
    const bool is_long = size >= kChunkBytes;
    const std::size_t goal = is_long ? std::min(2 * size, kMost) : kChunkBytes;
    size += fill({at_least(buffer, goal) + size, goal - size}, is_long ? kPause : 0);
    const std::string_view bytes(buffer.data(), size);
    const bool is_all = ends_within(0);
    std::size_t length = 0;
    if (is_long) length = cut(bytes, Extent::first_record);
    if (!is_long && !is_all) length = cut(bytes, Extent::complete_records);
    if (length == 0 && is_all) return cut(bytes, Extent::whole);
    if (length > 0) {
      unread(bytes.substr(length));
      return length;
    }
    if (size == kMost) refuse_long_record();
  }
}

std::string_view Stream::rest() {
  if (const auto all = producer_->all()) {
    return all->substr(std::min<std::size_t>(all->size(), produced_ - ahead().size()));
  }
  while (!ended_) {
    if (ahead().size() > kMaxHeldBytes) {
      throw Unreadable(fmt::format(
          "it would have to be held in memory, and is larger than the limit of {} MB for that. "
          "Unpack it into a file first.",
          kMaxHeldBytes / kMegabyte));
    }
    if (ahead_.size() > kMaxHeldBytes / 8) ahead_.reserve(kMaxHeldBytes + 4 * kChunkBytes);
    read_ahead(kChunkBytes);
  }
  return ahead();
}

}  // namespace bayesift::io
