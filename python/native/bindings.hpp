#pragma once

#include <nanobind/nanobind.h>

/// The extension `bayesift._core`: the library's public API, with Python's data turned into its
/// views. What users call is the Python package around it.
namespace bayesift::python {

namespace nb = nanobind;

/// Marks a function that touches no Python object, so that other threads run meanwhile.
using NoGil = nb::call_guard<nb::gil_scoped_release>;

template <class Work>
auto without_gil(Work work) {
  const nb::gil_scoped_release no_gil;
  return work();
}

void bind_errors(nb::module_& module);
void bind_run(nb::module_& module);
void bind_matrix(nb::module_& module);
void bind_options(nb::module_& module);
void bind_rows(nb::module_& module);
void bind_model(nb::module_& module);
void bind_trainer(nb::module_& module);
void bind_score(nb::module_& module);
void bind_results(nb::module_& module);
void bind_audit(nb::module_& module);

}  // namespace bayesift::python
