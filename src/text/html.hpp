#pragma once

#include <cstddef>
#include <string_view>

#include "text/utf8.hpp"

namespace bayesift {

/// A tag, comment or entity: how many bytes it has (0 if there is none), and what it stands for.
struct Markup {
  std::size_t size = 0;
  CodePoint character = ' ';
};

/// Recognises the HTML in one text. Asking at every place, in order, takes linear time in all.
class MarkupReader {
 public:
  explicit MarkupReader(std::string_view text) : text_(text) {}

  /// The markup that starts at byte `at`.
  Markup read(std::size_t at);

 private:
  std::size_t comment_size(std::string_view rest);

  std::string_view text_;
  bool comments_close_ = true;
};

}  // namespace bayesift
