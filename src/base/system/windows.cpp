// Windows 10, from version 1903. The command's manifest makes narrow strings UTF-8.

#include "base/system/windows.hpp"

#include <fmt/core.h>
#include <psapi.h>
#include <shellapi.h>
#include <shlobj.h>
#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cwchar>
#include <future>
#include <random>
#include <system_error>
#include <thread>

#include "base/strings.hpp"

// The shell leaves it to the program to expand *.csv.
int _dowildcard = -1;

// std::filesystem widens names through mbrtowc, and MinGW's C library has no UTF-8 locale, so the
// linker sends those calls here. A byte that is not UTF-8 becomes a private character of its own.
// Of a surrogate pair, the second half waits in `state` and takes the last byte.
extern "C" std::size_t __wrap_mbrtowc(wchar_t* unit, const char* text, std::size_t size,
                                      std::mbstate_t* state) {
  constexpr UChar32 kPrivate = 0xF700;
  if (text == nullptr || size == 0) return 0;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text);
  std::int32_t used = 1;
  UChar32 character = state != nullptr ? std::exchange(*state, 0) : 0;
  if (character == 0) {
    used = 0;
    U8_NEXT(bytes, used, static_cast<std::int32_t>(std::min<std::size_t>(size, 4)), character);
  }
  if (character < 0) {
    character = kPrivate + bytes[0];
    used = 1;
  } else if (character > 0xFFFF && state != nullptr) {
    *state = U16_TRAIL(character);
    character = U16_LEAD(character);
    --used;
  }
  if (unit != nullptr) *unit = static_cast<wchar_t>(character);
  return character == 0 ? 0 : used;
}

