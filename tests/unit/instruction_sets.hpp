#pragma once

#include <gtest/gtest.h>

#include "base/simd.hpp"

namespace bayesift {

/// Runs `check` once with each instruction set of this processor active.
template <class Check>
void on_each_instruction_set(Check check) {
  struct Restore {
    InstructionSet before = active_instruction_set();
    ~Restore() { active_instruction_set() = before; }
  } const restore;
  for (const InstructionSet set : supported_instruction_sets()) {
    SCOPED_TRACE(name_of(set));
    active_instruction_set() = set;
    check();
  }
}

}  // namespace bayesift
