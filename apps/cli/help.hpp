#pragma once

#include <string>
#include <string_view>

#include "cli/syntax.hpp"

/// The texts that are made from the verbs' declarations.
namespace bayesift::cli {

std::string overview();
std::string help(std::string_view verb, const Syntax& syntax);
/// In the man macros of roff.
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
