#pragma once

#include <cstdint>

namespace bayesift {

/// How often a feature occurs in a class.
struct ClassCount {
  std::uint32_t class_index;
  double count;
};

}  // namespace bayesift
