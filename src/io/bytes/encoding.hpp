#pragma once

#include <string>
#include <string_view>

#include "io/bytes/stream.hpp"

namespace bayesift::io {

bool is_utf8(std::string_view bytes);

/// Throws UsageError if there is no encoding of that name. A name means what it does to Windows and
/// to Python.
void check_encoding_name(const std::string& name);

/// Whether `bytes` begin with a byte-order mark.
bool has_byte_order_mark(std::string_view bytes);

/// `stream` in UTF-8 and without its byte-order mark. Its encoding is the one that the mark says,
/// else `encoding`, else UTF-8. A line that is clearly UTF-8 already is left as it is. Bytes that
/// are not valid come out as bytes that are not UTF-8, to be found and blamed on their row later.
Stream decoded(Stream stream, const std::string& encoding);

/// A zip file's name that is not UTF-8. It is in the code page of DOS: 437 by the format's rule,
/// but in East Asia that of the content, which `encoding` may name.
std::string decode_zip_name(std::string_view name, const std::string& encoding);

/// What is wrong with `text`, which came out of `decoded` and is not UTF-8, and the remedy.
std::string encoding_fault(std::string_view text, const std::string& encoding);

}  // namespace bayesift::io
