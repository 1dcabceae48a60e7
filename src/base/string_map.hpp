#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <string>
#include <string_view>

namespace bayesift {

struct StringHash : boost::hash<std::string_view> {
  using is_transparent = void;
};

/// A hash table that owns its keys, and finds one by a view without making a string.
template <class Value>
using StringMap = boost::unordered_flat_map<std::string, Value, StringHash, std::equal_to<>>;

}  // namespace bayesift
