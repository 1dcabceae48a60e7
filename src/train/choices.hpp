#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "train/leave_one_out.hpp"

namespace bayesift {

/// What a mix is fitted on: cases in which the right class competes with some rivals. A row is one
/// case or, with several labels a row, one for each label against the class of all rows.
struct Choices {
  struct Case {
    /// Into the tuning rows.
    std::uint32_t row;
    std::uint32_t right_class;
    std::uint32_t rivals_begin;
    std::uint32_t rivals_end;
    float weight;
  };
  struct Rival {
    std::uint32_t class_index;
    /// Its log prior less the right class's, plus `log_times`.
    float offset;
    /// The log of the number of classes that it stands for. It must win without that to be chosen.
    float log_times = 0;
  };

  std::vector<Case> cases;
  std::vector<Rival> rivals;
  /// For each rival, ViewLayout::width numbers: its views less those of the right class.
  std::vector<float> leads;
};

/// Where the views of tuning rows come from.
struct ViewSource {
  const Families& families;
  const Description& description;
  bool rows_are_counted;
  /// Row after row, the SVM's held-out score for each class; empty without an SVM.
  std::span<const float> svm_scores = {};
};

inline constexpr std::size_t kRowsPerChunk = 128;

/// The cases of `rows`, in chunks that do not depend on the number of threads. With many classes
/// the strongest rivals are kept, and a few stand for the rest.
std::vector<Choices> list_choices(std::span<const TuningRow> rows, const ViewSource& source,
                                  const Execution& execution);

}  // namespace bayesift
