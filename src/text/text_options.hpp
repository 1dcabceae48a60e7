#pragma once

#include <string_view>

namespace bayesift {

/// Throws UsageError unless `locale` is empty or has letter cases of its own.
void check_locale(std::string_view locale);

}  // namespace bayesift
