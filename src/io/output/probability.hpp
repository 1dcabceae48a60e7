#pragma once

#include <string>

namespace bayesift::io {

/// Appends `probability` as printf's "%g" would, with six digits.
void append_probability(std::string& out, double probability);

}  // namespace bayesift::io
