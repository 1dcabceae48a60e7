#include "base/stored_bytes.hpp"

#include <algorithm>

namespace bayesift {
namespace {

constexpr std::size_t kLargestMappedFile = 128 << 20;
constexpr std::size_t kReadAheadBytes = 32 << 10;
constexpr std::size_t kStretchBytes = 256 << 10;

SharedBytes map(const OpenFile& file, std::size_t offset, std::size_t size) {
  const auto mapped = std::make_shared<const MappedFile>(file, offset, size);
  return {mapped->bytes(), mapped};
}

}  // namespace

StoredBytes::StoredBytes(const SharedBytes& bytes) : size_(bytes.size()) {
  if (size_ != 0) pieces_.push_back({0, size_, 0, {bytes.owner, bytes.view.data()}, nullptr});
}

StoredBytes::StoredBytes(std::shared_ptr<const OpenFile> file, std::size_t offset, std::size_t size)
    : size_(size) {
  if (size != 0) pieces_.push_back({0, size, offset, nullptr, std::move(file)});
}

StoredBytes StoredBytes::of_file(const std::filesystem::path& path) {
  const auto file = std::make_shared<const OpenFile>(path);
  const std::size_t size = file->size();
  if (size <= kLargestMappedFile) return map(*file, 0, size);
  return {file, 0, size};
}

void StoredBytes::append(const StoredBytes& more) {
  for (Piece piece : more.pieces_) {
    piece.start = size_;
    size_ += piece.size;
    pieces_.push_back(std::move(piece));
  }
}

auto StoredBytes::piece_at(std::size_t offset) const -> std::vector<Piece>::const_iterator {
  return std::ranges::upper_bound(pieces_, offset, {},
                                  [](const Piece& piece) { return piece.start + piece.size; });
}

StoredBytes StoredBytes::slice(std::size_t offset, std::size_t size) const {
  StoredBytes part;
  for (auto piece = piece_at(offset); part.size_ < size; ++piece) {
    const std::size_t skipped = offset + part.size_ - piece->start;
    const std::size_t taken = std::min(piece->size - skipped, size - part.size_);
    part.pieces_.push_back(
        {part.size_, taken, piece->offset + skipped, piece->memory, piece->file});
    part.size_ += taken;
  }
  return part;
}

std::string_view StoredBytes::read(std::size_t offset, std::size_t least,
                                   Buffer<char>& window) const {
  if (const auto piece = piece_at(offset); piece != pieces_.end() && piece->memory) {
    const std::size_t skipped = offset - piece->start;
    if (skipped + least <= piece->size) {
      return {piece->memory.get() + piece->offset + skipped, piece->size - skipped};
    }
  }
  const StoredBytes wanted =
      slice(offset, std::min(std::max(least, kReadAheadBytes), size_ - offset));
  char* const copy = at_least(window, wanted.size_ + kSlackBytes);
  for (const Piece& piece : wanted.pieces_) {
    if (piece.memory) {
      std::copy_n(piece.memory.get() + piece.offset, piece.size, copy + piece.start);
    } else {
      piece.file->read(piece.offset, {copy + piece.start, piece.size});
    }
  }
  return {copy, wanted.size_};
}

void StoredBytes::for_each_stretch(const std::function<void(std::string_view)>& visit) const {
  Buffer<char> window;
  for (std::size_t done = 0; done < size_;) {
    const std::string_view stretch = read(done, piece_at(done)->memory ? 1 : kStretchBytes, window);
    visit(stretch);
    done += stretch.size();
  }
}

SharedBytes StoredBytes::whole() const {
  // Even no bytes are followed by slack.
  alignas(64) static constexpr char kNothing[kSlackBytes] = {};
  if (pieces_.empty()) return {kNothing, nullptr};
  const Piece& piece = pieces_[0];
  if (piece.file) return map(*piece.file, piece.offset, piece.size);
  return {{piece.memory.get() + piece.offset, piece.size}, piece.memory};
}

}  // namespace bayesift
