#include "io/formats/records.hpp"

#include <map>

namespace bayesift::io {

std::size_t usual_width(std::span<const Cells> rows) {
  std::map<std::size_t, std::size_t> counts;
  for (const Cells row : rows) counts[row.size()] += are_blank(row) ? 0 : 1;
  std::size_t width = 1;
  for (const Cells row : rows) {
    const std::size_t count = counts[row.size()];
    if (count > counts[width] || (width == 1 && count > 0 && count == counts[1])) {
      width = row.size();
    }
  }
  return width;
}

bool Records::is_row(const Record& record) const {
  return record.fault != nullptr || !are_blank(of(record));
}

std::vector<Cells> Records::sound_rows() const {
  std::vector<Cells> rows;
  rows.reserve(list.size());
  for (const Record& record : list) rows.push_back(record.fault == nullptr ? of(record) : Cells{});
  return rows;
}

}  // namespace bayesift::io
