#include "io/formats/package.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <filesystem>

#include "io/formats/xml.hpp"

namespace bayesift::io {
namespace {

namespace fs = std::filesystem;

/// A form that is the same for all the ways to write a part's name.
std::string part_key(std::string_view name) {
  std::string key;
  for (std::size_t at = 0; at < name.size(); ++at) {
    auto byte = static_cast<std::uint8_t>(name[at]);
    if (byte == '%' && at + 2 < name.size()) {
      const char* const end = &name[at] + 3;
      if (std::from_chars(&name[at + 1], end, byte, 16).ptr == end) at += 2;
    }
    key += static_cast<char>(byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte);
  }
  return key.starts_with('/') ? key.substr(1) : key;
}

}  // namespace

std::optional<std::string> find_part(const Archive& archive, std::string_view name) {
  const std::string key = part_key(name);
  for (const Archive::File& file : archive.files()) {
    if (part_key(file.path) == key) return file.path;
  }
  return std::nullopt;
}

std::vector<Link> links_of(const Archive& archive, const std::string& part) {
  const fs::path folder = fs::path(part).parent_path();
  const auto list = find_part(
      archive,
      (folder / "_rels" / (fs::path(part).filename().string() + ".rels")).generic_string());
  std::vector<Link> links;
  if (!list) return links;
  const auto on_link = [&](const XmlTag& tag) {
    std::string target(tag["Target"]);
    if (target.empty()) return;
    std::ranges::replace(target, '\\', '/');
    const std::string_view type = tag["Type"];
    links.push_back({std::string(tag["Id"]), std::string(type.substr(type.rfind('/') + 1)),
                     (folder / target).lexically_normal().relative_path().generic_string()});
  };
  XmlReader(archive.open(*list), {on_link}).read_all();
  return links;
}

}  // namespace bayesift::io
