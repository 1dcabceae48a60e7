#include "bindings.hpp"

NB_MODULE(_core, module) {
  using namespace bayesift::python;
  // Objects that a user's program still holds when it ends are no leak.
  nb::set_leak_warnings(false);
  module.attr("version") = BAYESIFT_VERSION;
  bind_errors(module);
  bind_run(module);
  bind_matrix(module);
  bind_options(module);
  bind_rows(module);
  bind_model(module);
  bind_trainer(module);
  bind_score(module);
  bind_results(module);
  bind_audit(module);
}
