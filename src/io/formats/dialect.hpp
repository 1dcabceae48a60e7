#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "io/formats/scanner.hpp"
#include "io/request.hpp"

namespace bayesift::io {

/// How well a dialect reads a sample.
struct Fit {
  Dialect dialect;
  Scan scan = {};
  /// The records that are not blank, and their commonest number of cells.
  std::size_t rows = 0;
  std::size_t width = 0;
  /// The rows with a fault or another number of cells.
  std::size_t misfits = 0;
  /// Whether a cell has a quote that is not at either end.
  bool has_inner_quote = false;

  double share() const { return rows == 0 ? 0 : 1 - static_cast<double>(misfits) / rows; }
};

/// Settles what quotes mean in a file. The first that tells may come at any depth, so each chunk
/// is shown to the sniffer before it is cut, at the cost of a search for one byte.
class QuoteSniffer {
 public:
  /// A `width` of 0 is not known.
  QuoteSniffer(const InputOptions& input, std::size_t width)
      : may_be_text_(input.quote.empty()), width_(width) {}

  /// Changes `dialect` if `bytes`, which begin with a record, show it to be wrong.
  void review(std::string_view bytes, Extent extent, Dialect& dialect);

 private:
  bool may_be_text_;
  bool may_be_escaped_ = true;
  std::size_t width_;
};

/// The dialect with that delimiter and within the options which reads `sample` best.
Fit best_fit(std::string_view sample, Extent extent, const std::string& delimiter,
             const InputOptions& input);

}  // namespace bayesift::io
