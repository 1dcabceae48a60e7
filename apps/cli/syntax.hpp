#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/option_spec.hpp"

namespace bayesift::cli {

struct Option {
  /// The long name, without its dashes.
  std::string name;
  /// What help calls its value, such as "FILE". A flag has none.
  std::string value_name;
  std::string help;
  /// Gets each value given, or "true" for a flag.
  std::function<void(const std::string&)> set;
  char letter = 0;
  bool required = false;
  std::vector<std::string_view> choices = {};
  /// Whether it may be given several values. Any other option is refused the second one.
  bool repeats = false;
};

struct OptionGroup {
  /// Help leaves out a group that has none.
  std::string_view title;
  std::vector<Option> options;
};

/// All that a verb takes. The parser, the help, the manual and shell completion are made from it.
struct Syntax {
  std::string_view summary;
  /// What follows the verb's name.
  std::string_view usage;
  std::string_view details;
  std::vector<std::string_view> examples;
  std::vector<OptionGroup> groups;
  /// Gets each argument that is not an option. Empty if the verb takes none.
  std::function<void(const std::string&)> add_operand = {};
  /// Whether it takes --max-memory.
  bool counts_rows = false;
};

/// Hands each argument to its option, in order. `arguments` starts with the verb's name. Returns
/// false if they ask for help. Throws UsageError.
bool parse(const Syntax& syntax, std::span<char*> arguments);

/// " Did you mean 'X'?" for the nearest of `candidates`, or nothing if none is near.
std::string suggestion(std::string_view typed, std::span<const std::string> candidates);

// Each throws UsageError, naming `option`, for a value that it does not take.
std::uint64_t parse_count(std::string_view option, std::string_view value, std::uint64_t least,
                          std::uint64_t most = UINT32_MAX);
/// Takes a number from 0 to 1, or a percentage such as "25%".
double parse_share(std::string_view option, std::string_view value);

// Makers of an Option that stores its value in `target`, which must outlive it.

Option flag_option(const std::string& name, bool& target, std::string help);
Option text_option(const std::string& name, std::string value_name, std::string& target,
                   std::string help, char letter = 0);
Option required(Option option);
Option repeatable(Option option);

template <class Target>
Option count_option(const std::string& name, Target& target, std::uint64_t least, std::string help,
                    std::uint64_t most = UINT32_MAX) {
  return {name, "N", std::move(help), [=, &target](const std::string& value) {
            target = parse_count(name, value, least, most);
          }};
}

template <class Target>
Option share_option(const std::string& name, Target& target, std::string help) {
  return {name, "P", std::move(help),
          [=, &target](const std::string& value) { target = parse_share(name, value); }};
}

}  // namespace bayesift::cli
