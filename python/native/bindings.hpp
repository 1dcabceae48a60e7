#pragma once

#include <nanobind/nanobind.h>

/// The extension `bayesift._core`: the library's public API, with Python's data turned into its
/// views. What users call is the Python package around it.
namespace bayesift::python {

namespace nb = nanobind;

void bind_errors(nb::module_& module);
void bind_run(nb::module_& module);
void bind_matrix(nb::module_& module);

}  // namespace bayesift::python
