#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "bindings.hpp"

namespace bayesift::python {

/// Appends a view of each string of `column`, an object with Arrow's PyCapsule interface, and
/// returns what keeps them alive. A null becomes a view with no address. Throws TypeError for a
/// column that is not of strings.
std::shared_ptr<const void> view_arrow_strings(nb::handle column,
                                               std::vector<std::string_view>& views);

}  // namespace bayesift::python
