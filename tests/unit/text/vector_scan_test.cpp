#include "text/vector_scan.hpp"

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <utility>
#include <vector>

#include "instruction_sets.hpp"
#include "text/characters.hpp"

namespace bayesift {
namespace {

using Folded = std::pair<std::string, std::vector<Role>>;
using Bounds = std::pair<std::vector<std::uint32_t>, std::vector<std::uint32_t>>;

Folded plain_fold(std::string_view text, const AsciiRules& rules) {
  Folded folded;
  for (const char byte : text) {
    if (!rules.is_plain(byte)) break;
    folded.first.push_back(byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte);
    folded.second.push_back(rules.role_of(byte));
  }
  return folded;
}

Folded vector_fold(std::string_view text, const AsciiRules& rules) {
  const std::vector<char> exact(text.begin(), text.end());  // So that a sanitizer sees an overread.
  std::string bytes(text.size() + kScanBlock, '\0');
  std::vector<Role> roles(bytes.size());
  bytes.resize(fold_plain_ascii({exact.data(), exact.size()}, rules, bytes.data(), roles.data()));
  roles.resize(bytes.size());
  return {bytes, roles};
}

Bounds plain_bounds(const std::vector<Role>& roles) {
  const auto role = [&](std::size_t at) { return at < roles.size() ? roles[at] : Role::gap; };
  Bounds bounds;
  for (std::size_t at = 0; at < roles.size();) {
    const Role first = roles[at++];
    if (first == Role::gap) continue;
    bounds.first.push_back(at - 1);
    if (first == Role::word) {
      while (role(at) == Role::word || (role(at) == Role::apostrophe && role(at + 1) == Role::word))
        ++at;
    }
    while (role(at) == Role::tail) ++at;
    bounds.second.push_back(at);
  }
  return bounds;
}

Bounds vector_bounds(std::vector<Role> roles) {
  const std::size_t size = roles.size();
  roles.resize(size + kScanBlock + 1, Role::gap);
  std::vector<std::uint32_t> begins(size + kScanBlock);
  std::vector<std::uint32_t> ends(size + kScanBlock);
  begins.resize(find_tokens(roles.data(), size, begins.data(), ends.data()));
  ends.resize(begins.size());
  return {begins, ends};
}

TEST(VectorScan, FoldsAsItsPlainTwinDoes) {
  on_each_instruction_set([] {
    std::mt19937 random(1);
    for (int round = 0; round < 1500; ++round) {
      AsciiRules rules = Characters(static_cast<Tokens>(round % 5)).ascii_rules();
      if (round % 4 == 0) rules.stops[round % 3] = '<';
      std::string text(random() % 200, ' ');
      for (char& byte : text)
        byte = static_cast<char>(random() % (random() % 150 == 0 ? 256 : 128));
      ASSERT_EQ(vector_fold(text, rules), plain_fold(text, rules)) << round;
    }
  });
}

TEST(VectorScan, FindsTokensAsItsPlainTwinDoes) {
  on_each_instruction_set([] {
    std::mt19937 random(2);
    for (int round = 0; round < 1500; ++round) {
      std::vector<Role> roles(random() % 260);
      const unsigned choices = 4 + round % 12;  // The surplus is words, so their length varies.
      Role last = Role::gap;
      for (Role& role : roles) {
        const unsigned pick = random() % choices;
        role = round % 50 == 0 ? Role::head : pick < 4 ? static_cast<Role>(pick) : Role::word;
        if ((last == Role::head || last == Role::tail) && random() % 2 == 0 && round % 50 != 0)
          role = Role::tail;
        last = role;
      }
      ASSERT_EQ(vector_bounds(roles), plain_bounds(roles)) << round;
    }
  });
}

}  // namespace
}  // namespace bayesift
