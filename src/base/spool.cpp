#include "base/spool.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "bayesift/system.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kLargestBlock = 4 << 20;

std::filesystem::path spool_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : system::temporary_folder();
}

}  // namespace

std::shared_ptr<char> MemoryAllowance::take(std::size_t bytes) const {
  const auto size = static_cast<std::int64_t>(bytes);
  if (*left_ < size) return nullptr;
  char* const block = static_cast<char*>(allocate_block(bytes));
  *left_ -= size;
  return {block, [left = left_, size](char* taken) {
            free_block(taken, size);
            *left += size;
          }};
}

StoredBytes Spool::keep(std::string_view bytes) try {
  if (bytes.empty()) return {};
  std::unique_lock lock(mutex_);
  if (room_.size() < bytes.size() + kSlackBytes) {
    const std::size_t size = std::bit_ceil(
        std::max(bytes.size() + kSlackBytes, std::min(bytes_in_memory_, kLargestBlock)));
    block_ = allowance_.take(size);
    room_ = {block_.get(), block_ ? size : 0};
  }
  if (block_) {
    char* const place = std::exchange(room_, room_.subspan(bytes.size())).data();
    const SharedBytes kept{{place, bytes.size()}, block_};
    bytes_in_memory_ += bytes.size();
    lock.unlock();
    std::ranges::copy(bytes, place);
    return kept;
  }
  if (!file_) {
    const std::filesystem::path folder = spool_folder();
    system::File nameless = system::File::temporary(folder);
    if (!nameless) throw_file_error(folder, "make a temporary file in it");
    file_ = std::make_shared<const OpenFile>(std::move(nameless), folder);
  }
  if (!file_->file().append(bytes)) throw_file_error(file_->path(), "write it");
  return {file_, std::exchange(bytes_in_file_, bytes_in_file_ + bytes.size()), bytes.size()};
} catch (const FileError& error) {
  throw FileError(
      fmt::format("{} Counts that pass --max-memory are kept there. Raise it, or name another "
                  "folder in TMPDIR.",
                  error.what()));
}

}  // namespace bayesift
