#pragma once

#include <cstdint>
#include <vector>

namespace bayesift {

/// What a mix is fitted on: cases in which the right class competes with some rivals. A row is one
/// case or, with several labels a row, one for each label against the class of all rows.
struct CaseBlock {
  struct Case {
    /// The index of the row among the grouped rows of the training set.
    std::uint32_t row;
    std::uint32_t right_class;
    std::uint32_t rivals_begin;
    std::uint32_t rivals_end;
    float weight;
    /// How many independent rows it stands for, and the share of its words that other rows have.
    float rows = 1;
    float known = 0;
  };
  struct Rival {
    std::uint32_t class_index;
    /// Its log prior less the right class's, plus `log_times`.
    float offset;
    /// The log of the number of classes that it stands for. It must win without that to be chosen.
    float log_times = 0;
  };

  /// The independent rows that gave no case, as their classes have no other rows.
  float lone_rows = 0;
  std::vector<Case> cases;
  std::vector<Rival> rivals;
  /// For each rival, one number for each score of the views: its own less that of the right class.
  std::vector<float> leads;
};

}  // namespace bayesift
