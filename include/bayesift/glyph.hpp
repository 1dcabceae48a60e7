#pragma once

#include <cstddef>
#include <string_view>

namespace bayesift {

/// A character's length in UTF-8, and its width on a terminal.
struct Glyph {
  std::size_t bytes = 1;
  std::size_t cells = 1;
};

/// `text` must not be empty. A byte that is not UTF-8 is a glyph by itself.
Glyph first_glyph(std::string_view text);

}  // namespace bayesift
