#pragma once

#include "labelling/project.hpp"
#include "serve.hpp"

namespace bayesift::server {

/// Serves the page on which `project` is labelled, as `serve` does its own. It makes a token, which
/// is part of the address that ServeOptions::on_ready gets.
void serve_labelling(labelling::Project& project, ServeOptions options);

}  // namespace bayesift::server
