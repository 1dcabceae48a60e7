#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>

#include "base/stored_bytes.hpp"

namespace bayesift {

/// The memory that some spools may hold between them. Copies are the same allowance.
class MemoryAllowance {
 public:
  explicit MemoryAllowance(std::uint64_t bytes = INT64_MAX)
      : left_(std::make_shared<std::atomic<std::int64_t>>(bytes)) {}

  /// A block that counts against the allowance while it lives, or null if too little is left.
  std::shared_ptr<char> take(std::size_t bytes) const;

 private:
  std::shared_ptr<std::atomic<std::int64_t>> left_;
};

/// Keeps bytes in memory while an allowance lasts, and then in a private temporary file. That has
/// no name, and is gone with the last of its bytes, or the process. Threads may share a spool.
class Spool {
 public:
  explicit Spool(MemoryAllowance allowance) : allowance_(std::move(allowance)) {}

  /// Throws FileError if the temporary file cannot be made or written.
  StoredBytes keep(std::string_view bytes);

 private:
  const MemoryAllowance allowance_;
  std::mutex mutex_;
  std::size_t bytes_in_memory_ = 0;
  std::shared_ptr<char> block_;
  std::span<char> room_;
  std::shared_ptr<const OpenFile> file_;
  std::size_t bytes_in_file_ = 0;
};

}  // namespace bayesift
