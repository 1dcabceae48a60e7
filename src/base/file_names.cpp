#include "base/file_names.hpp"

#include <fmt/core.h>

#include <string_view>

#include "base/strings.hpp"
#include "base/word_lists.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/output_file.hpp"

namespace bayesift {
namespace {

constexpr std::string_view kCompressions = ".gz .zst .xz .bz2";
constexpr std::string_view kTables = ".csv .tsv .tab .json .jsonl .ndjson .xlsx";
constexpr std::string_view kPages = ".html .htm";
constexpr std::string_view kNeverWritten =
    ".parquet .pq .arrow .feather .orc .avro .sqlite .xml .yaml .yml .xls .xlsm .xlsb .ods "
    ".numbers .sav .dta .pdf .doc .docx .odt .rtf .ppt .pptx .md .png .jpg .jpeg .svg .onnx .zip "
    ".tar .tgz .7z .rar .lz4 .lzma .br .gzip .zstd";

std::string last_ending(const std::filesystem::path& path) {
  return fold_case(path.extension().string());
}

std::string_view remedy_for(Content content) {
  if (content == Content::rows) {
    return "Rows are written as .csv, .tsv, .jsonl or .xlsx, and compressed by a further .gz, "
           ".zst, .xz or .bz2.";
  }
  if (content == Content::report) return "A report is a page: name it .html. A browser prints it.";
  return "A model has a format of its own: name it .bsm.";
}

}  // namespace

Endings endings_of(const std::filesystem::path& path) {
  const std::string last = last_ending(path);
  if (!is_among(last, kCompressions)) return {last, ""};
  return {endings_of(path.stem()).format, last};
}

void require_fitting_name(const std::filesystem::path& path, Content content) {
  const std::string ending = content == Content::rows ? endings_of(path).format : last_ending(path);
  const bool is_false = is_among(ending, kNeverWritten) || is_among(ending, kCompressions) ||
                        (content != Content::rows && is_among(ending, kTables)) ||
                        (content != Content::report && is_among(ending, kPages));
  if (!is_false) return;
  throw UsageError(fmt::format("{}: the file would not be {}, as its name says. {}", path.string(),
                               ending, remedy_for(content)));
}

}  // namespace bayesift
