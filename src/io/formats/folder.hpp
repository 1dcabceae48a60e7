#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes/unpack.hpp"
#include "io/formats/table.hpp"

namespace bayesift::io {

/// A table of the files in a folder: "file", "text" and, as "label", the sub-folder of each.
std::unique_ptr<Table> open_folder(const std::string& path, const Request& request);
std::unique_ptr<Table> open_folder(const Archive& archive, const std::string& name,
                                   const Request& request);

/// The paths of the files in `archive` that are named as tables.
std::vector<std::string> tables_in(const Archive& archive);

/// The file of an archive that is the data, which is `wanted` if it has that; nothing if the
/// archive is a folder of texts. Throws Unreadable if that is unclear.
std::optional<std::string> find_data_file(const Archive& archive, const std::string& wanted);

/// Whether `path` is, or lies in, something that a file manager made for itself.
bool is_hidden(std::string_view path);

}  // namespace bayesift::io
