#pragma once

#include <string>
#include <string_view>

#include "cli/syntax.hpp"

/// The texts that are made from the verbs' declarations.
namespace bayesift::cli {

inline constexpr std::string_view kPurpose =
    "a fast Naive Bayes text classifier that needs no tuning";
inline constexpr std::string_view kConventions =
    "DATA is a file (CSV, TSV, JSON Lines, JSON, fastText or xlsx, compressed or not), a folder, "
    "or - for standard input. The exit status is 0 when done, 1 for bad data or a bad model, and "
    "2 for bad usage.";

std::string overview();
std::string help(std::string_view verb, const Syntax& syntax);
/// Returns the manual page, in the man macros of roff.
std::string manual_page();

std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

/// "-m, --model MODEL"
std::string heading_of(const Option& option);

/// A verb with the options that help shows. They can be read, but no longer set.
struct Described {
  std::string_view name;
  Syntax syntax;
};
std::vector<Described> described_verbs();

}  // namespace bayesift::cli
