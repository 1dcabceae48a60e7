#include "cli/help.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/layout.hpp"
#include "cli/verb.hpp"

namespace bayesift::cli {
namespace {

constexpr std::string_view kPurpose = "a fast Naive Bayes text classifier that needs no tuning";
constexpr std::string_view kConventions =
    "DATA is a file (CSV, TSV, JSON Lines, JSON, fastText or xlsx, compressed or not), a folder, "
    "or "
    "- for standard input. The exit status is 0 when done, 1 for bad data or a bad model, and 2 "
    "for "
    "bad usage.";
constexpr std::size_t kHelpColumn = 30;

std::size_t page_width() { return std::clamp<std::size_t>(terminal_width(), 60, 100); }

std::string option_lines(const Option& option) {
  std::string heading = (option.letter != 0 ? "  " : "      ") + heading_of(option);
  heading += heading.size() + 2 > kHelpColumn ? '\n' + std::string(kHelpColumn, ' ')
                                              : std::string(kHelpColumn - heading.size(), ' ');
  return heading + wrapped(option.help, kHelpColumn, page_width()) + '\n';
}

/// One line of roff that prints as `text`.
std::string roff(std::string_view text) {
  std::string line = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\':
        line += "\\e";
        break;
      case '-':
        line += "\\-";
        break;
      case '\'':
        line += "\\(aq";
        break;
      default:
        line += letter;
    }
  }
  return line + '\n';
}

std::string manual_options(const OptionGroup& group) {
  std::string page;
  for (const Option& option : group.options) {
    page += ".TP\n.B " + roff(heading_of(option)) + roff(option.help);
  }
  return page;
}

std::string manual_verb(const Described& verb) {
  const Syntax& syntax = verb.syntax;
  std::string page = ".SS " + roff(fmt::format("bayesift {} {}", verb.name, syntax.usage)) +
                     roff(fmt::format("{} {}", syntax.summary, syntax.details)) + ".PP\n.EX\n";
  for (const std::string_view example : syntax.examples) page += roff(example);
  return page + ".EE\n";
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

std::string manual_page() {
  std::string page = fmt::format(
      ".TH BAYESIFT 1 \"\" \"bayesift {}\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\n"
      "bayesift \\- {}\n.SH SYNOPSIS\n.B bayesift\n.I VERB\n.RI [ OPTIONS ]\n"
      ".SH DESCRIPTION\n{}.SH VERBS\n",
      BAYESIFT_VERSION, kPurpose, roff(kConventions));
  // A verb's own group is called "Options". The others are shared, and stand once at the end.
  const std::vector<Described> verbs = described_verbs();
  std::vector<const OptionGroup*> shared;
  for (const Described& verb : verbs) {
    page += manual_verb(verb);
    std::vector<std::string_view> titles;
    for (const OptionGroup& group : verb.syntax.groups) {
      if (group.title == "Options") {
        page += manual_options(group);
        continue;
      }
      titles.push_back(group.title);
      if (std::ranges::count(shared, group.title, &OptionGroup::title) == 0)
        shared.push_back(&group);
    }
    page += ".PP\n" + roff(fmt::format("Shared options: {}.", joined(titles, ", ")));
  }
  page += ".SH SHARED OPTIONS\n";
  for (const OptionGroup* group : shared)
    page += ".SS " + roff(group->title) + manual_options(*group);
  return page;
}

}  // namespace bayesift::cli
