#include "labelling/folder.hpp"

#include <fmt/core.h>

#include <array>
#include <fstream>
#include <optional>
#include <sstream>
#include <system_error>
#include <utility>

#include "bayesift/errors.hpp"
#include "bayesift/output_file.hpp"

namespace bayesift::labelling {
namespace {

namespace fs = std::filesystem;

constexpr std::array kDataFiles = {kRowsFile, kLabelsFile, kModelFile};

/// A new one is private, since it will hold someone's data.
void make_folder(const fs::path& path) {
  std::error_code error;
  const bool is_new = fs::create_directories(path, error);
  if (error) {
    throw FileError(fmt::format("{}: cannot make a folder of it: {}. Name another.", path.string(),
                                error.message()));
  }
  if (is_new) fs::permissions(path, fs::perms::owner_all, error);
}

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

}  // namespace

Folder::Folder(const fs::path& path) : path_(path), lock_(claim()) {
  if (!is_there(file(kRecordFile))) write(kRecordFile, "{}\n");
}

system::FileLock Folder::claim() const {
  make_folder(path_);
  if (!is_there(file(kRecordFile))) require_unused();
  std::optional<system::FileLock> lock = system::FileLock::try_lock(file(".lock"));
  if (!lock) {
    throw FileError(fmt::format(
        "{}: another bayesift is labelling in this folder. Use its page, or stop it first.",
        path_.string()));
  }
  return std::move(*lock);
}

void Folder::require_unused() const {
  for (const std::string_view name : kDataFiles) {
    if (!is_there(file(name))) continue;
    throw FileError(fmt::format("{}: labelling here would replace it. Move it out of the folder.",
                                file(name).string()));
  }
}

void Folder::remove_data() const {
  std::error_code ignored;  // `require_unused` tells of whatever stays.
  for (const std::string_view name : kDataFiles) fs::remove(file(name), ignored);
}

fs::path Folder::file(std::string_view name) const {
  fs::path path = path_ / name;
  if (std::error_code ignored; fs::is_symlink(path, ignored)) {
    throw FileError(
        fmt::format("{}: it is a symbolic link. Put the file itself there.", path.string()));
  }
  return path;
}

std::string Folder::read(std::string_view name) const {
  const std::ifstream input(file(name), std::ios::binary);
  if (!input) throw FileError(fmt::format("{}: cannot read it.", file(name).string()));
  std::ostringstream bytes;
  bytes << input.rdbuf();
  return std::move(bytes).str();
}

void Folder::write(std::string_view name, std::string_view bytes,
                   std::vector<fs::path> sources) const {
  if (is_there(file(kRowsFile))) sources.push_back(file(kRowsFile));
  OutputFile output(file(name), sources);
  output.write(bytes);
  output.commit();
}

std::string Folder::copy_aside() const {
  std::string aside;
  for (int number = 1; aside.empty() || is_there(file(aside)); ++number) {
    aside = fmt::format("earlier-{}", number);
  }
  make_folder(file(aside));
  for (const std::string_view name : {kRowsFile, kLabelsFile, kModelFile, kRecordFile}) {
    if (is_there(file(name))) write(fmt::format("{}/{}", aside, name), read(name));
  }
  return aside;
}

}  // namespace bayesift::labelling
