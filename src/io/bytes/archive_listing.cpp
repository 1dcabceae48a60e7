#include "io/bytes/archive_listing.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace bayesift::io {
namespace {

namespace fs = std::filesystem;

constexpr int kLongestChain = 8;

std::string key_of(const fs::path& path) { return path.lexically_normal().generic_string(); }

}  // namespace

void ArchiveListing::add(Archive::File file) {
  Item& item = items_[key_of(file.path)];
  item.file = std::move(file);
  item.target.clear();
}

void ArchiveListing::add_hard_link(const std::string& path, const std::string& target) {
  const auto found = items_.find(key_of(target));
  Item item;
  item.file.entry = Archive::kNowhere;
  if (found != items_.end()) item = found->second;
  item.file.path = path;
  items_[key_of(path)] = std::move(item);
}

void ArchiveListing::add_symbolic_link(const std::string& path, const std::string& target) {
  add({path, Archive::kNowhere, 0});
  items_[key_of(path)].target = key_of(fs::path(path).parent_path() / target);
}

std::vector<Archive::File> ArchiveListing::finish() const {
  std::vector<Archive::File> files;
  for (const auto& [key, item] : items_) {
    const Item* end = &item;
    for (int step = 0; step < kLongestChain && !end->target.empty(); ++step) {
      if (const auto next = items_.find(end->target); next != items_.end()) end = &next->second;
    }
    files.push_back({item.file.path, end->file.entry, end->file.size});
  }
  std::ranges::stable_sort(files, {}, &Archive::File::entry);
  return files;
}

}  // namespace bayesift::io
