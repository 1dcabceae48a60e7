#include <algorithm>
#include <limits>

#include "base/files.hpp"
#include "bayesift/system.hpp"
#include "io/bytes/stream.hpp"

namespace bayesift::io {
namespace {

class MemoryProducer final : public Producer {
 public:
  explicit MemoryProducer(std::string_view bytes) : bytes_(bytes) {}

  std::size_t read(std::span<char> out) override {
    const std::size_t size = bytes_.copy(out.data(), out.size(), position_);
    position_ += size;
    return size;
  }
  std::uint64_t consumed() const override { return position_; }
  std::optional<std::string_view> all() override {
    position_ = bytes_.size();
    return bytes_;
  }

 private:
  std::string_view bytes_;
  std::size_t position_ = 0;
};

class FileProducer final : public Producer {
 public:
  explicit FileProducer(const std::string& path)
      : path_(path), file_(path == "-" ? system::File::standard_input() : open_for_reading(path)) {
    const auto status = file_.status();
    if (!status) throw_file_error(path_, "read it");
    is_regular_ = status->type == system::FileStatus::Type::regular;
    if (is_regular_ && status->size > 0) size_ = status->size;
    if (status->type == system::FileStatus::Type::pipe) file_.widen_pipe();
  }

  bool is_regular() const { return is_regular_; }

  std::size_t read(std::span<char> out) override {
    const std::size_t wanted = std::min<std::uint64_t>(out.size(), size_ - position_);
    const std::ptrdiff_t size = wanted > 0 ? file_.read(out.first(wanted)) : 0;
    if (size < 0) throw_file_error(path_, "read it");
    position_ += size;
    return size;
  }

  bool ready(int milliseconds) override { return is_regular_ || file_.is_ready(milliseconds); }

  std::uint64_t consumed() const override { return position_; }

  std::optional<std::string_view> all() override {
    if (!is_regular_ || path_ == "-") return std::nullopt;
    if (!mapped_) {
      const OpenFile file(path_);
      mapped_.emplace(file, 0, file.size());
    }
    position_ = size_ = mapped_->bytes().size();
    return mapped_->bytes();
  }

 private:
  std::string path_;
  system::File file_;
  bool is_regular_ = false;
  /// A file ends where it did when it was opened, even if our own output is appended to it.
  std::uint64_t size_ = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t position_ = 0;
  std::optional<MappedFile> mapped_;
};

}  // namespace

Stream open_stream(const Source& source, bool may_be_live) {
  if (source.bytes) return Stream(std::make_unique<MemoryProducer>(*source.bytes));
  auto file = std::make_unique<FileProducer>(source.path);
  const bool live = may_be_live && !file->is_regular();
  return Stream(std::move(file), live);
}

}  // namespace bayesift::io
