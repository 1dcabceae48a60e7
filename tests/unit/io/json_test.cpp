#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bayesift/cells.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/input.hpp"
#include "bayesift/output.hpp"
#include "io/bytes/encoding.hpp"
#include "io/formats/json_spans.hpp"
#include "io/labels/list_syntax.hpp"

namespace bayesift {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Strings = std::vector<std::string>;

/// Each row as "text=labels". The bytes are copied to a block of just their size, so that the
/// address sanitizer sees any read past them.
Strings rows_of(std::string_view json, const InputOptions& input = {}) {
  const std::vector<char> block(json.begin(), json.end());
  const Source source{"a.json", std::string_view(block.data(), block.size())};
  const Dataset dataset = Reader::for_training({source}, input, {}).load({.threads = 2}).dataset;
  const Rows rows = dataset.rows();
  Strings found;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    found.push_back(std::string(rows.texts[row]) + '=' + std::string(rows.labels[row]));
  }
  return found;
}

const Strings kLayouts = {
    R"([{"text": "a \"b\"", "label": 1.0}, {"label": true, "text": "c\u00e9 d"}])",
    "{\"text\": \"a \\\"b\\\"\", \"label\": 1}\n{\"text\": \"cé d\", \"label\": \"TRUE\"}\n",
    R"({"about": {"rows": [{"text": "a \"b\"", "label": [1]}, {"text": "cé d", "label": [true]}]}})",
    R"({"text": {"7": "a \"b\"", "9": "cé d"}, "label": {"7": 1, "9": true}})",
    R"({"text": ["a \"b\"", "cé d"], "label": [1, true]})",
    R"({"7": {"text": "a \"b\"", "label": 1}, "9": {"text": "cé d", "label": true}})",
    R"({"columns": ["label", "text"], "index": [7, 9], "data": [[1, "a \"b\""], [true, "cé d"]]})",
    R"([["text", "label"], ["a \"b\"", 1], ["cé d", true]])",
    R"({"1": ["a \"b\""], "none": [], "true": ["cé d"]})",
    R"([{"text": ["a \"b\""], "label": {"1": 1, "true": 0}}, {"text": ["cé d"], "label": {"true": 1}}])",
    R"([{"text": "a \"b\"", "label": 1, "x": {"y": [NaN, -Infinity, 100000000000000000000000]}},
        {"text": "cé d", "label": true, "x": Infinity}])",
};

TEST(Json, EachLayoutGivesTheSameRows) {
  for (const std::string& json : kLayouts) {
    EXPECT_THAT(rows_of(json), ElementsAre("a \"b\"=1", "cé d=true")) << json;
  }
}

TEST(Json, ADocumentThatIsCutShortIsRefused) {
  for (const std::string& json : kLayouts) {
    if (json.ends_with('\n')) continue;
    for (std::size_t size = 0; size < json.size(); ++size) {
      EXPECT_THROW(rows_of(json.substr(0, size)), DataError) << json.substr(0, size);
    }
  }
}

TEST(Json, ADamagedDocumentGivesRowsOfUtf8OrAnError) {
  for (const std::string& json : kLayouts) {
    for (std::size_t at = 0; at < json.size(); ++at) {
      for (const char byte : std::string_view("\"\\[]{},: \xE9")) {
        std::string damaged = json;
        damaged[at] = byte;
        try {
          for (const std::string& row : rows_of(damaged)) EXPECT_TRUE(io::is_utf8(row)) << damaged;
        } catch (const Error& error) {
          EXPECT_EQ(printable(error.what()), error.what());
        }
      }
    }
  }
}

TEST(Json, ATableByColumnsSpansChunks) {
  std::string texts;
  std::string labels;
  Strings expected;
  for (int row = 0; row < 12'000; ++row) {
    const std::string key = (row == 0 ? "\"" : ",\"") + std::to_string(row) + "\":";
    texts += key + "\"text " + std::to_string(row) + '"';
    labels += key + std::to_string(row % 3);
    expected.push_back("text " + std::to_string(row) + '=' + std::to_string(row % 3));
  }
  EXPECT_EQ(rows_of("{\"text\":{" + texts + "},\"label\":{" + labels + "}}"), expected);
}

