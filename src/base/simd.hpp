#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <string_view>
#include <vector>

namespace bayesift {

/// What vector routines are compiled for. `baseline` is NEON on AArch64 and scalar on x86-64.
enum class InstructionSet { baseline, sse4, avx2, avx512 };

std::string_view name_of(InstructionSet set);

/// Those that this processor has, the best last.
std::vector<InstructionSet> supported_instruction_sets();

/// The one in use: at first the best supported, or the one that $BAYESIFT_SIMD names if that is
/// supported. Tests store each supported one here in turn.
std::atomic<InstructionSet>& active_instruction_set();

template <class Function>
Function pick_variant(const std::array<Function, 4>& variants) {
  const auto set = active_instruction_set().load(std::memory_order_relaxed);
  const Function variant = variants[static_cast<std::size_t>(set)];
  return variant != nullptr ? variant : variants[0];
}

}  // namespace bayesift

/// The variant of a Highway routine for the active instruction set. It stands in for
/// HWY_DYNAMIC_DISPATCH, which needs libhwy.so: loading that calibrates a timer for 3 ms, more than
/// all the rest of a single prediction.
#define BAYESIFT_DISPATCH(name)                                                  \
  ::bayesift::pick_variant<decltype(&HWY_STATIC_DISPATCH(name))>(                \
      {&HWY_STATIC_DISPATCH(name), HWY_CHOOSE_SSE4(name), HWY_CHOOSE_AVX2(name), \
       HWY_CHOOSE_AVX3(name)})
