#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "base/arena.hpp"

// These find where JSON values end, and leave checking them to the parser. An end is just past the
// value, or npos if the text ends first.
namespace bayesift::io {

inline constexpr auto kNowhere = std::string_view::npos;

/// The first position from `at` on that holds none of `bytes`, or the text's size.
std::size_t skip(std::string_view text, std::size_t at, std::string_view bytes = " \t\r\n");

/// The string may be in single quotes too, as Python writes one.
std::size_t end_of_string(std::string_view text, std::size_t open);

/// Throws Unreadable for a value that is nested far past the limit.
std::size_t end_of_value(std::string_view text, std::size_t at);

/// What a string of JSON or Python says, given with its quotes. It is copied only if it has
/// escapes. Half of a surrogate pair becomes U+FFFD.
std::string_view unquoted(std::string_view string, Arena& arena);

inline bool is_container(std::string_view value) {
  return value.starts_with('{') || value.starts_with('[');
}

/// The first byte of an array's first item, which tells its type; 0 if `value` is no array.
char first_in_array(std::string_view value);

/// The JSON text of a member of an object, or of an item of an array, which has no key.
struct JsonMember {
  std::string_view key;
  std::string_view value;
};

/// Goes through the object or array that `text` starts with.
class JsonMembers {
 public:
  explicit JsonMembers(std::string_view text) : text_(text) {}

  /// Nothing at the end, and where the text is broken or cut short.
  std::optional<JsonMember> next();
  /// What `next` will give, but with all the text that follows the value, whose end is not sought.
  std::optional<JsonMember> peek();
  /// Once `next` has given nothing: the end of the object or array, or npos if it has none.
  std::size_t end() const;

 private:
  std::string_view text_;
  std::size_t at_ = 1;
};

}  // namespace bayesift::io
