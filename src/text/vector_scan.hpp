#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "text/roles.hpp"

namespace bayesift {

/// The routines below work on whole blocks of this many bytes.
inline constexpr std::size_t kScanBlock = 64;

/// Writes the lower case and the role of each byte of `text` up to the first that is not plain, and
/// returns their number. It may overwrite one block more.
std::size_t fold_plain_ascii(std::string_view text, const AsciiRules& rules, char* folded,
                             Role* roles);

/// Writes where each token of `size` roles begins and ends, and returns their number. More than a
/// block of gaps must follow the roles, and each output needs room for a block more than that.
std::size_t find_tokens(const Role* roles, std::size_t size, std::uint32_t* begins,
                        std::uint32_t* ends);

}  // namespace bayesift
