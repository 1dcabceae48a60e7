#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>
#include <string_view>

#include "bayesift/errors.hpp"
#include "bayesift/input.hpp"
#include "bayesift/output.hpp"
#include "bayesift/table_writer.hpp"
#include "io/bytes/encoding.hpp"

namespace bayesift {

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// Whatever the cells hold, a workbook gives them back.
inline void check_workbook(std::span<const std::string_view> cells) {
  std::string bytes;
  TableWriter writer({[&](std::string_view more) { bytes += more; }, "a.xlsx"}, {"id", "text"});
  for (const std::string_view cell : cells) writer.add(std::array<TableCell, 2>{{{"x"}, {cell}}});
  writer.finish();
  const auto compare = [&](const Batch& batch) {
    for (std::size_t row = 0; row < batch.rows.size(); ++row) {
      require(batch.cell(row, 1) == cells[batch.first_row + row]);
    }
  };
  Reader reader =
      Reader::for_predicting({{"a.xlsx", bytes}}, {.header = true}, Schema{.text = {"text"}});
  require(reader.read({}, compare, {.threads = 1}) == cells.size());
}

/// Reads `bytes` as a file called `name`. The bits of `choices` say how. It must give rows of UTF-8
/// or one of the library's errors, and no message may hold a control character.
inline void read_all(const std::string& name, std::string_view bytes, std::uint8_t choices,
                     InputOptions input = {}) {
  input.skip_bad_rows = (choices & 1) != 0;
  if ((choices & 2) != 0) input.numeric_columns = {"3"};
  const Options options{.multi_label = (choices & 4) != 0};
  try {
    Reader reader = (choices & 8) != 0
                        ? Reader::for_predicting({{name, bytes}}, input, {.text = {"text"}})
                        : Reader::for_training({{name, bytes}}, input, options);
    const auto check = [&](const Batch& batch) {
      require(batch.cells.size() == batch.rows.size() * batch.width);
      std::string written;
      for (const std::string_view cell : batch.cells) {
        require(io::is_utf8(cell));
        append_cell(written, cell);
        append_json_string(written, cell);
      }
      require(io::is_utf8(written));
      // It is slow, so only some inputs get it.
      if (bytes.size() % 16 == 0) check_workbook(batch.rows.texts);
    };
    reader.read(check, {}, {.threads = 1});
    for (const std::string& note : reader.notes()) require(printable(note) == note);
  } catch (const Error& error) {
    require(printable(error.what()) == error.what());
  }
}

}  // namespace bayesift
