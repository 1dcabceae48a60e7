#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/memory.hpp"
#include "io/bytes/stream.hpp"
#include "io/formats/records.hpp"
#include "io/formats/scanner.hpp"
#include "io/request.hpp"

namespace bayesift::io {

/// A piece of a table that one thread parses and uses by itself. Its buffers are reused.
struct Chunk {
  Buffer<char> buffer;
  /// How much of the buffer is in use or, for a table of listed items, how many it covers.
  std::size_t size = 0;
  std::size_t first_item = 0;
  /// Where each record ends, for a format that has to find that out to cut the chunk.
  std::vector<std::size_t> ends;
  Dialect dialect;
  /// Whether it is known that no chunk follows.
  bool is_last = false;
  Records records;

  std::string_view bytes() const { return {buffer.data(), size}; }
};

/// How a format's records map to columns.
struct Shape {
  enum class Naming {
    header,  ///< By position, and one of the first records may name them.
    keys,    ///< By Records::keys.
    fixed,   ///< By position, as `names` has them.
  };
  Naming naming = Naming::header;
  std::vector<std::string> names = {};
  std::string delimiter = {};
  /// A record leaves out the empty cells at its end.
  bool is_ragged = false;
  /// A space follows each delimiter.
  bool is_padded = false;
  /// A label cell lists its labels with spaces between them.
  bool has_spaced_labels = false;
};

/// The records of one source, in any format.
class Table {
 public:
  Table(std::string name, Shape shape) : name_(std::move(name)), shape_(std::move(shape)) {}
  virtual ~Table() = default;

  /// Fills `chunk` with the next records, or returns false. One thread at a time calls it, so it
  /// leaves what it can to `parse`. Both may throw Unreadable.
  virtual bool take(Chunk& chunk) = 0;
  /// Sets `chunk.records`, whose cells are UTF-8. Threads may call it at once.
  virtual void parse(Chunk& chunk) const = 0;

  /// Where a user finds the record that has `line` lines before it.
  virtual std::string place(std::uint64_t line) const {
    return name_ + ", line " + std::to_string(line + 1);
  }
  /// How many bytes of the source have been used.
  virtual std::uint64_t consumed() const { return 0; }
  /// Whether the records are to be answered as they arrive.
  virtual bool is_live() const { return false; }
  /// Whether there is more to take, after waiting up to so long for it.
  virtual bool ready(int /*milliseconds*/) { return true; }

  /// The source's name, with any control characters escaped.
  const std::string& name() const { return name_; }
  const Shape& shape() const { return shape_; }
  const std::vector<std::string>& notes() const { return notes_; }
  void add_note(const std::string& note) { notes_.push_back(name_ + ": " + note); }

 private:
  std::string name_;
  Shape shape_;
  std::vector<std::string> notes_;
};

/// Text to be read as a table.
struct TextSource {
  Stream stream;
  std::string name;
  /// The name's ending in lower case, such as ".csv", not counting one for compression.
  std::string extension;
};

/// A table whose records are lines of a stream, unless `cut` says otherwise.
class StreamTable : public Table {
 public:
  StreamTable(TextSource source, Shape shape, Dialect dialect, std::string encoding);

  bool take(Chunk& chunk) override;
  /// Gives the records of the dialect.
  void parse(Chunk& chunk) const override;
  std::uint64_t consumed() const override { return stream_.consumed(); }
  bool is_live() const override { return stream_.is_live(); }
  bool ready(int milliseconds) override { return stream_.ready(milliseconds); }

 protected:
  virtual std::size_t cut(std::string_view bytes, Extent extent);

  Stream stream_;
  Dialect dialect_;
  std::string encoding_;
};

/// The dialect in which each line of `stream` is one cell.
Dialect plain_lines(Stream& stream);

/// Gives a fault to each record that has a cell which is not UTF-8.
void blame_bad_bytes(Records& records, const std::string& encoding);

/// How much of a text is looked at to tell its format and dialect.
constexpr std::size_t kHeadBytes = std::size_t{32} << 10;

/// A source's name in messages.
std::string name_of(const Source& source);

/// Finds the source's compression, encoding and format. This and the next throw Unreadable.
std::unique_ptr<Table> open_table(const Source& source, const Request& request);

std::unique_ptr<Table> open_delimited(TextSource source, const Request& request);
std::unique_ptr<Table> open_lines(TextSource source, const Request& request);
std::unique_ptr<Table> open_fasttext(TextSource source, const Request& request);
std::unique_ptr<Table> open_json(TextSource source, const Request& request);
std::unique_ptr<Table> open_texts(std::vector<std::string> texts);

/// Whether a text that begins with `head` is of that format.
bool looks_like_fasttext(std::string_view head);
bool looks_like_json(std::string_view head);

}  // namespace bayesift::io
