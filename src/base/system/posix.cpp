// What Linux and every other POSIX system do alike.

#include "base/system/posix.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdlib>

extern "C" char** environ;  // Not every system declares it.

namespace bayesift::system {
namespace {

int descriptor_of(Standard stream) { return static_cast<int>(stream); }

template <class Status>
FileStatus described(const Status& status) {
  using enum FileStatus::Type;
  const mode_t mode = status.st_mode;
  FileStatus result{};
  result.type = S_ISREG(mode)                      ? regular
                : S_ISDIR(mode)                    ? folder
                : S_ISFIFO(mode) || S_ISSOCK(mode) ? pipe
                                                   : device;
  result.identity = {status.st_dev, status.st_ino};
  result.size = status.st_size;
  const auto nanoseconds = [](const timespec& time) {
    return static_cast<std::int64_t>(time.tv_sec * 1'000'000'000ULL + time.tv_nsec);
  };
  // macOS keeps the names from before POSIX had any.
  if constexpr (requires { status.st_mtim; }) {
    result.written = nanoseconds(status.st_mtim);
    result.changed = nanoseconds(status.st_ctim);
  } else {
    result.written = nanoseconds(status.st_mtimespec);
    result.changed = nanoseconds(status.st_ctimespec);
  }
  return result;
}

std::optional<FileStatus> status_of(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 ? std::optional(described(status)) : std::nullopt;
}

bool wait_for(int descriptor, short event, int milliseconds) {
  pollfd waiting{descriptor, event, 0};
  return poll(&waiting, 1, milliseconds) > 0;
}

/// Repeats a call that a signal cut short, or that found `descriptor` not ready for `event`.
template <class Call>
ssize_t patiently(int descriptor, short event, Call call) {
  for (;;) {
    const ssize_t size = call();
    if (size >= 0 || (errno != EINTR && errno != EAGAIN)) return size;
    wait_for(descriptor, event, -1);
  }
}

/// macOS refuses a transfer of 2 GB or more.
std::size_t in_one_call(std::size_t size) { return std::min<std::size_t>(size, 1 << 30); }

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = patiently(descriptor, POLLOUT, [&] {
      return ::write(descriptor, bytes.data(), in_one_call(bytes.size()));
    });
    if (written < 0) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

std::uint64_t process_limit(int resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

locale_t find_utf8_locale() {
  const locale_t standard = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return standard != nullptr ? standard : newlocale(LC_CTYPE_MASK, "en_US.UTF-8", nullptr);
}

void (*program_clean_up)() = nullptr;
void (*program_on_lost_page)() = nullptr;

void end_by_signal(int number) {
  program_clean_up();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

std::optional<FileStatus> status(const std::filesystem::path& path) {
  struct stat found {};
  return stat(path.c_str(), &found) == 0 ? std::optional(described(found)) : std::nullopt;
}

std::optional<FileStatus> status(Standard stream) { return status_of(descriptor_of(stream)); }

File::~File() {
  if (*this) close(descriptor_of(*this));
}

File File::open(const std::filesystem::path& path, Use use) {
  const int flags = use == Use::read ? O_RDONLY : use == Use::update ? O_RDWR : O_RDWR | O_CREAT;
  return File(::open(path.c_str(), flags | O_CLOEXEC, 0666));
}

File File::standard_input() { return File(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)); }

File File::temporary(const std::filesystem::path& folder) { return open_nameless(folder, 0600); }

std::optional<FileStatus> File::status() const { return status_of(descriptor_of(*this)); }

std::ptrdiff_t File::read(std::span<char> bytes) const {
  const int from = descriptor_of(*this);
  return patiently(from, POLLIN,
                   [&] { return ::read(from, bytes.data(), in_one_call(bytes.size())); });
}

bool File::is_ready(int milliseconds) const {
  return wait_for(descriptor_of(*this), POLLIN, milliseconds);
}

std::ptrdiff_t File::read_at(std::uint64_t offset, std::span<char> bytes) const {
  const int from = descriptor_of(*this);
  return patiently(from, POLLIN,
                   [&] { return pread(from, bytes.data(), in_one_call(bytes.size()), offset); });
}

bool File::append(std::string_view bytes) const { return write_all(descriptor_of(*this), bytes); }

bool File::lock(bool wait) const {
  while (flock(descriptor_of(*this), wait ? LOCK_EX : LOCK_EX | LOCK_NB) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

const char* File::map(std::uint64_t offset, std::size_t size) const {
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor_of(*this), offset);
  return start == MAP_FAILED ? nullptr : static_cast<const char*>(start);
}

void File::unmap(const char* start, std::size_t size) { munmap(const_cast<char*>(start), size); }

// Not /tmp, which is often memory itself.
std::filesystem::path temporary_folder() { return "/var/tmp"; }

Utf8Locale::Utf8Locale() {
  static const locale_t utf8 = find_utf8_locale();
  before_ = uselocale(utf8);
}

Utf8Locale::~Utf8Locale() { uselocale(static_cast<locale_t>(before_)); }

std::uint64_t process_memory() {
  const std::uint64_t machine = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::min({machine, process_limit(RLIMIT_AS), process_limit(RLIMIT_DATA)});
}

void* allocate_pages(std::size_t size) {
  void* mapped =
      mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapped) % kHugePage;
  char* start = static_cast<char*>(mapped) + lead;
  if (lead != 0) munmap(mapped, lead);
  munmap(start + size, kHugePage - lead);
  prefer_huge_pages(start, size);
  return start;
}

void free_pages(void* start, std::size_t size) { munmap(start, size); }

void start_program(void (*clean_up)(), void (*on_lost_page)()) {
  // A file would otherwise take the number of a closed stream, and get what is printed to it.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
  program_clean_up = clean_up;
  program_on_lost_page = on_lost_page;
  for (const int number : {SIGINT, SIGTERM}) {
    if (std::signal(number, end_by_signal) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  std::signal(SIGPIPE, end_by_signal);
  std::signal(SIGBUS, [](int) { program_on_lost_page(); });
  std::signal(SIGXFSZ, SIG_IGN);  // A write past `ulimit -f` then fails like any other.
  tune_heap();
}

void survive_broken_pipes() { std::signal(SIGPIPE, SIG_IGN); }

bool write(Standard stream, std::string_view bytes) {
  return write_all(descriptor_of(stream), bytes);
}

bool is_terminal(Standard stream) { return isatty(descriptor_of(stream)) != 0; }

bool takes_escapes(Standard stream) {
  const char* kind = std::getenv("TERM");
  return is_terminal(stream) && (kind == nullptr || std::string_view(kind) != "dumb");
}

std::size_t terminal_columns(Standard stream) {
  winsize size{};
  return ioctl(descriptor_of(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

std::string_view end_of_input_keys() { return "Ctrl-D"; }

std::uint64_t raise_open_file_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  // A system may refuse as many as it claims to allow.
  for (rlimit wanted{limit.rlim_max, limit.rlim_max};
       wanted.rlim_cur > limit.rlim_cur && setrlimit(RLIMIT_NOFILE, &wanted) != 0;) {
    wanted.rlim_cur /= 2;
  }
  return process_limit(RLIMIT_NOFILE);
}

bool needs_address_reuse() { return true; }

// The browser gets no part of our terminal, and no Ctrl-C that is meant for us.
bool open_in_browser(const std::string& url) {
  posix_spawn_file_actions_t streams{};
  posix_spawn_file_actions_init(&streams);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
  }
  posix_spawnattr_t group{};
  posix_spawnattr_init(&group);
  posix_spawnattr_setflags(&group, POSIX_SPAWN_SETPGROUP);
  const std::array<const char*, 3> arguments{opener(), url.c_str(), nullptr};
  pid_t child = 0;
  const int reason = posix_spawnp(&child, opener(), &streams, &group,
                                  const_cast<char* const*>(arguments.data()), environ);
  posix_spawnattr_destroy(&group);
  posix_spawn_file_actions_destroy(&streams);
  errno = reason;
  return reason == 0;
}

std::optional<std::filesystem::path> documents_if_double_clicked() { return std::nullopt; }

}  // namespace bayesift::system
