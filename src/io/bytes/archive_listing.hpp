#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "io/bytes/unpack.hpp"

namespace bayesift::io {

/// Works out from an archive's entries which files unpacking it would give: a later entry replaces
/// an earlier one of its path, and a link stands for the file that it leads to.
class ArchiveListing {
 public:
  void add(Archive::File file);
  void add_hard_link(const std::string& path, const std::string& target);
  void add_symbolic_link(const std::string& path, const std::string& target);

  /// Returns the files in the order of their entries.
  std::vector<Archive::File> finish() const;

 private:
  struct Item {
    Archive::File file = {};
    /// The key of the item that a symbolic link leads to.
    std::string target = {};
  };

  /// Each item is filed under its path in normal form.
  std::map<std::string, Item> items_;
};

}  // namespace bayesift::io
