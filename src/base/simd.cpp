#include "base/simd.hpp"

#include <cstdlib>

namespace bayesift {
namespace {

InstructionSet first_choice() {
  const std::vector<InstructionSet> supported = supported_instruction_sets();
  if (const char* wanted = std::getenv("BAYESIFT_SIMD")) {
    for (const InstructionSet set : supported) {
      if (name_of(set) == wanted) return set;
    }
  }
  return supported.back();
}

}  // namespace

std::string_view name_of(InstructionSet set) {
  constexpr std::array names = {"baseline", "sse4", "avx2", "avx512"};
  return names[static_cast<std::size_t>(set)];
}

std::vector<InstructionSet> supported_instruction_sets() {
  std::vector sets = {InstructionSet::baseline};
#ifdef __x86_64__
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("pclmul") ||
      !__builtin_cpu_supports("aes")) {
    return sets;
  }
  sets.push_back(InstructionSet::sse4);
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") ||
      !__builtin_cpu_supports("fma")) {
    return sets;
  }
  sets.push_back(InstructionSet::avx2);
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl")) {
    sets.push_back(InstructionSet::avx512);
  }
#endif
  return sets;
}

std::atomic<InstructionSet>& active_instruction_set() {
  static std::atomic<InstructionSet> active = first_choice();
  return active;
}

}  // namespace bayesift
