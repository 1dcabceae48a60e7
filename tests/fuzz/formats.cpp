// JSON, fastText's lines, workbooks and packed folders. The first byte of the input makes the
// choices. An input with form feeds is a list of paths and contents, which is packed here: a fuzzer
// could not get past the checksums of an archive. A content that starts with > or = is the target
// of a symbolic or a hard link.

#include <archive.h>
#include <archive_entry.h>

#include <vector>

#include "base/strings.hpp"
#include "read_all.hpp"

namespace bayesift {
namespace {

std::string packed(const std::vector<std::string_view>& pieces, std::size_t size, bool as_zip) {
  std::string bytes(2 * size + 2048 * pieces.size() + 32768, '\0');
  std::size_t used = 0;
  archive* writer = archive_write_new();
  archive_write_set_format_by_name(writer, as_zip ? "zip" : "ustar");
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &used);
  for (std::size_t index = 0; index + 1 < pieces.size(); index += 2) {
    const std::string_view content = pieces[index + 1];
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, std::string(pieces[index]).c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    if (content.starts_with('>')) {
      archive_entry_set_filetype(entry, AE_IFLNK);
      archive_entry_set_symlink(entry, std::string(content.substr(1)).c_str());
    } else if (content.starts_with('=')) {
      archive_entry_set_hardlink(entry, std::string(content.substr(1)).c_str());
    } else {
      archive_entry_set_size(entry, static_cast<la_int64_t>(content.size()));
    }
    if (archive_write_header(writer, entry) == ARCHIVE_OK) {
      archive_write_data(writer, content.data(), content.size());
    }
    archive_entry_free(entry);
  }
  archive_write_close(writer);
  archive_write_free(writer);
  bytes.resize(used);
  return bytes;
}

void fuzz(std::uint8_t choices, std::string_view text) {
  std::vector<std::string_view> pieces;
  for_each_piece(text, "\f", [&](std::string_view piece) { pieces.push_back(piece); });
  if (pieces.size() > 1)
    return read_all("data", packed(pieces, text.size(), (choices & 16) != 0), choices);
  InputOptions input;
  if ((choices & 64) != 0) input.text_columns = {"a.b"};
  if ((choices & 64) != 0 && (choices & 8) == 0) input.label_column = "a.*.c";
  if ((choices & 128) != 0) input.where = {"id!=1"};
  if ((choices & 16) != 0)
    input.format = (choices & 32) != 0 ? InputFormat::fasttext : InputFormat::jsonl;
  read_all((choices & 32) != 0 ? "data.txt" : "data.json", text, choices, input);
}

}  // namespace
}  // namespace bayesift

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size >= 1) bayesift::fuzz(data[0], {reinterpret_cast<const char*>(data) + 1, size - 1});
  return 0;
}
