#include "run.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <charconv>
#include <cstdlib>
#include <cstring>

#include "bayesift/option_spec.hpp"

namespace bayesift::python {
namespace {

using namespace nb::literals;
using namespace std::chrono_literals;

unsigned threads_of_environment() {
  unsigned threads = 0;
  if (const char* text = std::getenv("OMP_NUM_THREADS")) {
    std::from_chars(text, text + std::strlen(text), threads);
  }
  return threads;
}

}  // namespace

Run::Run(std::optional<unsigned> threads, std::optional<bool> show_progress,
         const std::optional<std::string>& max_memory)
    : execution_{threads ? *threads : threads_of_environment(),
                 [this](const Progress& progress) { report(progress); },
                 max_memory ? parse_size("max-memory", *max_memory) : 0},
      show_progress_(show_progress) {}

void Run::report(const Progress& progress) {
  // Taking the GIL may mean waiting for another thread, so it is done seldom.
  const Clock::time_point now = Clock::now();
  if (now - last_report_ < 50ms) return;
  last_report_ = now;
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  if (show_progress_ == false || now - start_ < 1s) return;
  if (!bar_) bar_ = nb::module_::import_("bayesift._progress").attr("Bar")(show_progress_);
  const Progress shown = headline_.empty() ? progress : Progress{headline_};
  bar_.attr("show")(shown.stage, shown.done, shown.total);
}

void Run::announce(std::string headline) {
  headline_ = std::move(headline);
  if (!headline_.empty()) report({});
}

void Run::close() {
  if (bar_) bar_.attr("close")();
}

void bind_run(nb::module_& module) {
  nb::class_<Run>(module, "Run")
      .def(nb::init<std::optional<unsigned>, std::optional<bool>,
                    const std::optional<std::string>&>(),
           "threads"_a.none(), "show_progress"_a.none(), "max_memory"_a.none() = nb::none())
      .def("announce", &Run::announce)
      .def(
          "__enter__", [](Run& run) { return &run; }, nb::rv_policy::none)
      .def(
          "__exit__", [](Run& run, nb::handle, nb::handle, nb::handle) { run.close(); },
          "kind"_a.none(), "error"_a.none(), "trace"_a.none());
}

}  // namespace bayesift::python
