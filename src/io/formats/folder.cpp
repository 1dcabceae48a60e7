#include "io/formats/folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <filesystem>
#include <set>
#include <utility>

#include "base/file_names.hpp"
#include "base/files.hpp"
#include "base/word_lists.hpp"
#include "bayesift/output.hpp"
#include "bayesift/system.hpp"
#include "io/bytes/encoding.hpp"
#include "io/limits.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

constexpr std::size_t kFilesInChunk = 64;
constexpr const char* kTooLong = "the file is longer than the limit of 64 MB for one text.";
constexpr const char* kLeadsNowhere =
    "it is a link to no file in the archive. Pack it with tar -h, or add --skip-bad-rows.";
/// Fewer texts beside a table are taken for notes on it.
constexpr std::size_t kFewestTexts = 4;
static_assert(kMaxRecordBytes == 64 * kMegabyte);

using Paths = std::vector<std::string>;

/// Adds the files under root/prefix. Links to folders are followed at the top alone, so never in
/// a circle.
void list_files(const std::string& root, const std::string& prefix, Paths& files) {
  const std::string path = root + prefix;
  std::error_code error;
  const auto check = [&](const std::string& name, std::string_view action) {
    errno = error.default_error_condition().value();
    if (error) throw_file_error(path + name, action);
  };
  for (std::filesystem::directory_iterator entry(path, error), end; entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (is_hidden(name)) continue;
    const bool is_file = entry->is_regular_file(error);
    check(name, "open it");
    if (is_file) {
      files.push_back(prefix + name);
    } else if (entry->is_directory(error) && (prefix.empty() || !entry->is_symlink(error))) {
      list_files(root, prefix + name + '/', files);
    }
  }
  check("", "list it");
}

std::size_t depth_of(std::string_view path) { return std::ranges::count(path, '/'); }

