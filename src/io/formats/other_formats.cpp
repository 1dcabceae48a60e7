#include "io/formats/other_formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <string>
#include <vector>

#include "base/strings.hpp"
#include "bayesift/cells.hpp"
#include "io/limits.hpp"

namespace bayesift {
namespace io {
namespace {

constexpr std::string_view kPythonReadsMail =
    "The Python package reads it unpacked, a message a row: bayesift.TextClassifier().fit(PATH).";
/// Only mail programs write these.
constexpr std::array<std::string_view, 5> kMailFields = {"mime-version", "content-type", "received",
                                                         "return-path", "delivered-to"};

std::vector<std::string_view> lines_of(std::string_view head) {
  std::vector<std::string_view> lines;
  for_each_piece(head, "\n", [&](std::string_view line) { lines.push_back(line); });
  return lines;
}

bool starts_as(std::string_view line, std::string_view word) {
  return fold_case(line.substr(0, word.size())) == word;
}

void refuse_arff(std::vector<std::string_view> lines) {
  std::erase_if(lines, [](std::string_view line) { return trim(line).empty(); });
  const auto first = std::ranges::find_if(lines, [](auto line) { return !line.starts_with('%'); });
  if (first == lines.end() || !starts_as(*first, "@relation ")) return;
  const auto data = std::ranges::find_if(lines, [](auto line) { return starts_as(line, "@data"); });
  throw Unreadable(
      fmt::format("this is an ARFF file. Its rows are the CSV below @data, so add --delimiter , "
                  "--quote \"'\" --no-header --skip-rows {}.",
                  data == lines.end() ? "N, for the lines down to it that are not blank"
                                      : std::to_string(data - lines.begin() + 1)));
}

void refuse_rasa(const std::vector<std::string_view>& lines) {
  const auto has = [&](std::string_view start) {
    return std::ranges::any_of(lines, [&](auto line) { return trim(line).starts_with(start); });
  };
  if (!has("nlu:") || !has("- intent:")) return;
  throw Unreadable(
      "this is Rasa's YAML, with examples under each intent. Make a line of each: "
      R"(awk '$2 ~ /^(intent|synonym|regex|lookup):$/ {l = $2 == "intent:" ? $3 : ""; next} )"
      R"(/^[a-z]/ {l = ""} l && sub(/^ +- (text: )?/, "") {print "__label__" l, $0}' FILE > rows.txt)");
}

}  // namespace

void refuse_binary_formats(std::string_view head) {
  if (head.starts_with("PAR1\x15") || head.starts_with("ARROW1")) {
    throw Unreadable(fmt::format(
        "this is {}. The Python package reads it, once pyarrow is installed: "
        "bayesift.TextClassifier().fit({}).",
        head[0] == 'P' ? "a Parquet file" : "an Arrow file", head[0] == 'P' ? "PATH" : "COLUMNS"));
  }
  if (head.starts_with("\xD0\xCF\x11\xE0")) {
    throw Unreadable(
        "this is an old or encrypted workbook. Save it as .xlsx or CSV, with no password.");
  }
  if (head.starts_with("%PDF-")) throw Unreadable("this is a PDF, not a table.");
}

void refuse_text_formats(std::string_view head, std::string_view extension) {
  if (is_mail(head, extension)) throw Unreadable(fmt::format("this is mail. {}", kPythonReadsMail));
  const std::vector<std::string_view> lines = lines_of(head);
  refuse_arff(lines);
  refuse_rasa(lines);
}

bool is_mail(std::string_view head, std::string_view extension) {
  const bool is_mailbox = head.starts_with("From ");
  bool is_telling = is_mailbox || extension == ".eml";
  std::size_t fields = 0;
  for (std::size_t at = is_mailbox ? head.find('\n') + 1 : 0, end = 0;
       (end = head.find('\n', at)) != head.npos; at = end + 1) {
    const std::string_view line = head.substr(at, end - at);
    if (line.empty() || line == "\r") break;
    if (fields > 0 && (line[0] == ' ' || line[0] == '\t')) continue;
    const std::string_view name = line.substr(0, line.find(':'));
    if (name.empty() || name == line || !std::ranges::all_of(name, is_visible_ascii)) return false;
    is_telling |= std::ranges::count(kMailFields, fold_case(name)) > 0;
    ++fields;
  }
  return is_telling && fields > (is_mailbox ? 0 : 1);
}

void refuse_mail_folder() {
  throw Unreadable(fmt::format(
      "this is a folder of mail. {} To take each file as it is, undecoded, add --text-column text.",
      kPythonReadsMail));
}

}  // namespace io

bool holds_mail(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  const auto is_mail_file = [](const fs::path& file) {
    std::string head(16 << 10, '\0');
    head.resize(std::ifstream(file, std::ios::binary).read(head.data(), std::ssize(head)).gcount());
    // Whatever lies in a maildir's "cur" is a message.
    return io::is_mail(head, file.parent_path().filename() == "cur"
                                 ? ".eml"
                                 : fold_case(file.extension().string()));
  };
  std::error_code error;
  if (fs::is_regular_file(path, error)) return is_mail_file(path);
  std::size_t files = 0;
  std::size_t mail = 0;
  for (fs::recursive_directory_iterator entry(path, error), end;
       !error && entry != end && files < 31; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (name == ".git") entry.disable_recursion_pending();
    if (std::error_code unused; name.starts_with('.') || !entry->is_regular_file(unused)) continue;
    ++files;
    mail += is_mail_file(entry->path()) ? 1 : 0;
  }
  return mail > 0 && 2 * mail >= files;
}

}  // namespace bayesift
