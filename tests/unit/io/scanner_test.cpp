#include "io/formats/scanner.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>
#include <string>
#include <vector>

#include "bayesift/errors.hpp"
#include "bayesift/input.hpp"
#include "instruction_sets.hpp"
#include "io/formats/marks.hpp"

namespace bayesift::io {
namespace {

using Grid = std::vector<std::vector<std::string>>;

std::string jumble(std::mt19937& random, std::size_t most) {
  constexpr std::array<std::string_view, 14> kPieces = {
      "a",    "word ", " ",  ",",    "\t", ":", "\"",
      "\"\"", "\\",    "\n", "\r\n", "\r", "é", "a much longer run of text"};
  std::string text;
  for (std::size_t count = random() % (most + 1); count > 0; --count) {
    text += kPieces.at(random() % kPieces.size());
  }
  return text;
}

/// Quotes what must be quoted and some of the rest, and leaves other quotes bare.
std::string written(const std::string& cell, const Dialect& dialect, std::mt19937& random) {
  const bool must = cell.starts_with('"') || cell.starts_with(' ') ||
                    cell.find_first_of("\r\n" + dialect.delimiter) != std::string::npos;
  if (!must && random() % 3 != 0) return cell;
  std::string out = "\"";
  for (const char byte : cell) {
    if (byte == '"') out += dialect.backslash ? '\\' : '"';
    if (byte == '\\' && dialect.backslash) out += '\\';
    out += byte;
  }
  return out + '"';
}

std::string written(const Grid& grid, const Dialect& dialect, std::mt19937& random) {
  std::string out;
  for (const auto& row : grid) {
    for (const std::string& cell : row) {
      if (&cell != row.data()) out += dialect.delimiter + (dialect.padded ? " " : "");
      out += written(cell, dialect, random);
    }
    out += random() % 2 == 0 ? "\r\n" : dialect.cr_ends_line ? "\r" : "\n";
  }
  return out;
}

void append_rows(const Records& records, Grid& grid) {
  for (const Cells cells : records.sound_rows()) grid.emplace_back(cells.begin(), cells.end());
}

TEST(Marks, AgreeWithThePlainTwin) {
  on_each_instruction_set([] {
    std::mt19937 random(1);
    for (int round = 0; round < 500; ++round) {
      std::string bytes(random() % 400, ' ');
      for (char& byte : bytes) byte = static_cast<char>(random() % 8 * 36);
      WantedBytes wanted;
      for (char& byte : wanted) byte = static_cast<char>(random() % 16 * 18);
      std::vector<std::uint64_t> fast(bytes.size() / 64 + 1, 5);
      std::vector<std::uint64_t> plain(fast.size(), 9);
      mark_bytes(bytes, wanted, fast.data());
      mark_bytes_plainly(bytes, wanted, plain.data());
      ASSERT_EQ(fast, plain);
    }
  });
}

TEST(Scanner, GivesBackWhatWasWrittenWhereverItIsCut) {
  on_each_instruction_set([] {
    std::mt19937 random(2);
    for (int round = 0; round < 300; ++round) {
      const Dialect dialect{std::array{",", "\t", "::"}.at(random() % 3), '"', random() % 2 == 0,
                            random() % 4 == 0, random() % 4 == 0};
      Grid grid(1 + random() % 12);
      for (auto& row : grid) {
        row.resize(1 + random() % 4);
        for (std::string& cell : row) cell = jumble(random, 6);
      }
      const std::string text = written(grid, dialect, random);
      Grid read;
      Records records;
      for (std::string_view rest = text; !rest.empty();) {
        const std::size_t seen = 1 + random() % (rest.size() + 1);
        const std::size_t cut =
            seen > rest.size() ? rest.size() : cut_quickly(rest.substr(0, seen), dialect);
        scan(rest.substr(0, cut), dialect, Extent::whole, records);
        append_rows(records, read);
        rest.remove_prefix(cut);
      }
      ASSERT_EQ(read, grid) << text;
    }
  });
}

TEST(Scanner, AWrongQuoteCostsOnlyItsOwnLine) {
  Records records;
  scan("\"a\nb\",1\n\"open,2\nplain,3\n\"fine\",4\n", {",", '"'}, Extent::whole, records);
  Grid read;
  append_rows(records, read);
  EXPECT_EQ(read, (Grid{{"a\nb", "1"}, {}, {"plain", "3"}, {"fine", "4"}}));
  EXPECT_EQ(records.list[1].line, 2U);
  EXPECT_EQ(records.lines, 5U);
}

/// Many chunks, with one record longer than a chunk.
Grid large_grid(std::mt19937& random) {
  Grid grid = {{"text", "label"}};
  for (int row = 0; row < 12'000; ++row) {
    grid.push_back({jumble(random, row == 7000 ? 400'000 : 30), std::to_string(row)});
  }
  grid[7001][0] += std::string(300'000, 'x');
  return grid;
}

TEST(Reader, GivesTheSameRowsInOrderOnAnyNumberOfThreads) {
  std::mt19937 random(3);
  const Grid grid = large_grid(random);
  const std::string text = written(grid, {",", '"'}, random);
  for (const unsigned threads : {1, 2, 7}) {
    Grid read = {grid[0]};
    const auto keep = [&](const Batch& batch) {
      EXPECT_EQ(batch.first_row, read.size() - 1);
      for (std::size_t row = 0; row < batch.rows.size(); ++row) {
        read.push_back({std::string(batch.rows.texts[row]), std::string(batch.rows.labels[row])});
      }
    };
    Reader::for_training({{"data.csv", text}}, {}, {}).read({}, keep, {threads});
    EXPECT_TRUE(read == grid) << threads << " threads";
  }
}

TEST(Reader, ReportsTheFirstBadRowOnAnyNumberOfThreads) {
  std::string text = "text,label\n";
  for (int row = 0; row < 60'000; ++row) {
    text += row < 30'000 || row % 1000 != 0 ? "\"two\nlines\",x\n" : "one,cell,more\n";
  }
  for (const unsigned threads : {1, 2, 7}) {
    try {
      Reader::for_training({{"data.csv", text}}, {}, {}).read({}, {}, {threads});
      ADD_FAILURE() << "no error";
    } catch (const DataError& error) {
      EXPECT_TRUE(std::string_view(error.what()).starts_with("data.csv, line 60002: "))
          << error.what();
    }
    Reader skipping = Reader::for_training({{"data.csv", text}}, {.skip_bad_rows = true}, {});
    EXPECT_EQ(skipping.read({}, {}, {threads}), 59'970U);
    EXPECT_EQ(skipping.skipped().count, 30U);
    EXPECT_TRUE(skipping.skipped().examples.at(1).starts_with("data.csv, line 62001: "));
  }
}

}  // namespace
}  // namespace bayesift::io
