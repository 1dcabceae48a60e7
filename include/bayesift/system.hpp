#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

/// All that depends on the operating system, besides OutputFile. Each system has its own
/// definitions in src/base/system. They serve the library and the command, and may change in any
/// release. A call that fails returns false, nothing or a negative size, with the reason in errno.
namespace bayesift::system {

// Files.

enum class Standard { input, output, error };

struct FileStatus {
  enum class Type { regular, folder, pipe, device };
  Type type;
  /// The same for two names of one file.
  std::pair<std::uint64_t, std::uint64_t> identity;
  std::uint64_t size;
  /// When its bytes were last written, and when anything about it last changed, in any unit.
  std::int64_t written;
  std::int64_t changed;
};

/// Follows symbolic links.
std::optional<FileStatus> status(const std::filesystem::path& path);
std::optional<FileStatus> status(Standard stream);

/// An open file, pipe or device. Others may still change, rename and remove it.
class File {
 public:
  /// `create` is as `update`, but makes the file if it is missing.
  enum class Use { read, update, create };

  /// Takes over a descriptor or a handle. The default is no file.
  explicit File(std::intptr_t native = -1) : native_(native) {}
  File(File&& other) noexcept : native_(std::exchange(other.native_, -1)) {}
  File& operator=(File other) noexcept {
    std::swap(native_, other.native_);
    return *this;
  }
  ~File();

  static File open(const std::filesystem::path& path, Use use = Use::read);
  static File standard_input();
  /// A private file in `folder`, which is gone however its process ends.
  static File temporary(const std::filesystem::path& folder);

  explicit operator bool() const { return native_ != -1; }
  std::intptr_t native() const { return native_; }
  std::optional<FileStatus> status() const;

  /// Waits for some bytes, and returns how many it read. That is 0 only at the end.
  std::ptrdiff_t read(std::span<char> bytes) const;
  /// Whether `read` would return at once, or comes to that within the time.
  bool is_ready(int milliseconds) const;
  /// Lets the writer of a pipe run further ahead, if the system can.
  void widen_pipe() const;
  /// As `read`, at any place in a regular file. Threads may call it at once, and beside `append`.
  std::ptrdiff_t read_at(std::uint64_t offset, std::span<char> bytes) const;
  /// Writes all of `bytes` after those that it wrote before.
  bool append(std::string_view bytes) const;

  /// Takes the file's one lock until it is closed. That binds only those who ask for it too.
  /// Without `wait`, it fails with EWOULDBLOCK if another has the lock.
  bool lock(bool wait) const;

  /// Maps bytes for reading until `unmap`; those past the file's end must not be touched.
  /// `offset` is a multiple of kMapAlignment.
  const char* map(std::uint64_t offset, std::size_t size) const;
  static void unmap(const char* start, std::size_t size);
  static constexpr std::size_t kMapAlignment = 64 << 10;

 private:
  std::intptr_t native_;
};

/// A lock that one holder has at a time. It ends with the object or the process.
class FileLock {
 public:
  /// Makes the file if it is missing. Returns nothing if the lock is held. Throws FileError.
  static std::optional<FileLock> try_lock(const std::filesystem::path& path);

 private:
  explicit FileLock(File file) : file_(std::move(file)) {}
  File file_;
};

/// Where large temporary files go, unless the user names a folder.
std::filesystem::path temporary_folder();

/// While one lives, C libraries on its thread take text for UTF-8.
class Utf8Locale {
 public:
  Utf8Locale();
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale();

 private:
  [[maybe_unused]] void* before_ = nullptr;
};

// Cores and memory.

/// The cores that the process may run on, but no more than its container's quota.
unsigned usable_cores();
/// The least of the machine's memory, its container's, and the process's own limits.
std::uint64_t usable_memory();
/// The memory that the process holds, or at most has held, in bytes.
std::uint64_t resident_memory();

constexpr std::size_t kHugePage = 2 << 20;
/// Memory straight from the system, on huge pages if it has them, or null. `size` is a multiple of
/// kHugePage.
void* allocate_pages(std::size_t size);
void free_pages(void* start, std::size_t size);

// The rest is for a program, since the process belongs to it. The library calls none of it.

/// Readies the standard streams, the heap and the signals. `clean_up` runs before Ctrl-C or a
/// broken pipe ends the process. `on_lost_page` runs if a mapped file cannot be read, and must end
/// the process. Both must be safe in a signal handler.
void start_program(void (*clean_up)(), void (*on_lost_page)());
/// From now on, writing to a pipe that nobody reads fails instead of ending the process.
void survive_broken_pipes();
/// Gives back to the system what the heap holds unused.
void trim_heap();

/// Writes all of `bytes`, which are UTF-8 for a terminal. Safe in a signal handler.
bool write(Standard stream, std::string_view bytes);
bool is_terminal(Standard stream);
/// Whether it is a terminal that obeys ANSI escape sequences.
bool takes_escapes(Standard stream);
/// In columns, or 0 if it is no terminal.
std::size_t terminal_columns(Standard stream);
/// What ends the input at a terminal, such as "Ctrl-D".
std::string_view end_of_input_keys();

/// Raises the limit on open files and sockets as far as it goes, and returns it.
std::uint64_t raise_open_file_limit();
/// Whether a server needs SO_REUSEADDR to restart at once. Elsewhere it would share a port in use.
bool needs_address_reuse();

/// Starts the user's browser on an http address, and does not wait for it.
bool open_in_browser(const std::string& url);
/// The user's folder of documents, if the program was started by a double click.
std::optional<std::filesystem::path> documents_if_double_clicked();

}  // namespace bayesift::system