bool is_table(const std::string& path) {
  return is_any_of(endings_of(path).format,
                   {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx"});
}

/// Messages are often kept in files with a number, or nothing, for an ending.
bool is_text_ending(std::string_view ending) {
  return is_any_of(ending, {".txt", ".text", ".md", ".html", ".htm", ".eml"}) ||
         ending.find_first_not_of(".0123456789") == ending.npos;
}

std::string stem_of(const std::string& path) {
  return fold_case(std::filesystem::path(path).stem().string());
}

bool is_readme(const std::string& path) {
  return is_any_of(stem_of(path), {"readme", "license", "licence"});
}

/// Whether a table is named as one that describes the data beside it.
bool is_description(const std::string& path) {
  return is_table(path) &&
         is_any_of(stem_of(path), {"meta", "metadata", "manifest", "info", "index", "dataset_info",
                                   "datapackage", "config"});
}

/// The folders that hold everything else, as an archive has one. A README may lie outside them.
std::string find_wrapper(Paths files) {
  std::erase_if(files, [](const std::string& file) {
    return depth_of(file) == 0 && (is_readme(file) || is_description(file));
  });
  std::string wrapper;
  while (!files.empty()) {
    const std::string longer = files[0].substr(0, files[0].find('/', wrapper.size()) + 1);
    const auto is_inside = [&](const std::string& file) { return file.starts_with(longer); };
    const auto is_deeper = [&](const std::string& file) {
      return depth_of(file) > depth_of(longer);
    };
    if (longer.empty() || !std::ranges::all_of(files, is_inside) ||
        std::ranges::none_of(files, is_deeper)) {
      break;
    }
    wrapper = longer;
  }
  return wrapper;
}

class FolderTable : public Table {
 public:
  FolderTable(const std::string& name, Paths files, const Request& request)
      : Table(name, {.naming = Shape::Naming::fixed, .names = {"file", "text", "label"}}),
        files_(std::move(files)),
        wrapper_(find_wrapper(files_)),
        encoding_(request.input.encoding) {
    if (request.labelled && !request.has_label_cells()) {
      throw Unreadable("--label-from-file-name takes files as they lie. Unpack the archive first.");
    }
    if (request.labelled) keep_labelled_files();
  }

  std::string place(std::uint64_t line) const override {
    if (line >= files_.size()) return name();
    return name() + (name().ends_with('/') ? "" : "/") + printable(files_[line]);
  }

 protected:
  /// Adds the record of a file, whose bytes `read` gives as Producer::read does. Returns its size.
  template <class Read>
  std::size_t add_file(Chunk& chunk, std::size_t index, Read read) const {
    std::size_t size = 0;
    for (std::size_t more = 1; more > 0 && size <= kMaxRecordBytes; size += more) {
      const std::size_t room = std::max(kChunkBytes, std::min(size, kMaxRecordBytes - size));
      more = read(std::span(at_least(chunk.buffer, size + room) + size, room));
    }
    Records& records = chunk.records;
    const std::string_view text =
        decode({chunk.buffer.data(), size > kMaxRecordBytes ? 0 : size}, records);
    const auto as_text = [&](std::string_view name) {
      return is_utf8(name) ? name : records.arena.keep(printable(name));
    };
    const std::string_view inner = unwrapped(files_[index]);
    const std::string_view label = inner.substr(0, depth_of(inner) > 0 ? inner.find('/') : 0);
    records.cells.insert(records.cells.end(), {as_text(files_[index]), text, as_text(label)});
    const char* fault = size > kMaxRecordBytes ? kTooLong : nullptr;
    if (!is_utf8(text)) fault = records.keep_fault(encoding_fault(text, encoding_));
    records.end_record(records.lines++, fault);
    return size;
  }

  Paths files_;
  std::size_t next_ = 0;

 private:
  std::string_view unwrapped(std::string_view file) const {
    return file.starts_with(wrapper_) ? file.substr(wrapper_.size()) : file;
  }

  std::string_view decode(std::string_view bytes, Records& records) const {
    if (encoding_.empty() && !has_byte_order_mark(bytes)) return records.arena.keep(bytes);
    return records.arena.keep(decoded(open_stream({"", bytes}, false), encoding_).rest());
  }

  void keep_labelled_files() {
    const auto depth = [&](std::string_view file) { return depth_of(unwrapped(file)); };
    Paths loose;
    std::erase_if(files_, [&](const std::string& file) {
      if (depth(file) == 0) loose.push_back(file);
      return depth(file) == 0;
    });
    if (files_.empty()) {
      throw Unreadable(fmt::format(
          "a folder needs one sub-folder of text files for each class, and this has none.{}",
          loose.empty() ? ""
                        : " If each file has the texts of one class, add --label-from-file-name. "
                          "To read tables, name the files: " +
                              listed(loose) + "."));
    }
    // In a path such as train/pos/1.txt, the first folder is not the class.
    const auto deep = std::ranges::count_if(files_, [&](auto& file) { return depth(file) > 1; });
    if (2 * deep > std::ssize(files_)) {
      const std::string& file = *std::ranges::max_element(files_, {}, depth);
      throw Unreadable(fmt::format(
          "its sub-folders hold more folders, as in {}, so the classes are unclear. Name the "
          "folder whose sub-folders are the classes.",
          in_quotes(file)));
    }
    if (!loose.empty())
      add_note(fmt::format("passed over {}, in no class's folder.", listed(loose)));
  }

  std::string wrapper_;
  std::string encoding_;
};

/// Its files are read side by side.
class DiskFolderTable final : public FolderTable {
 public:
  DiskFolderTable(const std::string& path, Paths files, const Request& request)
      : FolderTable(printable(path), std::move(files), request), folder_(path + '/') {}

  bool take(Chunk& chunk) override {
    chunk.first_item = next_;
    chunk.size = std::min(kFilesInChunk, files_.size() - next_);
    next_ += chunk.size;
    chunk.is_last = next_ == files_.size();
    return chunk.size > 0;
  }

  void parse(Chunk& chunk) const override {
    chunk.records.clear();
    for (std::size_t index = chunk.first_item; index < chunk.first_item + chunk.size; ++index) {
      const system::File file = system::File::open(folder_ + files_[index]);
      if (!file) throw_file_error(place(index), "open it");
      consumed_ += add_file(chunk, index, [&](std::span<char> out) {
        const std::ptrdiff_t size = file.read(out);
        if (size < 0) throw_file_error(place(index), "read it");
        return static_cast<std::size_t>(size);
      });
    }
  }

  std::uint64_t consumed() const override { return consumed_; }

 private:
  std::string folder_;
  mutable std::atomic<std::uint64_t> consumed_ = 0;
};

class PackedFolderTable final : public FolderTable {
 public:
  PackedFolderTable(const Archive& archive, const std::string& name, Paths files,
                    const Request& request)
      : FolderTable(name, std::move(files), request),
        archive_(archive),
        cursor_(archive.cursor()) {}

  bool take(Chunk& chunk) override {
    chunk.records.clear();
    for (std::size_t size = 0; size < kChunkBytes && next_ < files_.size();) {
      while (archive_.files()[listed_].path != files_[next_]) ++listed_;
      size += files_[next_].size();
      size += add_entry(chunk, next_++, archive_.files()[listed_].entry);
    }
    chunk.is_last = next_ == files_.size();
    return !chunk.records.list.empty();
  }

  void parse(Chunk&) const override {}
  std::uint64_t consumed() const override { return cursor_->consumed(); }

 private:
  /// Links to one entry follow each other, and a cursor reads it only once.
  std::size_t add_entry(Chunk& chunk, std::size_t index, std::size_t entry) {
    if (entry == Archive::kNowhere) {
      chunk.records.end_record(chunk.records.lines++, kLeadsNowhere);
      return 0;
    }
    if (std::exchange(entry_, entry) != entry) {
      cursor_->seek(entry);
      const std::size_t size = add_file(chunk, index, [&](auto out) { return cursor_->read(out); });
      content_.assign(chunk.buffer.data(), size);
      return size;
    }
    repeated_bytes_ += content_.size();
    check_expansion(repeated_bytes_, archive_.stored_size());
    Stream again = open_stream({"", content_}, false);
    return add_file(chunk, index, [&](auto out) { return again.read(out); });
  }

  Archive archive_;
  std::unique_ptr<ArchiveCursor> cursor_;
  /// An index into the archive's files, of which `files_` are some.
  std::size_t listed_ = 0;
  std::size_t entry_ = Archive::kNowhere;
  std::string content_;
  std::uint64_t repeated_bytes_ = 0;
};

}  // namespace

bool is_hidden(std::string_view path) {
  bool hidden = false;
  for_each_piece(path, "/", [&](std::string_view part) {
    hidden |= (part.starts_with('.') && part != "." && part != "..") || part == "__MACOSX" ||
              part == "Thumbs.db" || part == "desktop.ini";
  });
  return hidden;
}

Paths tables_in(const Archive& archive) {
  Paths tables;
  for (const auto& [file, entry, size] : archive.files()) {
    if (is_table(file) && !is_hidden(file) && !is_readme(file)) tables.push_back(file);
  }
  return tables;
}

std::optional<std::string> find_data_file(const Archive& archive, const std::string& wanted) {
  Paths files;
  const Paths tables = tables_in(archive);
  std::size_t texts = 0;
  std::set<std::filesystem::path> text_folders;
  std::uint64_t text_bytes = 0;
  std::uint64_t table_bytes = 0;
  for (const auto& [file, entry, size] : archive.files()) {
    const std::filesystem::path path = file;
    if (file == wanted || (!wanted.empty() && path.filename() == wanted)) return file;
    if (is_hidden(file) || is_readme(file)) continue;
    files.push_back(file);
    if (is_table(file)) {
      if (!is_description(file)) table_bytes += size;
    } else if (is_text_ending(endings_of(path).format)) {
      ++texts;
      text_folders.insert(path.parent_path());
      text_bytes += size;
    }
  }
  if (files.empty()) throw Unreadable("the archive holds no data.");
  if (files.size() == 1) return files[0];
  if (wanted.empty() && tables.empty()) return std::nullopt;
  const bool are_mostly_texts = 2 * texts > files.size();
  const bool has_classes = are_mostly_texts && texts >= kFewestTexts && text_folders.size() > 1;
  if (wanted.empty() && (table_bytes == 0 ? are_mostly_texts : has_classes)) {
    if (table_bytes < text_bytes) return std::nullopt;
    throw Unreadable(fmt::format(
        "the archive holds both {} and folders of texts. Choose a table with --sheet NAME, or "
        "unpack it and name the folder.",
        listed(tables)));
  }
  if (tables.size() == 1) return tables[0];
  throw Unreadable(fmt::format("the archive holds {}. Choose one with --sheet NAME.",
                               listed(tables.empty() ? files : tables)));
}

std::unique_ptr<Table> open_folder(const std::string& path, const Request& request) {
  Paths files;
  list_files(path.ends_with('/') ? path : path + '/', "", files);
  std::ranges::sort(files);
  return std::make_unique<DiskFolderTable>(path, std::move(files), request);
}

std::unique_ptr<Table> open_folder(const Archive& archive, const std::string& name,
                                   const Request& request) {
  Paths files;
  for (const Archive::File& file : archive.files()) {
    if (!is_hidden(file.path)) files.push_back(file.path);
  }
  return std::make_unique<PackedFolderTable>(archive, name, std::move(files), request);
}

}  // namespace bayesift::io
