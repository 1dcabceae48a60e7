#pragma once

#include <cstddef>
#include <cstdint>

#include "bayesift/errors.hpp"

/// The limits on input. docs/input.md states them for users.
namespace bayesift::io {

constexpr std::size_t kMegabyte = std::size_t{1} << 20;

constexpr std::size_t kMaxRecordBytes = 64 * kMegabyte;
constexpr std::size_t kMaxColumns = 16'384;
constexpr std::size_t kMaxJsonDepth = 128;
/// For what cannot be streamed or mapped, such as a workbook that comes through a pipe.
constexpr std::size_t kMaxHeldBytes = 256 * kMegabyte;
/// Compressed data may expand to `kFreeExpansion` bytes plus `kMaxExpansion` times its own size.
constexpr std::uint64_t kFreeExpansion = 64 * kMegabyte;
constexpr std::uint64_t kMaxExpansion = 100;

/// Small enough to stay in a core's cache from being read to being counted.
constexpr std::size_t kChunkBytes = std::size_t{128} << 10;

/// A fault that ends the reading, thrown by code that does not know the file's name or line.
/// Whoever does turns it into a DataError that begins with them.
class Unreadable : public DataError {
 public:
  using DataError::DataError;
};

}  // namespace bayesift::io
