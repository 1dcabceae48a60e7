#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "bayesift/system.hpp"

/// What the POSIX files share. On failure errno has the reason.
namespace bayesift::system {

inline int descriptor_of(const File& file) { return static_cast<int>(file.native()); }

// Who may use a file: posix_access.cpp.

/// Gives `to` the owner, group and mode in `wanted`, and the attributes of the file at `from`.
/// Returns false if the owner, the group or the access control list cannot be given.
bool copy_access(const struct stat& wanted, const std::filesystem::path& from, const File& to);

/// Takes its permissions from each class of users of `file` that may not read all of `sources`.
/// A source that is the file at `replaced` sets no limit. If the permissions cannot be changed, it
/// returns a source that is less readable.
std::optional<std::filesystem::path> limit_readers(
    const File& file, const std::filesystem::path& replaced,
    const std::vector<std::filesystem::path>& sources);

// Files without a name, which are gone however their process ends: posix_nameless.cpp.

File open_nameless(const std::filesystem::path& folder, mode_t mode);

/// Makes a nameless file of the folder of `target` appear there, in place of any other, in one
/// step.
bool give_name(const File& file, const std::filesystem::path& target);

/// Gives the file `old`, which is newly opened for writing, the bytes of a nameless file. That
/// takes more than one step, but only SIGKILL or a failing machine comes between them.
bool overwrite(const File& file, const File& old);

// What POSIX leaves open: linux.cpp, or plain_posix.cpp, which does without.

/// The folder whose entries stand for this process's descriptors.
std::filesystem::path descriptor_folder();
inline std::filesystem::path path_of(const File& file) {
  return descriptor_folder() / std::to_string(file.native());
}
/// Whether `path` stands for a file that some process has open, as /dev/fd/1 does.
bool is_descriptor(const std::filesystem::path& path);

/// Opens a file that has never had a name, or fails with EOPNOTSUPP.
File open_linkable(const std::filesystem::path& folder, mode_t mode);
/// Gives such a file a name that is free.
bool link_file(const File& file, const char* name);

/// The access control list as it is stored. Empty if the file has none.
std::string access_list(const std::filesystem::path& path);
/// Copies extended attributes. Returns false if the access control list cannot be given.
bool copy_attributes(const std::filesystem::path& from, const File& to);

/// Sets room aside without changing the file's size. Returns false if the disk is full.
bool reserve_room(const File& file, off_t size);

// These only save time.
void start_write_back(const File& file, off_t offset, off_t size);
void prefer_huge_pages(void* start, std::size_t size);
void tune_heap();

/// The program that opens an address as the user prefers.
const char* opener();

/// The least of the machine's memory and the process's own limits: posix.cpp.
std::uint64_t process_memory();

}  // namespace bayesift::system
