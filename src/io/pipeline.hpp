#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "bayesift/execution.hpp"
#include "bayesift/input.hpp"
#include "io/collector.hpp"

namespace bayesift::io {

struct Sources {
  const Request& request;
  const Schema& schema;
  std::size_t width;
  /// The size of all the sources; 0 if it is not known.
  std::uint64_t bytes;
  /// Gives each source in turn, and then null.
  std::function<std::shared_ptr<PlacedFeed>()> next_source;
};

/// Does Reader::read. Workers take turns to fetch a chunk, and then each parses and uses its own
/// while it is still in the cache.
Totals run_pipeline(const Sources& sources, const Reader::Visit& visit,
                    const Reader::Visit& in_order, const Execution& execution);

}  // namespace bayesift::io
