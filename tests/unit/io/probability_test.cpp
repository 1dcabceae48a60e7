#include "io/output/probability.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <random>

namespace bayesift::io {
namespace {

void expect_as_printf(double probability) {
  std::array<char, 32> expected;
  std::snprintf(expected.data(), expected.size(), "%g", probability);
  std::string written;
  append_probability(written, probability);
  EXPECT_EQ(written, expected.data());
}

TEST(Probabilities, AreWrittenAsPrintfWould) {
  for (const double edge : {0.0, 1e-7, 0.09999996, 0.1, 0.5, 0.5078125, 0.9999995, 1.0}) {
    expect_as_printf(edge);
  }
  std::mt19937_64 random(1);
  for (int draw = 0; draw < 20'000; ++draw) {
    const double tie = (static_cast<double>(random() % 1'000'000) + 0.5) / 1e6;
    const double any = std::generate_canonical<double, 53>(random);
    for (const double each : {any, tie, std::nextafter(tie, 0), std::nextafter(tie, 1)}) {
      expect_as_printf(each);
    }
  }
}

}  // namespace
}  // namespace bayesift::io
