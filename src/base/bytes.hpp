#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/memory.hpp"
#include "bayesift/errors.hpp"

namespace bayesift {

static_assert(std::endian::native == std::endian::little, "Model files are little-endian.");

/// Integers are read and written as whole words, so this many bytes must follow any coded data.
inline constexpr std::size_t kSlackBytes = 8;

/// For data that passed its checksum and still makes no sense.
[[noreturn]] inline void throw_malformed() {
  throw ModelError("the model is damaged: its parts do not fit together. Train it again.");
}

inline void require_well_formed(bool condition) {
  if (!condition) [[unlikely]] {
    throw_malformed();
  }
}

/// Bytes in memory, with whatever keeps them alive.
struct SharedBytes {
  std::string_view view;
  std::shared_ptr<const void> owner;

  template <class T>
  static SharedBytes of(Buffer<T> items) {
    const auto owned = std::make_shared<const Buffer<T>>(std::move(items));
    return {{reinterpret_cast<const char*>(owned->data()), owned->size() * sizeof(T)}, owned};
  }

  std::size_t size() const { return view.size(); }

  template <class T>
  std::span<const T> as() const {
    return {reinterpret_cast<const T*>(view.data()), view.size() / sizeof(T)};
  }
};

/// Writes the integers, reals and strings of docs/model-format.md.
class ByteWriter {
 public:
  /// Untouched memory costs nothing, so `expected` may be generous.
  explicit ByteWriter(std::size_t expected = 0) : buffer_(expected + kSlackBytes) {}

  /// `value` must be below 2^56.
  [[gnu::always_inline]] void integer(std::uint64_t value) {
    const unsigned size = (std::bit_width(value | 1) + 6) * 37 / 256;  // A quick "/ 7".
    low_bytes((value * 2 + 1) << (size - 1), size);
  }
  [[gnu::always_inline]] void low_bytes(std::uint64_t word, unsigned size) {
    char* place = room(sizeof word);
    size_ += size;
    std::memcpy(place, &word, sizeof word);
  }
  void bits(std::uint64_t value) { low_bytes(value, sizeof value); }
  void real(double value) { raw({reinterpret_cast<const char*>(&value), sizeof value}); }
  void reals(std::span<const double> values) {
    integer(values.size());
    for (const double value : values) real(value);
  }
  void string(std::string_view value) {
    integer(value.size());
    raw(value);
  }
  void strings(std::span<const std::string> values) {
    integer(values.size());
    for (const std::string& value : values) string(value);
  }
  void raw(std::string_view bytes) {
    std::ranges::copy(bytes, room(bytes.size()));
    size_ += bytes.size();
  }
  /// The same, for bytes that kSlackBytes follow. A word then takes no branch on its length.
  [[gnu::always_inline]] void raw_with_slack(std::string_view bytes) {
    if (bytes.size() > 2 * kSlackBytes) return raw(bytes);
    const std::size_t second = std::min(bytes.size(), kSlackBytes);
    char* const place = room(bytes.size());
    std::memcpy(place, bytes.data(), kSlackBytes);
    std::memcpy(place + second, bytes.data() + second, kSlackBytes);
    size_ += bytes.size();
  }

  void clear() { size_ = 0; }

  std::size_t size() const { return size_; }
  std::string_view view() const { return {buffer_.data(), size_}; }
  SharedBytes share() && {
    SharedBytes bytes = SharedBytes::of(std::move(buffer_));
    bytes.view = bytes.view.substr(0, size_);
    return bytes;
  }

 private:
  char* room(std::size_t bytes) {
    if (size_ + bytes + kSlackBytes > buffer_.size()) [[unlikely]] {
      grow(bytes);
    }
    return buffer_.data() + size_;
  }
  [[gnu::noinline]] void grow(std::size_t bytes) {
    Buffer<char> larger(2 * (size_ + bytes + kSlackBytes));
    std::memcpy(larger.data(), buffer_.data(), size_);
    buffer_.swap(larger);
  }

  Buffer<char> buffer_;
  std::size_t size_ = 0;
};

/// Reads what ByteWriter wrote, and throws ModelError rather than pass the end.
class ByteReader {
 public:
  ByteReader() = default;
  /// kSlackBytes readable bytes must follow `bytes`.
  explicit ByteReader(std::string_view bytes) : next_(bytes.data()), end_(next_ + bytes.size()) {}

  std::uint64_t integer() {
    std::uint64_t word = 0;
    std::memcpy(&word, next_, sizeof word);
    const unsigned size = std::countr_zero(word | 0x80) + 1;
    next_ += size;
    require_well_formed(next_ <= end_);
    return (word << (64 - 8 * size)) >> (64 - 7 * size);
  }
  /// The length of a list, which cannot have more items than there are bytes left.
  std::size_t length() {
    const std::uint64_t items = integer();
    require_well_formed(items <= left());
    return items;
  }
  std::uint64_t bits() {
    std::uint64_t value = 0;
    std::memcpy(&value, raw(sizeof value).data(), sizeof value);
    return value;
  }
  double real() { return std::bit_cast<double>(bits()); }
  std::vector<double> reals() {
    std::vector<double> values(length());
    for (double& value : values) value = real();
    return values;
  }
  std::string_view string() { return raw(integer()); }
  std::vector<std::string> strings() {
    std::vector<std::string> values(length());
    for (std::string& value : values) value = string();
    return values;
  }
  std::string_view raw(std::size_t size) {
    require_well_formed(size <= left());
    next_ += size;
    return {next_ - size, size};
  }

  std::size_t left() const { return end_ - next_; }

 private:
  const char* next_ = nullptr;
  const char* end_ = nullptr;
};

}  // namespace bayesift
