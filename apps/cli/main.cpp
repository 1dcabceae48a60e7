#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <new>

#include "bayesift/errors.hpp"
#include "bayesift/system.hpp"
#include "cli/help.hpp"
#include "cli/verb.hpp"

namespace bayesift::cli {
namespace {

enum Status { kDone = 0, kBadData = 1, kBadUsage = 2 };

void end_on_lost_page() {
  ProgressBar::erase();
  system::write(system::Standard::error,
                "bayesift: a file was cut short, or its disk failed, while it was being read.\n");
  std::_Exit(kBadData);
}

std::unique_ptr<Verb> make_verb(std::string_view name) {
  std::vector<std::string> names;
  for (const VerbEntry& entry : all_verbs()) {
    if (entry.name == name) return entry.make();
    names.emplace_back(entry.name);
  }
  throw UsageError(
      fmt::format("'{}' is not a verb.{} See 'bayesift --help'.", name, suggestion(name, names)));
}

/// `arguments` are those after the program's name.
void run(std::span<char*> arguments, Console& console) {
  if (arguments.empty()) {
    console.print(overview());
    throw UsageError("a verb is missing.");
  }
  const std::string_view first = arguments[0];
  if (first == "--version") return console.print("bayesift " BAYESIFT_VERSION "\n");
  const bool wants_help = first == "help" || first == "--help" || first == "-h";
  if (wants_help && arguments.size() == 1) return console.print(overview());

  const std::string_view name = wants_help ? arguments[1] : first;
  const std::unique_ptr<Verb> verb = make_verb(name);
  Syntax syntax = verb->syntax();
  syntax.groups.push_back(console.options(syntax.counts_rows));
  if (wants_help || !parse(syntax, arguments)) return console.print(help(name, syntax));
  try {
    verb->run(console);
  } catch (const std::exception& error) {
    if (!console.has_saved()) throw;
    console.warn(fmt::format("the model is saved, but after that: {}", error.what()));
  }
  console.finish();
}

Status run_and_report(std::span<char*> arguments) {
  Console console;
  try {
    run(arguments, console);
    return kDone;
  } catch (const UsageError& error) {
    console.error(error.what());
    return kBadUsage;
  } catch (const std::bad_alloc&) {
    console.error("out of memory. Give the process more, or try fewer --threads or less data.");
  } catch (const std::exception& error) {
    console.error(error.what());
  }
  return kBadData;
}

/// Whoever starts the program by a double click gets the labelling page.
Status run_for_desktop(const std::filesystem::path& documents) {
  std::array<std::string, 3> words{"label", (documents / "bayesift").string(), "--open"};
  std::array arguments{words[0].data(), words[1].data(), words[2].data()};
  const Status status = run_and_report(arguments);
  if (status != kDone) {
    // The window would close before the error is read.
    system::write(system::Standard::error, "Press Enter to close this window.\n");
    std::getchar();
  }
  return status;
}

}  // namespace
}  // namespace bayesift::cli

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape)
  // Files that are being written vanish by themselves, so only the terminal needs cleaning up.
  bayesift::system::start_program(bayesift::cli::ProgressBar::erase,
                                  bayesift::cli::end_on_lost_page);
  if (const auto documents =
          count == 1 ? bayesift::system::documents_if_double_clicked() : std::nullopt) {
    return bayesift::cli::run_for_desktop(*documents);
  }
  return bayesift::cli::run_and_report(std::span(arguments, count).subspan(1));
}
