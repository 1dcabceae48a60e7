#include <fmt/core.h>

#include <algorithm>

#include "cli/help.hpp"
#include "cli/layout.hpp"

namespace bayesift::cli {
namespace {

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
      if (std::ranges::count(shared, group.title, &OptionGroup::title) == 0) {
        shared.push_back(&group);
      }
    }
    page += ".PP\n" + roff(fmt::format("Shared options: {}.", joined(titles, ", ")));
  }
  page += ".SH SHARED OPTIONS\n";
  for (const OptionGroup* group : shared) {
    page += ".SS " + roff(group->title) + manual_options(*group);
  }
  return page;
}

}  // namespace bayesift::cli
