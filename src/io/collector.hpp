#pragma once

#include <array>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "io/batch_builder.hpp"

namespace bayesift::io {

/// What came of one chunk.
struct Outcome {
  std::shared_ptr<const PlacedFeed> source;
  std::uint64_t lines = 0;
  std::uint64_t rows = 0;
  Diagnostics diagnostics = {};
  std::exception_ptr error = {};
};

/// What came of all the chunks.
struct Totals {
  std::uint64_t rows = 0;
  SkippedRows skipped;
  /// The rows that did not meet InputOptions::where.
  std::uint64_t filtered_rows = 0;
  /// Those that no list had set apart; the first few thousand, if there are more.
  LabelSet labels;
  std::vector<std::string> notes;
};

/// Takes the outcomes of numbered chunks in any order and enters them in theirs, so that lines get
/// their numbers, and the error reported is the first in the file, without workers waiting.
class Collector {
 public:
  explicit Collector(bool skips_bad_rows) : skips_bad_rows_(skips_bad_rows) {}

  void hand_in(std::uint64_t chunk, Outcome outcome);
  /// Waits until all the chunks before `chunk` are entered, and returns their rows. Returns nothing
  /// if one of them failed.
  std::optional<std::uint64_t> wait_for_turn(std::uint64_t chunk);
  bool has_entered(std::uint64_t chunks);
  /// Whether some chunk, entered or not, has failed.
  bool has_failure();

  /// Call this once every chunk is handed in. It throws the first error.
  Totals close();

 private:
  struct Mention {
    std::uint64_t rows = 0;
    std::string first_place;
  };

  void enter(const Outcome& outcome);

  bool skips_bad_rows_;
  std::mutex mutex_;
  std::condition_variable entered_more_;
  std::map<std::uint64_t, Outcome> waiting_;
  std::uint64_t entered_ = 0;
  bool has_failure_ = false;
  std::exception_ptr error_;
  std::shared_ptr<const PlacedFeed> source_;
  std::uint64_t lines_ = 0;
  std::array<Mention, kWarnings> mentions_;
  Totals totals_;
};

}  // namespace bayesift::io
