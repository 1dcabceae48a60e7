#include "count/row_list.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <string>

#include "bayesift/spelling.hpp"

namespace bayesift {
namespace {

/// Gives every missing number the same bits, and likewise both zeros.
double normalised(double number) {
  return std::isnan(number) ? std::numeric_limits<double>::quiet_NaN() : number + 0.0;
}

}  // namespace

std::uint64_t content_hash(std::span<const Key> tokens, const Rows& row) {
  std::uint64_t hash = XXH3_64bits(tokens.data(), tokens.size_bytes());
  for (const double number : row.numbers) {
    hash = phrase_key(hash, std::bit_cast<Key>(normalised(number)));
  }
  std::string room;
  for (const std::string_view category : row.categories) {
    hash = phrase_key(hash, word_key(spelled(category, room)));
  }
  return hash;
}

void write_cells(const Rows& row, ByteWriter& out) {
  for (const double number : row.numbers) out.real(normalised(number));
  std::string room;
  for (const std::string_view category : row.categories) out.string(spelled(category, room));
}

Rows CellReader::read(std::string_view cells) {
  ByteReader in(cells);
  for (double& number : numbers_) number = in.real();
  for (std::string_view& category : categories_) category = in.string();
  return {.numbers = numbers_, .categories = categories_};
}

}  // namespace bayesift
