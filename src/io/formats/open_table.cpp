#include <filesystem>
#include "io/bytes/encoding.hpp"
#include "io/feed.hpp"
#include "io/formats/table.hpp"

namespace bayesift::io {

std::unique_ptr<Table> open_table(const Source& source, const Request& request) {
  TextSource text{decoded(open_stream(source, !request.labelled), request.input.encoding),
                  name_of(source),
                  fold_case(std::filesystem::path(source.path).extension().string())};
  const InputFormat format = request.input.format;
  if (format == InputFormat::lines) return open_lines(std::move(text), request);
  const std::string_view head = text.stream.peek(kHeadBytes);
  if (looks_like_json(head)) return open_json(std::move(text), request);
  if (looks_like_fasttext(head)) return open_fasttext(std::move(text), request);
  return open_delimited(std::move(text), request);
}

}  // namespace bayesift::io
