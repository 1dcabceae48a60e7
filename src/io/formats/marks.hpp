#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/memory.hpp"

namespace bayesift::io {

using WantedBytes = std::array<char, 4>;

/// Sets bit `i % 64` of `words[i / 64]` if byte `i` is one of `wanted`, and clears it otherwise.
/// `words` has room for `bytes.size() / 64 + 1`; the bits past the last byte are cleared.
void mark_bytes(std::string_view bytes, WantedBytes wanted, std::uint64_t* words);
void mark_bytes_plainly(std::string_view bytes, WantedBytes wanted, std::uint64_t* words);

/// Where certain bytes stand in a text.
class Marks {
 public:
  Marks() = default;
  Marks(std::string_view bytes, WantedBytes wanted) : words_(bytes.size() / 64 + 1) {
    mark_bytes(bytes, wanted, words_.data());
    words_.back() |= std::uint64_t{1} << bytes.size() % 64;
  }

  /// The first marked position at or after `from`, or the text's size, which `from` may not pass.
  std::size_t next(std::size_t from) const {
    std::size_t word = from / 64;
    const std::uint64_t near = words_[word] >> from % 64;
    if (near != 0) return from + std::countr_zero(near);
    do ++word;
    while (words_[word] == 0);
    return word * 64 + std::countr_zero(words_[word]);
  }

 private:
  Buffer<std::uint64_t> words_;
};

}  // namespace bayesift::io
