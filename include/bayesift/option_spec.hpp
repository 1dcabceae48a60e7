#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace bayesift {

/// How an option's value is written as text.
enum class OptionType {
  flag,     ///< "true" or "false"
  integer,  ///< decimal digits
  real,     ///< a decimal number
  choice,   ///< one of OptionSpec::choices
  text,     ///< any string
  list,     ///< strings joined by line feeds
};

/// The one declaration of a field of `Settings`. The command line, the Python package and the model
/// file all go through it. The default is `get(Settings{})`.
template <class Settings>
struct OptionSpec {
  std::string_view name;  ///< As on the command line, without the dashes: "min-count".
  OptionType type;
  std::string_view help;
  std::vector<std::string_view> choices;
  std::function<std::string(const Settings&)> get;
  /// Throws UsageError, naming the option and what it takes, for a value out of range.
  std::function<void(Settings&, std::string_view)> set;
};

/// The bytes of a size such as "500KB" or "2 GiB". Throws UsageError, naming `option`.
std::uint64_t parse_size(std::string_view option, std::string_view value);

}  // namespace bayesift
