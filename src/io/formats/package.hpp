#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes/unpack.hpp"

// An office document is a zip file of parts, which refer to each other by links.

namespace bayesift::io {

/// The archive's path for a part, whose name is the same in any letter case.
std::optional<std::string> find_part(const Archive& archive, std::string_view name);

struct Link {
  std::string id;
  /// The end of its type's address: "worksheet".
  std::string type;
  /// The name of the part that it leads to.
  std::string target;
};

/// The links of a part, or with no name those of the package.
std::vector<Link> links_of(const Archive& archive, const std::string& part);

}  // namespace bayesift::io
