#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <new>

#include "bayesift/errors.hpp"
#include "cli/heap.hpp"
#include "cli/help.hpp"
#include "cli/verb.hpp"

namespace bayesift::cli {
namespace {

enum Status { kDone = 0, kBadData = 1, kBadUsage = 2 };

/// Files being written have no name yet, so there is nothing to clean up but the terminal.
void end_by_signal(int number) {
  ProgressBar::erase();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void end_on_lost_page(int) {
  constexpr std::string_view kMessage =
      "bayesift: a file was cut short, or its disk failed, while it was being read.\n";
  ProgressBar::erase();
  [[maybe_unused]] const auto written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(kBadData);
}

void handle_signals() {
  for (const int number : {SIGINT, SIGTERM}) {
    if (std::signal(number, end_by_signal) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  std::signal(SIGPIPE, end_by_signal);
  std::signal(SIGBUS, end_on_lost_page);
  std::signal(SIGXFSZ, SIG_IGN);  // A write past `ulimit -f` then fails like any other.
}

/// A file would otherwise take the number of a closed stream, and get what is printed to it.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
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

}  // namespace
}  // namespace bayesift::cli

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape)
  bayesift::cli::fill_closed_streams();
  bayesift::cli::handle_signals();
  bayesift::cli::use_huge_pages_for_heap();
  return bayesift::cli::run_and_report(std::span(arguments, count).subspan(1));
}
