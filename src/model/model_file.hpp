#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/stored_bytes.hpp"

namespace bayesift {

inline constexpr std::uint32_t kFormatVersion = 2;

/// The container of docs/model-format.md: sections of bytes, checksummed in blocks. Each section is
/// aligned to 64 bytes and followed by kSlackBytes. Safe to share between threads.
class ModelFile {
 public:
  /// Holds sections that were just made, and so need no checking.
  explicit ModelFile(std::vector<StoredBytes> sections) : sections_(std::move(sections)) {}

  /// Opens `file`, which is one piece aligned to 64 bytes, and checks its header. Errors start
  /// with `name`.
  ModelFile(const StoredBytes& file, std::string name);

  /// Opens a copy of `bytes`.
  static ModelFile copy_of(std::string_view bytes);

  /// The version of the format that the sections are in.
  std::uint32_t format() const { return format_; }
  std::size_t sections() const { return sections_.size(); }

  /// The place of a section, whose bytes must not be read before `check`.
  const StoredBytes& unchecked(std::size_t section) const { return sections_[section]; }

  /// Throws ModelError if the section is damaged. Each block is checked once; threads that ask at
  /// the same time share the work.
  const StoredBytes& check(std::size_t section) const;

  std::uint64_t size_in_bytes() const;

  /// Checks every section, and passes the whole file to `sink`, piece by piece.
  void write(const std::function<void(std::string_view)>& sink) const;
  std::string to_bytes() const;

 private:
  /// The checksums of one section, and how far they have been verified.
  struct Checksums {
    StoredBytes padded;
    std::span<const std::uint64_t> of_block;
    std::vector<std::atomic<bool>> block_is_sound;
    std::atomic<std::size_t> next_block;
    std::atomic<bool> is_sound;
  };

  [[noreturn]] void refuse(std::string_view problem) const;

  std::string name_;
  std::uint32_t format_ = kFormatVersion;
  /// The start of the file, which the checksums are views of.
  SharedBytes start_;
  std::vector<StoredBytes> sections_;
  mutable std::vector<Checksums> checksums_;
};

}  // namespace bayesift
