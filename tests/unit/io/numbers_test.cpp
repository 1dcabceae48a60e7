#include "io/columns/numbers.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <random>
#include <string>

namespace bayesift::io {
namespace {

TEST(Numbers, AreReadAsPeopleWriteThem) {
  for (const DecimalMark mark : {DecimalMark::unknown, DecimalMark::point, DecimalMark::comma}) {
    for (const char* cell : {"1234.5", " +1234.5 ", "1234,5", "1,234.5", "1.234,5", "1\u00A0234,5",
                             "1'234.5", "1.2345e3", "1,2345E+03"}) {
      EXPECT_EQ(parse_number(cell, mark), 1234.5) << cell;
    }
    EXPECT_EQ(parse_number("-0,125", mark), -0.125);
    EXPECT_EQ(parse_number("\u22121,5", mark), -1.5);
    EXPECT_EQ(parse_number("1.234.567", mark), 1234567);
  }
}

TEST(Numbers, ThreeDigitsAfterAMarkGoByTheColumn) {
  EXPECT_EQ(parse_number("1,250", DecimalMark::point), 1250);
  EXPECT_EQ(parse_number("1,250", DecimalMark::comma), 1.25);
  EXPECT_EQ(parse_number("1,250", DecimalMark::unknown), std::nullopt);
  EXPECT_EQ(parse_number("1.250", DecimalMark::comma), 1250);
  EXPECT_EQ(parse_number("1.250", DecimalMark::unknown), 1.25);
}

TEST(Numbers, TheShortCutAgreesWithTheCLibrary) {
  std::mt19937_64 random(1);
  for (int draw = 0; draw < 100'000; ++draw) {
    std::string cell(1 + random() % 18, '0');
    for (char& digit : cell) digit += random() % 10;
    const bool is_short = cell.size() <= 15;
    if (random() % 4 != 0) cell.insert(1 + random() % cell.size(), ".");
    if (random() % 2 != 0) cell.insert(0, 1, '-');
    double number = 0;
    ASSERT_EQ(parse_short_decimal(cell, number), is_short) << cell;
    ASSERT_EQ(number, is_short ? std::strtod(cell.c_str(), nullptr) : 0) << cell;
  }
  for (const char* cell : {"", "-", ".", "-.", "1.2.3", "1,5", "1e3", "1 ", "--1"}) {
    double number = 0;
    EXPECT_FALSE(parse_short_decimal(cell, number)) << cell;
  }
}

TEST(Numbers, MissingIsNotWrong) {
  for (const char* cell : {"", " ", "NA", "n/a", "NaN", "?"}) {
    EXPECT_TRUE(std::isnan(parse_number(cell, DecimalMark::unknown).value_or(0))) << cell;
  }
  for (const char* cell : {"inf", "1e999", "12 kg", "1,2,3", "#DIV/0!", "+-1", "0x10"}) {
    EXPECT_EQ(parse_number(cell, DecimalMark::unknown), std::nullopt) << cell;
  }
}

}  // namespace
}  // namespace bayesift::io
