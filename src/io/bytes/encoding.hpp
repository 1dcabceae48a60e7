#pragma once

#include <string>
#include <string_view>

#include "io/bytes/stream.hpp"

namespace bayesift::io {

bool is_utf8(std::string_view bytes);

/// Throws UsageError if ICU knows no encoding of that name.
void check_encoding_name(const std::string& name);

/// Whether `bytes` begin with a byte-order mark.
bool has_byte_order_mark(std::string_view bytes);

/// `stream` in UTF-8 and without its byte-order mark. Its encoding is the UTF-16 or UTF-32 that
/// the mark says, else `encoding`, else UTF-8. Bytes that are not valid in it come out as bytes
/// that are not UTF-8, to be found and blamed on their row later.
Stream decoded(Stream stream, const std::string& encoding);

/// What is wrong with `text`, which came out of `decoded` and is not UTF-8, and the remedy.
std::string encoding_fault(std::string_view text, const std::string& encoding);

}  // namespace bayesift::io
