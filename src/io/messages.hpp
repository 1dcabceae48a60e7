#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "bayesift/wording.hpp"

/// Pieces of messages. What they take from the data is short and safe for a terminal.
namespace bayesift::io {

/// The first `most` bytes of `text` or a little less, with an ellipsis if there is more.
std::string shortened(std::string_view text, std::size_t most);

std::string in_quotes(std::string_view text);

/// The first few of `items` in quotes, and how many more there are.
std::string listed(std::span<const std::string> items);

}  // namespace bayesift::io
