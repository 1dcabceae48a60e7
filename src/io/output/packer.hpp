#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <string_view>

struct archive;

namespace bayesift::io {

using Write = std::function<void(std::string_view bytes)>;

/// Streams compressed bytes, or a zip file, to `write`. The same content gives the same bytes.
/// Without `finish` the output stays incomplete, so that no reader takes a part for the whole.
class Packer {
 public:
  /// `ending` is ".zip", or that of a compression, such as ".gz", which holds just one file.
  Packer(std::string_view ending, Write write);
  Packer(const Packer&) = delete;
  Packer& operator=(const Packer&) = delete;
  ~Packer();

  void start_file(const char* path);
  void write(std::string_view bytes);
  void finish();

 private:
  void require(bool has_worked) const;

  Write write_;
  /// An exception waits here, since it must not pass through libarchive's C code.
  std::exception_ptr error_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace bayesift::io
