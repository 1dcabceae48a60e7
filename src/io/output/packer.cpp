#include "io/output/packer.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <new>
#include <utility>

#include "bayesift/errors.hpp"

namespace bayesift::io {
namespace {

bool choose_method(archive* writer, std::string_view ending) {
  if (ending == ".zip") {
    // LibreOffice does not read Zip64. A sheet's XML shrinks well at the fastest level.
    return archive_write_set_format_zip(writer) == ARCHIVE_OK &&
           archive_write_set_options(writer, "!zip64,compression-level=1") == ARCHIVE_OK;
  }
  const int filter = ending == ".gz"    ? ARCHIVE_FILTER_GZIP
                     : ending == ".zst" ? ARCHIVE_FILTER_ZSTD
                     : ending == ".xz"  ? ARCHIVE_FILTER_XZ
                                        : ARCHIVE_FILTER_BZIP2;
  return archive_write_set_format_raw(writer) == ARCHIVE_OK &&
         archive_write_add_filter(writer, filter) == ARCHIVE_OK &&
         (ending != ".gz" || archive_write_set_options(writer, "!timestamp") == ARCHIVE_OK);
}

}  // namespace

Packer::Packer(std::string_view ending, Write write)
    : write_(std::move(write)), archive_(archive_write_new(), archive_write_free) {
  if (!archive_) throw std::bad_alloc();
  const auto hand_on = [](archive*, void* self, const void* bytes, std::size_t size) {
    auto& packer = *static_cast<Packer*>(self);
    try {
      if (packer.write_ && !packer.error_) packer.write_({static_cast<const char*>(bytes), size});
    } catch (...) {
      packer.error_ = std::current_exception();
    }
    return static_cast<la_ssize_t>(size);
  };
  require(choose_method(archive_.get(), ending));
  archive_write_set_bytes_per_block(archive_.get(), 64 << 10);
  archive_write_set_bytes_in_last_block(archive_.get(), 1);
  require(archive_write_open(archive_.get(), this, nullptr, hand_on, nullptr) == ARCHIVE_OK);
}

// Freeing an archive writes its end.
Packer::~Packer() { write_ = nullptr; }

void Packer::start_file(const char* path) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  if (!entry) throw std::bad_alloc();
  archive_entry_set_pathname(entry.get(), path);
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  require(archive_write_header(archive_.get(), entry.get()) == ARCHIVE_OK);
}

void Packer::write(std::string_view bytes) {
  require(bytes.empty() || archive_write_data(archive_.get(), bytes.data(), bytes.size()) >= 0);
}

void Packer::finish() { require(archive_write_close(archive_.get()) == ARCHIVE_OK); }

void Packer::require(bool has_worked) const {
  if (error_) std::rethrow_exception(error_);
  if (has_worked) return;
  const char* reason = archive_error_string(archive_.get());
  throw FileError(
      fmt::format("cannot compress the output: {}.", reason != nullptr ? reason : "out of memory"));
}

}  // namespace bayesift::io
