#include "bayesift/audit.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "options.hpp"
#include "rows.hpp"
#include "run.hpp"

namespace bayesift::python {

void bind_audit(nb::module_& module) {
  nb::class_<Suspect>(module, "Suspect")
      .def_ro("row", &Suspect::row)
      .def_ro("suggested", &Suspect::suggested)
      .def_ro("confidence", &Suspect::confidence);
  nb::class_<Audit>(module, "Audit")
      .def_ro("suspects", &Audit::suspects)
      .def_ro("conflicts", &Audit::conflicts);
  module.def(
      "audit",
      [](const HeldRows& rows, const Settings& settings, const Schema& schema, const Run& run) {
        return audit(rows.view(), settings.options, schema, run.execution());
      },
      NoGil());
}

}  // namespace bayesift::python
