#include "count/row_list.hpp"

#include <algorithm>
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

std::string in_bytes(std::span<const float> vector) {
  double largest = 0;
  for (const double number : vector) largest = std::max(largest, std::abs(number));
  std::string bytes(largest > 0 ? vector.size() : 0, 0);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<char>(std::lround(vector[i] / largest * INT8_MAX));
  }
  return bytes;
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
  if (tokens.empty() && !row.vectors.empty()) {
    const std::string bytes = in_bytes(row.vectors);
    hash = XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash);
  }
  return hash;
}

void write_cells(const Rows& row, ByteWriter& out) {
  for (const double number : row.numbers) out.real(normalised(number));
  std::string room;
  for (const std::string_view category : row.categories) out.string(spelled(category, room));
  if (!row.vectors.empty()) out.raw(in_bytes(row.vectors));
}

Rows CellReader::read(std::string_view cells) {
  ByteReader in(cells);
  for (double& number : numbers_) number = in.real();
  for (std::string_view& category : categories_) category = in.string();
  vector_ = in.raw(in.left() == 0 ? 0 : vector_size_);
  return {.numbers = numbers_, .categories = categories_};
}

}  // namespace bayesift
