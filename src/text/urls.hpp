#pragma once

#include <span>
#include <string_view>

#include "text/roles.hpp"

namespace bayesift {

/// Turns each web address of a folded `text` into a gap.
void blank_urls(std::string_view text, std::span<Role> roles);

}  // namespace bayesift
