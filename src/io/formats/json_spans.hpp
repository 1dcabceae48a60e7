#pragma once

#include <cstddef>
#include <string_view>

// These find where JSON values end, and leave checking them to the parser. An end is just past the
// value, or npos if the text ends first.
namespace bayesift::io {

/// The first position from `at` on that holds none of `bytes`, or the text's size.
std::size_t skip(std::string_view text, std::size_t at, std::string_view bytes = " \t\r\n");

std::size_t end_of_string(std::string_view text, std::size_t open);

/// Throws Unreadable for a value that is nested far past the limit.
std::size_t end_of_value(std::string_view text, std::size_t at);

}  // namespace bayesift::io
