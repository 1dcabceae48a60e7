// Windows has no file without a name. The new one has a name of its own, and is marked for deletion
// until it is whole, so the system removes it if the process ends.

#include "base/system/windows.hpp"
// It needs windows.h first.
#include <aclapi.h>

#include <algorithm>
#include <cerrno>
#include <string>

#include "base/files.hpp"
#include "bayesift/output_file.hpp"

namespace bayesift {
namespace {

namespace fs = std::filesystem;
using system::checked;
using system::File;

bool mark_for_deletion(const File& file, bool is_marked) {
  FILE_DISPOSITION_INFO mark{is_marked};
  return checked(
      SetFileInformationByHandle(handle_of(file), FileDispositionInfo, &mark, sizeof mark));
}

/// With `as_posix` it also replaces a file that is open, but only NTFS can do that.
bool rename_to(const File& file, const fs::path& target, bool as_posix) {
  constexpr auto kRenameWithFlags = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
  constexpr BOOLEAN kReplace = 1;
  constexpr BOOLEAN kAsPosix = 2;
  const std::wstring& name = target.native();
  std::vector<char> bytes(sizeof(FILE_RENAME_INFO) + name.size() * sizeof(wchar_t));
  auto* request = reinterpret_cast<FILE_RENAME_INFO*>(bytes.data());
  request->ReplaceIfExists = as_posix ? kReplace | kAsPosix : kReplace;
  request->FileNameLength = name.size() * sizeof(wchar_t);
  std::copy(name.begin(), name.end(), &request->FileName[0]);
  return checked(SetFileInformationByHandle(
      handle_of(file), as_posix ? kRenameWithFlags : FileRenameInfo, request, bytes.size()));
}

/// A file that is open can be renamed anywhere, so the last resort takes two steps.
bool replace(const File& file, const fs::path& target) {
  if (rename_to(file, target, true) || rename_to(file, target, false)) return true;
  const fs::path aside = system::unused_name(target.parent_path());
  if (!checked(MoveFileExW(target.c_str(), aside.c_str(), 0))) return false;
  if (!rename_to(file, target, false)) {
    MoveFileExW(aside.c_str(), target.c_str(), 0);
    return false;
  }
  system::create_file(aside, DELETE, OPEN_EXISTING, FILE_FLAG_DELETE_ON_CLOSE);
  return true;
}

/// The absolute path of an open file, past any links.
fs::path final_path(const File& file, const fs::path& path) {
  std::wstring name(GetFinalPathNameByHandleW(handle_of(file), nullptr, 0, 0), L'\0');
  name.resize(GetFinalPathNameByHandleW(handle_of(file), name.data(), name.size(), 0));
  return name.empty() ? fs::absolute(path) : fs::path(name);
}

/// Opens the file that is to take the place of `target`, with the access control list of `old`.
File open_successor(const fs::path& target, const File& old) {
  SECURITY_ATTRIBUTES security{sizeof security, nullptr, FALSE};
  if (old) {
    GetSecurityInfo(handle_of(old), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, nullptr, nullptr,
                    nullptr, nullptr, &security.lpSecurityDescriptor);
  }
  File file = system::create_file(system::unused_name(target.parent_path()), GENERIC_WRITE | DELETE,
                                  CREATE_NEW, 0, &security);
  LocalFree(security.lpSecurityDescriptor);
  if (file) mark_for_deletion(file, true);
  return file;
}

}  // namespace

struct OutputFile::State {
  fs::path given;
  /// Empty when writing straight to a device or a pipe.
  fs::path target;
  File file;
};

OutputFile::OutputFile(const fs::path& path, const std::vector<fs::path>&)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.given = path;
  File old = system::create_file(path, GENERIC_WRITE);
  if (!old && (errno != ENOENT || !path.has_filename())) throw_file_error(path, "write it");
  if (old && GetFileType(handle_of(old)) != FILE_TYPE_DISK) {
    state.file = std::move(old);
    return;
  }
  state.target = old ? final_path(old, path) : fs::absolute(path);
  state.file = open_successor(state.target, old);
  if (!state.file) throw_file_error(path, "write it");
}

OutputFile::OutputFile(OutputFile&&) noexcept = default;
OutputFile& OutputFile::operator=(OutputFile&&) noexcept = default;
OutputFile::~OutputFile() = default;

void OutputFile::write(std::string_view bytes) {
  if (!state_->file.append(bytes)) throw_file_error(state_->given, "write it");
}

void OutputFile::commit() {
  State& state = *state_;
  if (state.target.empty()) return;
  const File file = std::move(state.file);
  if (checked(FlushFileBuffers(handle_of(file))) && mark_for_deletion(file, false) &&
      replace(file, state.target)) {
    FlushFileBuffers(handle_of(file));  // This makes the new name last too.
    return;
  }
  mark_for_deletion(file, true);
  throw_file_error(state.given, "write it");
}

}  // namespace bayesift