TEST(Json, ANestedValueIsCheckedThoughItIsNotUsed) {
  for (const std::string value :
       {"[1 2]", "[1,]", "{\"a\" 1}", "{1:2}", "[tru]", "[01]", "[\"\\q\"]", "[\"\\u12\"]", "[}"}) {
    const std::string json = R"([{"text": "a", "label": "x", "more": )" + value + "}]";
    EXPECT_THROW(rows_of(json), DataError) << value;
  }
  const std::string deep = std::string(129, '[') + std::string(129, ']');
  EXPECT_THAT([&] { rows_of(R"([{"text": "a", "label": "x", "more": )" + deep + "}]"); },
              ThrowsMessage<DataError>(HasSubstr("the limit of 128")));
}

TEST(Json, APathFindsANestedValue) {
  const std::string json =
      R"({"a": {"b.c": [{"d": 1}, {"e": 2}, {"d": [3, "x"]}]}, "\u00e9": null})";
  EXPECT_EQ(nested_json(json, "a.b.c.0.d"), "1");
  EXPECT_EQ(nested_json(json, "a.b.c.*.d"), R"([1,3, "x"])");
  EXPECT_EQ(nested_json(json, "é"), "null");
  for (const char* path : {"a.b", "a.b.c.3", "a.b.c.0.d.0", "a.b.c.*.f", "b"}) {
    EXPECT_EQ(nested_json(json, path), std::nullopt) << path;
  }
  EXPECT_THAT(rows_of(R"([{"d": {"t": "a\nb"}, "l": [{"v": ["x"]}]}])",
                      {.text_columns = {"d.t"}, .label_column = "l.0.v"}),
              ElementsAre("a\nb=x"));
}

TEST(Json, UnquotingUndoesTheEscapes) {
  Arena arena;
  EXPECT_EQ(io::unquoted(R"("\ud83d\ude00 \u00e9\t\/")", arena), "😀 é\t/");
  EXPECT_EQ(io::unquoted(R"('it\'s \xe9 \U0001F600')", arena), "it's é 😀");
  EXPECT_EQ(io::unquoted(R"("\ud83d\n")", arena), "\uFFFD\n");
  EXPECT_TRUE(rc::check([&] {
    const auto text = *rc::gen::container<std::string>(rc::gen::inRange<char>(0, 127));
    std::string json;
    append_json_string(json, text);
    RC_ASSERT(io::unquoted(json, arena) == text);
  }));
}

TEST(Json, NoCellMakesAListOrAPathReadPastItsEnd) {
  const auto signs = rc::gen::elementOf(std::string("[]{}()\"'\\,: .u01a*"));
  EXPECT_TRUE(rc::check([&] {
    auto block = *rc::gen::container<std::vector<char>>(signs);
    block.insert(block.begin(), *rc::gen::element('[', '{'));
    block.push_back(block[0] == '[' ? ']' : '}');
    block.shrink_to_fit();
    const std::string_view cell(block.data(), block.size());
    Arena arena;
    RC_ASSERT(io::parse_list(cell, arena).value_or(io::List{}).items.size() <= cell.size() / 2);
    RC_ASSERT(nested_json(cell, "*.a").value_or("").size() <= cell.size());
  }));
}

TEST(Spelling, IsOneForAValue) {
  for (const auto& [written, read] :
       std::vector<std::pair<std::string, std::string>>{{" 1.0 ", "1"},
                                                        {"-20.00", "-20"},
                                                        {"-0.0", "0"},
                                                        {"TRUE", "true"},
                                                        {"False", "false"},
                                                        {"1e-05", "0.00001"},
                                                        {"1.5E+3", "1500"}}) {
    EXPECT_EQ(spelled(written), read);
  }
  for (const std::string same : {"", "007", "007.0", "1.10", "100", "1.", ".0", "1.0.0", "v1.0",
                                 "1E5", "12E-3", "1-2", "2024-01-30", "1.5-2", "1e+999"}) {
    EXPECT_EQ(spelled(same), same);
  }
}

}  // namespace
}  // namespace bayesift
