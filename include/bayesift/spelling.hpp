#pragma once

#include <string>
#include <string_view>

namespace bayesift {

/// The one spelling of a label or a category, whichever program wrote it. It is trimmed; `True` and
/// `TRUE` are `true`, and likewise `false`; `1.0` is `1`; and `1e-05` is `0.00001`. All else stays,
/// so `007` is not `7`, nor `1.10` `1.1`. The result may point into `value` or into `room`.
std::string_view spelled(std::string_view value, std::string& room);

inline std::string spelled(std::string_view value) {
  std::string room;
  return std::string(spelled(value, room));
}

}  // namespace bayesift
