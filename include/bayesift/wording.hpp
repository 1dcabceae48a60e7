#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// Numbers as the library's messages and reports give them, so that a front end's can match.
namespace bayesift {

/// "25,000"
std::string grouped(std::uint64_t number);

/// "1 row", "25,000 rows", "2 classes"
std::string counted(std::uint64_t number, std::string_view noun);

}  // namespace bayesift
