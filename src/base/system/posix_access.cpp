#include <dirent.h>
#include <unistd.h>

#include <memory>
#include <string>

#include "base/system/posix.hpp"

namespace bayesift::system {
namespace {

namespace fs = std::filesystem;

/// Works out which permission bits a file may keep, given its group and its access list.
class Readers {
 public:
  Readers(gid_t group, std::string list) : group_(group), access_list_(std::move(list)) {}

  mode_t allowed() const { return allowed_; }

  void limit_to(const std::string& source) {
    struct stat status {};
    if (stat(source.c_str(), &status) != 0) return;
    limit_to_file(status, source, "");
    if (S_ISDIR(status.st_mode)) limit_to_entries(source);
  }

 private:
  void limit_to_file(const struct stat& status, const std::string& folder, const char* name) {
    const bool is_stored = S_ISREG(status.st_mode) || S_ISDIR(status.st_mode);
    if (!is_stored || (status.st_mode & S_IROTH) != 0) return;
    // With an access list, the group's bits stand for everyone whom it names.
    const bool has_same_group = (status.st_mode & S_IRGRP) != 0 && status.st_gid == group_ &&
                                access_list(folder + name) == access_list_;
    allowed_ &= has_same_group ? S_IRWXU | S_IRWXG : S_IRWXU;
  }

  /// A link to a folder is not entered, since it may lead in a circle.
  void limit_to_entries(std::string path) {
    path += '/';
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
    while (const dirent* entry = folder && allowed_ != S_IRWXU ? readdir(folder.get()) : nullptr) {
      const char* name = entry->d_name;
      struct stat status {};
      if (name[0] == '.' || fstatat(dirfd(folder.get()), name, &status, 0) != 0) continue;
      limit_to_file(status, path, name);
      std::error_code error;
      if (S_ISDIR(status.st_mode) && !fs::is_symlink(path + name, error))
        limit_to_entries(path + name);
    }
  }

  gid_t group_;
  std::string access_list_;
  mode_t allowed_ = ALLPERMS;
};

}  // namespace

bool copy_access(const struct stat& wanted, const fs::path& from, const File& to) {
  struct stat given {};
  if (fstat(descriptor_of(to), &given) != 0) return false;
  const bool has_owner = wanted.st_uid == given.st_uid && wanted.st_gid == given.st_gid;
  if (!has_owner && fchown(descriptor_of(to), wanted.st_uid, wanted.st_gid) != 0) return false;
  const bool has_list = copy_attributes(from, to);
  fchmod(descriptor_of(to), wanted.st_mode);
  return has_list;
}

std::optional<fs::path> limit_readers(const File& file, const fs::path& replaced,
                                      const std::vector<fs::path>& sources) {
  struct stat status {};
  if (sources.empty() || fstat(descriptor_of(file), &status) != 0) return std::nullopt;
  Readers readers(status.st_gid, access_list(path_of(file)));
  for (const fs::path& source : sources) {
    std::error_code error;
    if (fs::equivalent(source, replaced, error)) continue;
    readers.limit_to(source == "-" ? "/dev/stdin" : source.native());
    if ((status.st_mode & ~readers.allowed() & (S_IRGRP | S_IROTH)) == 0) continue;
    status.st_mode &= readers.allowed();
    if (fchmod(descriptor_of(file), status.st_mode) != 0) return source;
  }
  return std::nullopt;
}

}  // namespace bayesift::system
