#include "io/formats/marks.hpp"

#include <algorithm>
#include <cstring>

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/formats/marks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bayesift::io::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void mark_blocks(const std::uint8_t* bytes, std::size_t blocks, WantedBytes wanted,
                 std::uint64_t* words) {
  const hn::CappedTag<std::uint8_t, 64> tag;
  const auto first = hn::Set(tag, static_cast<std::uint8_t>(wanted[0]));
  const auto second = hn::Set(tag, static_cast<std::uint8_t>(wanted[1]));
  const auto third = hn::Set(tag, static_cast<std::uint8_t>(wanted[2]));
  const auto fourth = hn::Set(tag, static_cast<std::uint8_t>(wanted[3]));
  for (std::size_t block = 0; block < blocks; ++block) {
    std::uint64_t word = 0;
    for (std::size_t lane = 0; lane < 64; lane += hn::Lanes(tag)) {
      const auto some = hn::LoadU(tag, bytes + block * 64 + lane);
      const auto found = hn::Or(hn::Or(hn::Eq(some, first), hn::Eq(some, second)),
                                hn::Or(hn::Eq(some, third), hn::Eq(some, fourth)));
      std::uint64_t bits = 0;
      hn::StoreMaskBits(tag, found, reinterpret_cast<std::uint8_t*>(&bits));
      word |= bits << lane;
    }
    words[block] = word;
  }
}

}  // namespace bayesift::io::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bayesift::io {

void mark_bytes(std::string_view bytes, WantedBytes wanted, std::uint64_t* words) {
  const std::size_t blocks = bytes.size() / 64;
  BAYESIFT_DISPATCH(mark_blocks)
  (reinterpret_cast<const std::uint8_t*>(bytes.data()), blocks, wanted, words);
  mark_bytes_plainly(bytes.substr(blocks * 64), wanted, words + blocks);
}

void mark_bytes_plainly(std::string_view bytes, WantedBytes wanted, std::uint64_t* words) {
  std::fill_n(words, bytes.size() / 64 + 1, 0);
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    const bool is_wanted = std::ranges::find(wanted, bytes[index]) != wanted.end();
    words[index / 64] |= std::uint64_t{is_wanted} << index % 64;
  }
}

}  // namespace bayesift::io
#endif
