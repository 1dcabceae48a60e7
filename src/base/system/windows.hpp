#pragma once

#define NOMINMAX 1
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "bayesift/system.hpp"

/// What the Windows files share.
namespace bayesift::system {

constexpr DWORD kSharedWithAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

inline HANDLE handle_of(const File& file) { return reinterpret_cast<HANDLE>(file.native()); }

/// Puts the reason for a failure in errno, and returns `succeeded`.
bool checked(BOOL succeeded);

File create_file(const std::filesystem::path& path, DWORD access, DWORD creation = OPEN_EXISTING,
                 DWORD flags = 0, SECURITY_ATTRIBUTES* security = nullptr);

/// A name in `folder` that no file has.
std::filesystem::path unused_name(const std::filesystem::path& folder);

}  // namespace bayesift::system
