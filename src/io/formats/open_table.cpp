#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/file_names.hpp"
#include "base/word_lists.hpp"
#include "bayesift/cells.hpp"
#include "bayesift/output.hpp"
#include "io/bytes/encoding.hpp"
#include "io/bytes/unpack.hpp"
#include "io/formats/folder.hpp"
#include "io/formats/other_formats.hpp"
#include "io/formats/table.hpp"
#include "io/formats/workbook.hpp"
#include "io/formula_guard.hpp"
#include "io/limits.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

/// Three layers allow for a workbook in a tar file in gzip.
constexpr int kMostLayers = 3;

InputFormat find_format(TextSource& source, const Request& request) {
  const InputOptions& input = request.input;
  if (input.format != InputFormat::automatic || !input.delimiter.empty()) return input.format;
  const std::string_view head = source.stream.peek(kHeadBytes);
  const std::string_view start = head.substr(0, 256);
  if (5 * std::ranges::count(start, '\0') > std::max<std::ptrdiff_t>(std::ssize(start), 10)) {
    throw Unreadable(
        "this is not UTF-8 text: it is full of zero bytes. If it is UTF-16 with no byte-order "
        "mark, add --encoding utf-16le.");
  }
  if (!looks_like_json(head)) refuse_text_formats(head, source.extension);
  if (is_any_of(source.extension, {".json", ".jsonl", ".ndjson"}) || looks_like_json(head)) {
    return InputFormat::json;
  }
  return looks_like_fasttext(head) ? InputFormat::fasttext : InputFormat::automatic;
}

std::unique_ptr<Table> open_text(TextSource source, const Request& request) {
  refuse_binary_formats(source.stream.peek(kMagicBytes));
  source.stream = decoded(std::move(source.stream), request.input.encoding);
  switch (find_format(source, request)) {
    case InputFormat::xlsx:
      throw Unreadable("this is not an xlsx workbook.");
    case InputFormat::lines:
      return open_lines(std::move(source), request);
    case InputFormat::fasttext:
      return open_fasttext(std::move(source), request);
    case InputFormat::json:
    case InputFormat::jsonl:
      return open_json(std::move(source), request);
    default:
      if (is_marked_as_ours(source.stream.peek(kHeadBytes))) {
        return without_guards(open_delimited(std::move(source), request));
      }
      return open_delimited(std::move(source), request);
  }
}

}  // namespace

std::string name_of(const Source& source) {
  return source.path == "-" && !source.bytes ? "standard input" : printable(source.path);
}

std::unique_ptr<Table> open_table(const Source& source, const Request& request) {
  std::error_code unused;
  if (!source.bytes && source.path != "-" && std::filesystem::is_directory(source.path, unused)) {
    if (request.input.text_columns.empty() && holds_mail(source.path)) refuse_mail_folder();
    return open_folder(source.path, request);
  }
  TextSource text{open_stream(source, !request.labelled), name_of(source),
                  endings_of(source.path).format};
  for (int layers = 0;; ++layers) {
    const std::string_view head = text.stream.peek(kMagicBytes);
    if (!is_compressed(head) && !is_archive(head)) return open_text(std::move(text), request);
    if (layers == kMostLayers) {
      throw Unreadable(fmt::format("it is packed more than the limit of {} times.", kMostLayers));
    }
    if (is_compressed(head)) {
      text.stream = decompressed(std::move(text.stream));
      continue;
    }
    Archive archive(std::move(text.stream), request.input.encoding);
    if (is_workbook(archive)) return open_workbook(std::move(archive), text.name, request);
    const auto file = find_data_file(archive, request.input.sheet);
    if (!file) return open_folder(archive, text.name, request);
    text = {archive.open(*file), fmt::format("{} ({})", text.name, printable(*file)),
            endings_of(*file).format};
  }
}

}  // namespace bayesift::io
