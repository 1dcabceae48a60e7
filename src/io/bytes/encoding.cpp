#include "io/bytes/encoding.hpp"

#include <fmt/core.h>
#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include <array>

#include "bayesift/errors.hpp"
#include "io/messages.hpp"

// simdjson's own declaration, which spares this file its large header.
namespace simdjson {
bool validate_utf8(const char* bytes, std::size_t size) noexcept;
}

namespace bayesift::io {
namespace {

icu::LocalUConverterPointer open_converter(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(ucnv_open(name.c_str(), &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  if (U_FAILURE(status)) {
    throw UsageError(fmt::format(
        "--encoding does not know {}. It takes names such as windows-1252, utf-16le and gbk.",
        in_quotes(name)));
  }
  return converter;
}

struct Mark {
  std::string_view encoding;
  std::size_t size = 0;
};

Mark find_mark(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t size = 0;
  const auto length = static_cast<std::int32_t>(std::min<std::size_t>(bytes.size(), 4));
  const char* found = ucnv_detectUnicodeSignature(bytes.data(), length, &size, &status);
  const std::string_view name = found != nullptr ? found : "";
  // ICU knows more signatures, but UTF-7's is plain ASCII that a text may begin with.
  if (name != "UTF-8" && !name.starts_with("UTF-16") && !name.starts_with("UTF-32")) return {};
  return {name, static_cast<std::size_t>(size)};
}

class Transcoder final : public Producer {
 public:
  Transcoder(Stream source, const std::string& encoding)
      : source_(std::move(source)), from_(open_converter(encoding)), to_(open_converter("UTF-8")) {}

  std::size_t read(std::span<char> out) override {
    while (converted_.empty() && !ended_) convert_more();
    const std::size_t size = converted_.copy(out.data(), out.size());
    converted_.erase(0, size);
    return size;
  }
  bool ready(int milliseconds) override {
    return !converted_.empty() || source_.ready(milliseconds);
  }
  std::uint64_t consumed() const override { return source_.consumed(); }

 private:
  void convert_more() {
    std::array<char, 16384> input;
    std::array<char, 16384> output;
    std::array<UChar, 1024> pivot;
    UChar* pivot_begin = pivot.data();
    UChar* pivot_end = pivot.data();
    const char* next = input.data();
    const char* const end = next + source_.read(input);
    ended_ = next == end;
    UErrorCode status = U_ZERO_ERROR;
    do {
      char* written = output.data();
      status = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &written, output.data() + output.size(),
                     &next, end, pivot.data(), &pivot_begin, &pivot_end,
                     pivot.data() + pivot.size(), 0, static_cast<UBool>(ended_), &status);
      converted_.append(output.data(), written);
      if (U_FAILURE(status) && status != U_BUFFER_OVERFLOW_ERROR) {
        flush_pivot(pivot_begin, pivot_end);
        converted_ += '\xFF';
      }
    } while (U_FAILURE(status));
  }

  /// After a bad byte, the characters before it may still wait in ICU's pivot.
  void flush_pivot(UChar*& begin, const UChar* end) {
    std::array<char, 4096> output;
    char* written = output.data();
    const UChar* next = begin;
    UErrorCode status = U_ZERO_ERROR;
    ucnv_fromUnicode(to_.getAlias(), &written, output.data() + output.size(), &next, end, nullptr,
                     0, &status);
    converted_.append(output.data(), written);
    begin += end - begin;
  }

  Stream source_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::string converted_;
  bool ended_ = false;
};

std::uint8_t first_bad_byte(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  for (std::size_t next = 0; next < text.size();) {
    const std::size_t start = next;
    UChar32 character = 0;
    U8_NEXT(bytes, next, text.size(), character);
    if (character < 0) return bytes[start];
  }
  return 0;
}

}  // namespace

bool is_utf8(std::string_view bytes) {
  return bytes.empty() || simdjson::validate_utf8(bytes.data(), bytes.size());
}

void check_encoding_name(const std::string& name) { open_converter(name); }

bool has_byte_order_mark(std::string_view bytes) { return find_mark(bytes).size > 0; }

Stream decoded(Stream stream, const std::string& encoding) {
  const Mark mark = find_mark(stream.peek(4));
  stream.skip(mark.size);
  const bool is_wide = mark.size > 0 && mark.encoding != "UTF-8";
  const std::string name = is_wide ? std::string(mark.encoding) : encoding;
  if (name.empty() || ucnv_compareNames(name.c_str(), "UTF-8") == 0) return stream;
  const bool live = stream.is_live();
  return Stream(std::make_unique<Transcoder>(std::move(stream), name), live);
}

std::string encoding_fault(std::string_view text, const std::string& encoding) {
  if (!encoding.empty()) {
    return fmt::format("some bytes are not valid {}. Name the file's true --encoding.", encoding);
  }
  return fmt::format(
      "byte 0x{:02X} is not UTF-8. Name the file's encoding, such as --encoding windows-1252.",
      first_bad_byte(text));
}

}  // namespace bayesift::io
