#include "cli/help.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/layout.hpp"
#include "cli/verb.hpp"

namespace bayesift::cli {
namespace {

constexpr std::size_t kHelpColumn = 30;

std::size_t page_width() { return std::clamp<std::size_t>(terminal_width(), 60, 100); }

std::string option_lines(const Option& option) {
  std::string heading = (option.letter != 0 ? "  " : "      ") + heading_of(option);
  heading += heading.size() + 2 > kHelpColumn ? '\n' + std::string(kHelpColumn, ' ')
                                              : std::string(kHelpColumn - heading.size(), ' ');
  return heading + wrapped(option.help, kHelpColumn, page_width()) + '\n';
}

}  // namespace

std::string heading_of(const Option& option) {
  return fmt::format("{}--{}{}{}", option.letter != 0 ? fmt::format("-{}, ", option.letter) : "",
                     option.name, option.value_name.empty() ? "" : " ", option.value_name);
}

std::vector<Described> described_verbs() {
  std::vector<Described> verbs;
  Console console;
  for (const VerbEntry& entry : all_verbs()) {
    Syntax syntax = entry.make()->syntax();
    syntax.groups.push_back(console.options(syntax.counts_rows));
    std::erase_if(syntax.groups, [](const OptionGroup& group) { return group.title.empty(); });
    verbs.push_back({entry.name, std::move(syntax)});
  }
  return verbs;
}

std::string overview() {
  std::string text = fmt::format("bayesift: {}\n\nUsage: bayesift VERB [OPTIONS]\n\n", kPurpose);
  for (const Described& verb : described_verbs()) {
    text += fmt::format("  {:<10}{}\n", verb.name, wrapped(verb.syntax.summary, 12, page_width()));
  }
  return text +
         fmt::format(
             "\nExample:\n"
             "  bayesift train reviews.csv -o reviews.bsm\n"
             "  bayesift predict -m reviews.bsm -t \"Broke after two days\"\n\n{}\n\n"
             "'bayesift VERB --help' lists a verb's options; --version prints the version.\n",
             wrapped(kConventions, 0, page_width()));
}

std::string help(std::string_view verb, const Syntax& syntax) {
  std::string text =
      fmt::format("Usage: bayesift {} {}\n\n{}\n\n{}:\n", verb,
                  wrapped(syntax.usage, 17 + verb.size(), page_width()),
                  wrapped(fmt::format("{} {}", syntax.summary, syntax.details), 0, page_width()),
                  syntax.examples.size() == 1 ? "Example" : "Examples");
  for (const std::string_view example : syntax.examples) text += fmt::format("  {}\n", example);
  for (const OptionGroup& group : syntax.groups) {
    if (group.title.empty()) continue;
    text += fmt::format("\n{}:\n", group.title);
    for (const Option& option : group.options) text += option_lines(option);
  }
  return text;
}

}  // namespace bayesift::cli
