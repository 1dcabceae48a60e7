#include "bayesift/vectors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/strings.hpp"
#include "bayesift/wording.hpp"

namespace bayesift {
namespace {

const char* skip_spaces(const char* at, const char* end) {
  while (at != end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')) ++at;
  return at;
}

/// Returns how many numbers `cell` lists, and puts as many as fit in `out`. Returns nothing unless
/// it is a list of numbers that floats can hold.
std::optional<std::size_t> parse_vector(std::string_view cell, std::span<float> out) {
  cell = trim(cell);
  if (!cell.starts_with('[') || !cell.ends_with(']')) return std::nullopt;
  const char* const end = &cell.back();
  std::size_t size = 0;
  for (const char* at = skip_spaces(cell.data() + 1, end); at != end; ++size) {
    if (size != 0 && *at == ',') at = skip_spaces(at + 1, end);
    double number = 0;
    const auto [stop, error] = std::from_chars(at, end, number);
    at = skip_spaces(stop, end);
    const bool is_parted = at != stop || at == end || *at == ',';
    if (error != std::errc() || !is_parted ||
        !(std::abs(number) <= std::numeric_limits<float>::max())) {
      return std::nullopt;
    }
    if (size < out.size()) out[size] = static_cast<float>(number);
  }
  return size;
}

}  // namespace

std::optional<std::string> read_vector(std::string_view cell, std::string_view text,
                                       const VectorColumn& column, std::span<float> out) {
  if (trim(cell).empty()) {
    std::ranges::fill(out, 0);
    if (trim(text).empty()) return std::nullopt;
    return fmt::format(
        "the vector in \"{}\" is missing. Give its {}, or as many zeros to go by the text alone.",
        column.name, counted(column.size, "number"));
  }
  const std::optional<std::size_t> size = parse_vector(cell, out);
  if (size == column.size) return std::nullopt;
  if (size) {
    return fmt::format("the vector in \"{}\" has {}, not {}. Make all vectors with one encoder.",
                       column.name, counted(*size, "number"), grouped(column.size));
  }
  return fmt::format("the vector in \"{}\" {}. Write it as a JSON array, such as [0.25, -0.5].",
                     column.name,
                     cell.find("...") != cell.npos ? "was cut short with \"...\""
                                                   : "is not a list of finite numbers");
}

std::size_t size_of_vector(std::string_view cell) { return parse_vector(cell, {}).value_or(0); }

std::string need_of_vectors(const VectorColumn& column) {
  return fmt::format(
      "the model needs each row's vector of {}{}, in \"{}\"", counted(column.size, "number"),
      column.encoder.empty() ? "" : " from the encoder " + column.encoder, column.name);
}

}  // namespace bayesift