namespace bayesift::system {
namespace {

namespace fs = std::filesystem;

/// Pipes and consoles refuse much larger transfers.
constexpr std::size_t kLargestTransfer = 16 << 20;
constexpr std::size_t kConsoleUnits = 4096;

HANDLE standard_handle(Standard stream) {
  constexpr std::array kNumbers{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
  return GetStdHandle(kNumbers[static_cast<std::size_t>(stream)]);
}

bool is_console(HANDLE handle) {
  DWORD mode = 0;
  return GetFileType(handle) == FILE_TYPE_CHAR && GetConsoleMode(handle, &mode) != 0;
}

std::uint64_t whole_of(DWORD high, DWORD low) { return std::uint64_t{high} << 32 | low; }

OVERLAPPED place_at(std::uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return place;
}

std::optional<FileStatus> status_of(HANDLE handle) {
  using enum FileStatus::Type;
  const DWORD type = GetFileType(handle);
  if (type == FILE_TYPE_PIPE || type == FILE_TYPE_CHAR) {
    const std::pair<std::uint64_t, std::uint64_t> own(-1, reinterpret_cast<std::uintptr_t>(handle));
    return FileStatus{type == FILE_TYPE_PIPE ? pipe : device, own, 0, 0, 0};
  }
  BY_HANDLE_FILE_INFORMATION file{};
  FILE_BASIC_INFO times{};
  if (!checked(GetFileInformationByHandle(handle, &file) &&
               GetFileInformationByHandleEx(handle, FileBasicInfo, &times, sizeof times))) {
    return std::nullopt;
  }
  // FAT keeps no time of change.
  return FileStatus{(file.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? folder : regular,
                    {file.dwVolumeSerialNumber, whole_of(file.nFileIndexHigh, file.nFileIndexLow)},
                    whole_of(file.nFileSizeHigh, file.nFileSizeLow),
                    times.LastWriteTime.QuadPart,
                    std::max(times.ChangeTime.QuadPart, times.LastWriteTime.QuadPart)};
}

std::ptrdiff_t read_from(HANDLE handle, std::span<char> bytes, OVERLAPPED* place) {
  // A writer's empty write to a pipe arrives as no bytes, and is not the end.
  for (DWORD size = 0;;) {
    if (!checked(ReadFile(handle, bytes.data(), std::min(bytes.size(), kLargestTransfer), &size,
                          place))) {
      return GetLastError() == ERROR_BROKEN_PIPE || GetLastError() == ERROR_HANDLE_EOF ? 0 : -1;
    }
    if (size > 0 || bytes.empty()) return size;
    if (PeekNamedPipe(handle, nullptr, 0, nullptr, nullptr, nullptr) == 0) return 0;
  }
}

/// What was typed and is not yet read, as UTF-8. A process has one console.
std::string typed;

std::ptrdiff_t read_console(HANDLE console, std::span<char> bytes) {
  constexpr wchar_t kControlZ = 0x1A;
  if (typed.empty()) {
    std::array<wchar_t, kConsoleUnits + 1> line{};
    DWORD units = 0;
    if (!checked(ReadConsoleW(console, line.data(), kConsoleUnits, &units, nullptr))) return -1;
    if (units == 0 || line[0] == kControlZ) return 0;
    if (DWORD more = 0; IS_HIGH_SURROGATE(line[units - 1]) &&
                        ReadConsoleW(console, &line[units], 1, &more, nullptr) != 0) {
      units += more;
    }
    typed.resize(3 * units);
    typed.resize(WideCharToMultiByte(CP_UTF8, 0, line.data(), units, typed.data(), typed.size(),
                                     nullptr, nullptr));
  }
  const std::size_t size = typed.copy(bytes.data(), bytes.size());
  typed.erase(0, size);
  return size;
}

bool write_console(HANDLE console, std::string_view text) {
  while (!text.empty()) {
    const std::size_t size = std::max<std::size_t>(character_start(text, kConsoleUnits), 1);
    std::array<wchar_t, kConsoleUnits> wide;
    DWORD units = MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), wide.size());
    if (!checked(WriteConsoleW(console, wide.data(), units, &units, nullptr))) return false;
    text.remove_prefix(size);
  }
  return true;
}

void (*program_clean_up)() = nullptr;
void (*program_on_lost_page)() = nullptr;
std::atomic<bool> ends_on_broken_pipe = false;

/// Other threads are still at work, so nothing that they use may be destroyed.
void end_program(UINT status) {
  program_clean_up();
  TerminateProcess(GetCurrentProcess(), status);
}

/// `at_end` is for a file whose place `read_at` may have moved.
bool write_all(HANDLE handle, std::string_view bytes, bool at_end) {
  if (is_console(handle)) return write_console(handle, bytes);
  for (DWORD size = 0; !bytes.empty(); bytes.remove_prefix(size)) {
    OVERLAPPED end = place_at(UINT64_MAX);
    if (checked(WriteFile(handle, bytes.data(), std::min(bytes.size(), kLargestTransfer), &size,
                          at_end ? &end : nullptr))) {
      continue;
    }
    if (errno == EPIPE && ends_on_broken_pipe.exchange(false)) end_program(ERROR_BROKEN_PIPE);
    return false;
  }
  return true;
}

LONG WINAPI handle_exception(EXCEPTION_POINTERS* raised) {
  if (raised->ExceptionRecord->ExceptionCode == EXCEPTION_IN_PAGE_ERROR) program_on_lost_page();
  return EXCEPTION_CONTINUE_SEARCH;
}

}  // namespace

bool checked(BOOL succeeded) {
  if (succeeded != 0) return true;
  const DWORD code = GetLastError();
  const std::error_condition reason = std::system_category().default_error_condition(code);
  errno = reason.category() == std::generic_category() ? reason.value() : EIO;
  if (code == ERROR_LOCK_VIOLATION) errno = EWOULDBLOCK;
  if (code == ERROR_SHARING_VIOLATION) errno = EBUSY;
  if (code == ERROR_NO_DATA || code == ERROR_PIPE_NOT_CONNECTED) errno = EPIPE;
  SetLastError(code);
  return false;
}

File create_file(const fs::path& path, DWORD access, DWORD creation, DWORD flags,
                 SECURITY_ATTRIBUTES* security) {
  HANDLE handle =
      CreateFileW(path.c_str(), access, kSharedWithAll, security, creation, flags, nullptr);
  checked(handle != INVALID_HANDLE_VALUE);
  return File(reinterpret_cast<std::intptr_t>(handle));
}

fs::path unused_name(const fs::path& folder) {
  std::random_device random;
  return folder / fmt::format(".bayesift-{:08x}{:08x}", random(), random());
}

std::optional<FileStatus> status(const fs::path& path) {
  const File file =
      create_file(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  return file ? file.status() : std::nullopt;
}

std::optional<FileStatus> status(Standard stream) { return status_of(standard_handle(stream)); }

File::~File() {
  if (*this) CloseHandle(handle_of(*this));
}

File File::open(const fs::path& path, Use use) {
  return create_file(path, use == Use::read ? GENERIC_READ : GENERIC_READ | GENERIC_WRITE,
                     use == Use::create ? OPEN_ALWAYS : OPEN_EXISTING,
                     use == Use::read ? FILE_FLAG_BACKUP_SEMANTICS : 0);
}

File File::standard_input() {
  HANDLE copy = nullptr;
  const bool is_open =
      checked(DuplicateHandle(GetCurrentProcess(), standard_handle(Standard::input),
                              GetCurrentProcess(), &copy, 0, FALSE, DUPLICATE_SAME_ACCESS));
  return is_open ? File(reinterpret_cast<std::intptr_t>(copy)) : File();
}

File File::temporary(const fs::path& folder) {
  return create_file(unused_name(folder), GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
                     FILE_FLAG_DELETE_ON_CLOSE | FILE_ATTRIBUTE_HIDDEN);
}

std::optional<FileStatus> File::status() const { return status_of(handle_of(*this)); }

std::ptrdiff_t File::read(std::span<char> bytes) const {
  HANDLE handle = handle_of(*this);
  return is_console(handle) ? read_console(handle, bytes) : read_from(handle, bytes, nullptr);
}

// A pipe cannot be waited for. What cannot even be looked into, as a console's unfinished line,
// counts as not ready, so that the rows read so far get their answers.
bool File::is_ready(int milliseconds) const {
  HANDLE handle = handle_of(*this);
  if (GetFileType(handle) == FILE_TYPE_DISK || (is_console(handle) && !typed.empty())) return true;
  for (const ULONGLONG end = GetTickCount64() + milliseconds;; Sleep(1)) {
    DWORD waiting = 0;
    if (PeekNamedPipe(handle, nullptr, 0, nullptr, &waiting, nullptr) == 0) {
      if (GetLastError() == ERROR_BROKEN_PIPE) return true;
      if (milliseconds > 0) Sleep(1);
      return false;
    }
    if (waiting > 0 || GetTickCount64() >= end) return waiting > 0;
  }
}

void File::widen_pipe() const {}

std::ptrdiff_t File::read_at(std::uint64_t offset, std::span<char> bytes) const {
  OVERLAPPED place = place_at(offset);
  return read_from(handle_of(*this), bytes, &place);
}

bool File::append(std::string_view bytes) const {
  return write_all(handle_of(*this), bytes, GetFileType(handle_of(*this)) == FILE_TYPE_DISK);
}

// A lock keeps others from reading its bytes, so it is on one far past the end.
bool File::lock(bool wait) const {
  OVERLAPPED place = place_at(std::uint64_t{1} << 62);
  const DWORD flags = LOCKFILE_EXCLUSIVE_LOCK | (wait ? 0 : LOCKFILE_FAIL_IMMEDIATELY);
  return checked(LockFileEx(handle_of(*this), flags, 0, 1, 0, &place));
}

const char* File::map(std::uint64_t offset, std::size_t size) const {
  const auto file = status();
  if (!file) return nullptr;
  HANDLE mapping = CreateFileMappingW(handle_of(*this), nullptr, PAGE_READONLY, 0, 0, nullptr);
  if (!checked(mapping != nullptr)) return nullptr;
  const void* start = MapViewOfFile(mapping, FILE_MAP_READ, offset >> 32, offset,
                                    std::min(size, file->size - offset));
  checked(start != nullptr);
  CloseHandle(mapping);
  return static_cast<const char*>(start);
}

void File::unmap(const char* start, std::size_t) { UnmapViewOfFile(start); }

fs::path temporary_folder() {
  std::array<wchar_t, MAX_PATH + 1> name{};
  GetTempPathW(name.size(), name.data());
  return name.data();
}

Utf8Locale::Utf8Locale() = default;
Utf8Locale::~Utf8Locale() = default;

unsigned usable_cores() { return std::max(1U, std::thread::hardware_concurrency()); }

std::uint64_t usable_memory() {
  MEMORYSTATUSEX memory{};
  memory.dwLength = sizeof memory;
  GlobalMemoryStatusEx(&memory);
  return memory.ullTotalPhys;
}

std::uint64_t resident_memory() {
  PROCESS_MEMORY_COUNTERS memory{};
  GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof memory);
  return memory.WorkingSetSize;
}

void* allocate_pages(std::size_t size) {
  return VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void free_pages(void* start, std::size_t) { VirtualFree(start, 0, MEM_RELEASE); }

void start_program(void (*clean_up)(), void (*on_lost_page)()) {
  program_clean_up = clean_up;
  program_on_lost_page = on_lost_page;
  ends_on_broken_pipe = true;
  std::signal(SIGINT, [](int) { end_program(STATUS_CONTROL_C_EXIT); });
  AddVectoredExceptionHandler(0, handle_exception);
  for (const Standard stream : {Standard::output, Standard::error}) {
    if (DWORD mode = 0; GetConsoleMode(standard_handle(stream), &mode) != 0) {
      SetConsoleMode(standard_handle(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
  }
}

void survive_broken_pipes() { ends_on_broken_pipe = false; }

void trim_heap() { HeapCompact(GetProcessHeap(), 0); }

bool write(Standard stream, std::string_view bytes) {
  return write_all(standard_handle(stream), bytes, false);
}

bool is_terminal(Standard stream) { return is_console(standard_handle(stream)); }

bool takes_escapes(Standard stream) {
  DWORD mode = 0;
  return GetConsoleMode(standard_handle(stream), &mode) != 0 &&
         (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

std::size_t terminal_columns(Standard stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleScreenBufferInfo(standard_handle(stream), &screen) == 0) return 0;
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

std::string_view end_of_input_keys() { return "Ctrl-Z and Enter"; }

std::uint64_t raise_open_file_limit() { return 1 << 24; }

bool needs_address_reuse() { return false; }

// The shell may wait for the browser or for its user, so only a quick failure is reported.
bool open_in_browser(const std::string& url) {
  std::packaged_task<bool()> open([url] {
    constexpr std::intptr_t kHighestError = 32;
    return reinterpret_cast<std::intptr_t>(ShellExecuteA(nullptr, "open", url.c_str(), nullptr,
                                                         nullptr, SW_SHOWNORMAL)) > kHighestError;
  });
  std::future<bool> opened = open.get_future();
  std::thread(std::move(open)).detach();
  errno = ENOENT;
  return opened.wait_for(std::chrono::milliseconds(300)) != std::future_status::ready ||
         opened.get();
}

// A double click gives the program a console that no shell shares.
std::optional<fs::path> documents_if_double_clicked() {
  std::array<DWORD, 2> sharers{};
  std::array<wchar_t, MAX_PATH> folder{};
  if (!is_terminal(Standard::output) ||
      GetConsoleProcessList(sharers.data(), sharers.size()) != 1 ||
      FAILED(SHGetFolderPathW(nullptr, CSIDL_PERSONAL, nullptr, 0, folder.data()))) {
    return std::nullopt;
  }
  return folder.data();
}

}  // namespace bayesift::system
