#pragma once

#include "bayesift/report.hpp"
#include "bindings.hpp"

namespace bayesift::python {

inline HtmlForm form_of(bool whole_page) {
  return whole_page ? HtmlForm::page : HtmlForm::fragment;
}

void bind_reports(nb::module_& module);

}  // namespace bayesift::python
