#include <fmt/core.h>

#include "cli/help.hpp"
#include "cli/layout.hpp"

namespace bayesift::cli {
namespace {

template <class Visit>
void for_each_option(const Described& verb, Visit visit) {
  for (const OptionGroup& group : verb.syntax.groups) {
    for (const Option& option : group.options) visit(option);
  }
}

/// The first sentence of `help`, without the characters that some shell would interpret.
std::string hint(std::string_view help) {
  std::string text(help.substr(0, help.find(". ")));
  std::erase_if(text, [](char letter) {
    return std::string_view("'\"\\[]:$`").find(letter) != std::string_view::npos;
  });
  if (text.ends_with('.')) text.pop_back();
  return text;
}

}  // namespace

std::string bash_completion() {
  std::string names;
  std::string options;
  std::string choices;
  for (const Described& verb : described_verbs()) {
    names += fmt::format("{} ", verb.name);
    options += fmt::format("      {}) words='--help", verb.name);
    for_each_option(verb, [&](const Option& option) {
      options += " --" + option.name;
      if (option.choices.empty()) return;
      choices += fmt::format("      '{} --{}') words='{}' ;;\n", verb.name, option.name,
                             joined(option.choices, " "));
    });
    options += "' ;;\n";
  }
  return fmt::format(R"sh(_bayesift() {{
  local words= option=$3
  [[ $option == = ]] && option=${{COMP_WORDS[COMP_CWORD - 2]}}
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  elif [[ $2 == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  else
    case "${{COMP_WORDS[1]}} $option" in
{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _bayesift bayesift
)sh",
                     names, options, choices);
}

std::string zsh_completion() {
  std::string names;
  std::string cases;
  for (const Described& verb : described_verbs()) {
    names += fmt::format("    '{}:{}'\n", verb.name, hint(verb.syntax.summary));
    cases += fmt::format("  {}) _arguments \\\n", verb.name);
    for_each_option(verb, [&](const Option& option) {
      const std::string action =
          option.choices.empty() ? "_files" : '(' + joined(option.choices, " ") + ')';
      cases += fmt::format(
          "    '--{}{}[{}]{}' \\\n", option.name, option.value_name.empty() ? "" : "=",
          hint(option.help),
          option.value_name.empty() ? "" : fmt::format(":{}:{}", option.value_name, action));
    });
    cases += "    '*:file:_files' ;;\n";
  }
  return fmt::format(R"sh(#compdef bayesift
if ((CURRENT == 2)); then
  local -a verbs=(
{}  )
  _describe verb verbs
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)sh",
                     names, cases);
}

std::string fish_completion() {
  std::string script;
  for (const Described& verb : described_verbs()) {
    script += fmt::format("complete -c bayesift -n __fish_use_subcommand -f -a {} -d '{}'\n",
                          verb.name, hint(verb.syntax.summary));
    for_each_option(verb, [&](const Option& option) {
      script +=
          fmt::format("complete -c bayesift -n '__fish_seen_subcommand_from {}' -l {} -d '{}'",
                      verb.name, option.name, hint(option.help));
      if (option.letter != 0) script += fmt::format(" -s {}", option.letter);
      if (!option.value_name.empty()) script += " -r";
      if (!option.choices.empty()) {
        script += fmt::format(" -f -a '{}'", joined(option.choices, " "));
      }
      script += '\n';
    });
  }
  return script;
}

}  // namespace bayesift::cli
