#include <fmt/core.h>

#include "base/declare_option.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/input.hpp"
#include "io/bytes/encoding.hpp"
#include "io/messages.hpp"
#include "io/row_filter.hpp"

namespace bayesift {
namespace {

using Spec = OptionSpec<InputOptions>;

/// A text option whose value, unless it is empty, goes through `check`.
Spec checked(std::string_view name, std::string InputOptions::*field,
             std::string (*check)(std::string_view), std::string_view help) {
  Spec spec = declare::text(name, field, help);
  spec.set = [=](InputOptions& to, std::string_view value) {
    to.*field = value.empty() ? "" : check(value);
  };
  return spec;
}

std::string check_delimiter(std::string_view value) {
  if (value == "\\t" || value == "tab") return "\t";
  if (value.size() > 8 || value.find_first_of("\"\r\n") != value.npos || !io::is_utf8(value)) {
    throw UsageError(
        fmt::format("--delimiter takes a sign such as '|', or tab, not {}.", io::in_quotes(value)));
  }
  return std::string(value);
}

std::string check_quote(std::string_view value) {
  if (value != "none" && (value.size() > 1 || value[0] <= ' ' || value[0] > '~' || value == "\\")) {
    throw UsageError(
        fmt::format("--quote takes one ASCII sign, or none, not {}.", io::in_quotes(value)));
  }
  return std::string(value);
}

std::string check_encoding(std::string_view value) {
  io::check_encoding_name(std::string(value));
  return std::string(value);
}

Spec header_flag(std::string_view name, bool says, std::string_view help) {
  const auto get = [=](const InputOptions& from) { return from.header == says ? "true" : "false"; };
  const auto set = [=](InputOptions& to, std::string_view value) {
    if (declare::parse_flag(name, value)) {
      if (to.header == !says) throw UsageError("--header does not go with --no-header.");
      to.header = says;
    } else if (to.header == says) {
      to.header.reset();
    }
  };
  return {name, OptionType::flag, help, {}, get, set};
}

Spec where_option() {
  Spec spec = declare::list("where", &InputOptions::where,
                            "Read only the rows with COLUMN=VALUE, or with COLUMN!=VALUE");
  spec.set = [set = spec.set](InputOptions& to, std::string_view value) {
    set(to, value);
    for (const std::string& text : to.where) io::Condition{text};
  };
  return spec;
}

/// 0 differs from no value: it says that the first rows are data, however they look.
Spec skip_rows_option() {
  const auto get = [](const InputOptions& from) {
    return std::to_string(from.skip_rows.value_or(0));
  };
  const auto set = [](InputOptions& to, std::string_view value) {
    to.skip_rows = declare::parse_integer("skip-rows", value, 0, UINT32_MAX);
  };
  return {"skip-rows", OptionType::integer, "How many rows to pass over below the header", {}, get,
          set};
}

}  // namespace

std::span<const Spec> input_option_specs() {
  using O = InputOptions;
  static const std::vector<Spec> specs = {
      declare::list(
          "text-column", &O::text_columns,
          "The column of the text, by name, by number from 1 or as data.text; several are joined"),
      declare::text("label-column", &O::label_column, "The column of the labels"),
      declare::list("label-columns", &O::label_columns,
                    "A column of 0 and 1 for each label, or several columns that hold labels"),
      declare::flag("label-from-file-name", &O::label_from_file_name,
                    "The rows of each file have its name as their label"),
      declare::flag("whole-labels", &O::whole_labels,
                    "A cell that looks like a list, or like labels that were joined, is one label"),
      declare::text("weight-column", &O::weight_column, "A column that says how much a row counts"),
      declare::list("numeric-columns", &O::numeric_columns, "Columns of numbers to learn from"),
      declare::list("category-columns", &O::category_columns,
                    "Columns of categories to learn from"),
      declare::text("vector-column", &O::vector_column,
                    "A column of vectors to learn from, such as a sentence encoder gives"),
      declare::choice("input-format", &O::format,
                      {"auto", "csv", "tsv", "lines", "jsonl", "json", "fasttext", "xlsx"},
                      "The format of the data"),
      checked("delimiter", &O::delimiter, check_delimiter,
              "What separates cells, if not a comma, semicolon or tab"),
      checked("quote", &O::quote, check_quote, "The sign around quoted cells, or none"),
      header_flag("header", true, "The table has a row that names its columns"),
      header_flag("no-header", false, "The table's first row is data"),
      checked("encoding", &O::encoding, check_encoding,
              "The encoding of data that is not UTF-8, such as windows-1252"),
      declare::text("sheet", &O::sheet,
                    "Which sheet of a workbook, file of an archive or key of a JSON file to read"),
      where_option(),
      skip_rows_option(),
      declare::flag("skip-bad-rows", &O::skip_bad_rows, "Go on past bad rows, and report them"),
  };
  return specs;
}

}  // namespace bayesift
