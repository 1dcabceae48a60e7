#include "base/file_access.hpp"

#include <dirent.h>
#include <fmt/core.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>

#include "base/strings.hpp"

namespace bayesift {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr const char* kAccessList = "system.posix_acl_access";

/// Empty if the file has none of that name.
std::string attribute(const fs::path& path, const char* name) {
  const ssize_t size = getxattr(path.c_str(), name, nullptr, 0);
  if (size <= 0) return {};
  std::string value(size, '\0');
  return getxattr(path.c_str(), name, value.data(), value.size()) == size ? value : "";
}

fs::path path_of(const Descriptor& file) { return fmt::format("/proc/self/fd/{}", file.get()); }

/// Works out which permission bits a file may keep, given its group and its access list.
class Readers {
 public:
  Readers(gid_t group, std::string access_list)
      : group_(group), access_list_(std::move(access_list)) {}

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
                                attribute(folder + name, kAccessList) == access_list_;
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

bool copy_access(const Descriptor& from, const Descriptor& to) {
  struct stat wanted {};
  struct stat given {};
  if (fstat(from.get(), &wanted) != 0 || fstat(to.get(), &given) != 0) return false;
  const bool has_owner = wanted.st_uid == given.st_uid && wanted.st_gid == given.st_gid;
  if (!has_owner && fchown(to.get(), wanted.st_uid, wanted.st_gid) != 0) return false;

  fremovexattr(to.get(), kAccessList);  // The folder may have handed one down.
  const fs::path old = path_of(from);
  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(std::max<ssize_t>(listxattr(old.c_str(), names.data(), names.size()), 0));
  bool has_list = true;
  for_each_piece(names, "\0"sv, [&](std::string_view piece) {
    if (piece.empty()) return;
    const std::string name(piece);
    const std::string value = attribute(old, name.c_str());
    const bool is_set = fsetxattr(to.get(), name.c_str(), value.data(), value.size(), 0) == 0;
    if (name == kAccessList) has_list = is_set;
  });
  fchmod(to.get(), wanted.st_mode);
  return has_list;
}

std::optional<fs::path> limit_readers(const Descriptor& file, const fs::path& replaced,
                                      const std::vector<fs::path>& sources) {
  struct stat status {};
  if (sources.empty() || fstat(file.get(), &status) != 0) return std::nullopt;
  Readers readers(status.st_gid, attribute(path_of(file), kAccessList));
  for (const fs::path& source : sources) {
    std::error_code error;
    if (fs::equivalent(source, replaced, error)) continue;
    readers.limit_to(source == "-" ? "/dev/stdin" : source.native());
    if ((status.st_mode & ~readers.allowed() & (S_IRGRP | S_IROTH)) == 0) continue;
    status.st_mode &= readers.allowed();
    if (fchmod(file.get(), status.st_mode) != 0) return source;
  }
  return std::nullopt;
}

}  // namespace bayesift
