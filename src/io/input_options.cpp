#include <fmt/core.h>

#include "base/declare_option.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/input.hpp"
#include "io/bytes/encoding.hpp"
#include "io/messages.hpp"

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

}  // namespace

std::span<const Spec> input_option_specs() {
  using O = InputOptions;
  static const std::vector<Spec> specs = {
      declare::list("text-column", &O::text_columns,
                    "The column of the text, by name or by number from 1; several are joined"),
      declare::text("label-column", &O::label_column, "The column of the labels"),
      declare::text("weight-column", &O::weight_column, "A column that says how much a row counts"),
      declare::list("numeric-columns", &O::numeric_columns, "Columns of numbers to learn from"),
      declare::list("category-columns", &O::category_columns,
                    "Columns of categories to learn from"),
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
      declare::flag("skip-bad-rows", &O::skip_bad_rows, "Go on past bad rows, and report them"),
  };
  return specs;
}

}  // namespace bayesift
