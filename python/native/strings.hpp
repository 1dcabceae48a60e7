#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bindings.hpp"

namespace bayesift::python {

/// A column of Python's or Arrow's strings as UTF-8 views, which stay valid without the GIL.
class Strings {
 public:
  /// What errors call an item, such as "text", and the number that they give to the first.
  struct Place {
    std::string_view what;
    std::size_t first_row;
  };

  Strings() = default;
  /// `column` is a list, a tuple or an Arrow column. With `tokens`, each item is a sequence of
  /// strings, to be joined for Tokens::given. Throws DataError for a missing or unfit item.
  Strings(nb::handle column, const Place& place, bool tokens = false);

  std::span<const std::string_view> views() const { return views_; }

 private:
  void join_tokens(const Place& place);

  nb::object items_;
  std::shared_ptr<const void> storage_;
  std::vector<std::string_view> views_;
};

}  // namespace bayesift::python
