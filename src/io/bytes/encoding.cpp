#include "io/bytes/encoding.hpp"

#include <fmt/core.h>
#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <utility>

#include "bayesift/errors.hpp"
#include "io/messages.hpp"

// simdjson's own declaration, which spares this file its large header.
namespace simdjson {
bool validate_utf8(const char* bytes, std::size_t size) noexcept;
}

namespace bayesift::io {
namespace {

/// Names that ICU lacks, or gives to a smaller table than Windows and the web do.
constexpr std::array<std::pair<const char*, const char*>, 17> kAliases = {{
    {"utf-8-sig", "UTF-8"},
    {"utf-8-bom", "UTF-8"},
    {"u8", "UTF-8"},
    {"utf-16", "UTF-16LE"},
    {"utf-32", "UTF-32LE"},
    {"unicode", "UTF-16LE"},
    {"latin", "ISO-8859-1"},
    {"euc-kr", "windows-949"},
    {"uhc", "windows-949"},
    {"gb2312", "GBK"},
    {"gb2312-80", "GBK"},
    {"euc-cn", "GBK"},
    {"chinese", "GBK"},
    {"hkscs", "Big5-HKSCS"},
    {"mac-greek", "x-mac-greek"},
    {"mac-latin2", "x-mac-ce"},
    {"mac-turkish", "x-mac-turkish"},
}};

/// ICU takes a code page's number, as in cp949, for IBM's table rather than that of Windows.
std::string icu_name(const std::string& name) {
  for (const auto& [alias, meaning] : kAliases) {
    if (ucnv_compareNames(name.c_str(), alias) == 0) return meaning;
  }
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  const std::string prefix = name.substr(0, digits);
  if (!prefix.empty() && ucnv_compareNames(prefix.c_str(), "cp") != 0) return name;
  const std::string windows = "windows-" + name.substr(digits);
  UErrorCode status = U_ZERO_ERROR;
  return ucnv_countAliases(windows.c_str(), &status) > 0 ? windows : name;
}

icu::LocalUConverterPointer open_converter(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(ucnv_open(icu_name(name).c_str(), &status));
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

UConverterType type_of(const icu::LocalUConverterPointer& converter) {
  return ucnv_getType(converter.getAlias());
}

bool is_lower_case(char byte) { return byte >= 'a' && byte <= 'z'; }

/// Whether `line` is UTF-8 by more than chance. Text in an encoding of two bytes a character is
/// often valid UTF-8 for a character or two, so it takes more to tell from that.
bool is_clearly_utf8(std::string_view line, bool has_double_bytes) {
  if (!is_utf8(line)) return false;
  const int enough = has_double_bytes ? 6 : 2;
  int evidence = 0;
  for (std::size_t at = 0; at < line.size() && evidence < enough; ++at) {
    const auto lead = static_cast<std::uint8_t>(line[at]);
    if (lead < 0xC0) continue;
    const bool is_in_word = (at > 0 && is_lower_case(line[at - 1])) ||
                            (at + 2 < line.size() && is_lower_case(line[at + 2]));
    const bool is_latin = lead <= 0xC5;
    evidence += lead >= 0xE0                    ? 3
                : lead == 0xC3 && is_in_word    ? enough
                : is_latin && !has_double_bytes ? 2
                                                : 1;
  }
  return evidence >= enough;
}

class Transcoder final : public Producer {
 public:
  Transcoder(Stream source, const std::string& encoding)
      : source_(std::move(source)), from_(open_converter(encoding)), to_(open_converter("UTF-8")) {}

  std::size_t read(std::span<char> out) override {
    while (handed_on_ == converted_.size() && !ended_) convert_more();
    const std::size_t size = converted_.copy(out.data(), out.size(), handed_on_);
    handed_on_ += size;
    return size;
  }
  bool ready(int milliseconds) override {
    return handed_on_ < converted_.size() || source_.ready(milliseconds);
  }
  std::uint64_t consumed() const override { return source_.consumed(); }

 private:
  void convert_more() {
    const UConverterType type = type_of(from_);
    const bool has_ascii_lines = type == UCNV_SBCS || type == UCNV_LATIN_1 || type == UCNV_MBCS;
    const Cut cut = [&](std::string_view bytes, Extent extent) {
      if (extent != Extent::complete_records || !has_ascii_lines) return bytes.size();
      const std::size_t lines = bytes.find_last_of("\r\n") + 1;
      return lines > 0 ? lines : bytes.find_last_of(" ,\"") + 1;
    };
    const std::size_t size = source_.take_records(input_, cut);
    const std::string_view bytes(input_.data(), size);
    ended_ = size == 0;
    converted_.clear();
    handed_on_ = 0;
    // Files that were joined, or added to by another program, mix an old encoding with UTF-8.
    std::size_t done = 0;
    for (std::size_t begin = 0, end = 0; has_ascii_lines && begin < size; begin = end + 1) {
      end = std::find_if(bytes.begin() + begin, bytes.end(),
                         [](char byte) { return byte == '\n' || byte == '\r'; }) -
            bytes.begin();
      const std::string_view line = bytes.substr(begin, end - begin);
      if (!is_clearly_utf8(line, type == UCNV_MBCS)) continue;
      convert(bytes.substr(done, begin - done));
      converted_ += line;
      done = end;
    }
    convert(bytes.substr(done));
  }

  void convert(std::string_view bytes) {
    std::array<char, 16384> output;
    std::array<UChar, 1024> pivot;
    UChar* pivot_begin = pivot.data();
    UChar* pivot_end = pivot.data();
    const char* next = bytes.data();
    const char* const end = next + bytes.size();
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
  Buffer<char> input_;
  std::string converted_;
  std::size_t handed_on_ = 0;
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
  const std::string name = mark.size > 0 ? std::string(mark.encoding) : encoding;
  if (name.empty() || type_of(open_converter(name)) == UCNV_UTF8) return stream;
  const bool live = stream.is_live();
  return Stream(std::make_unique<Transcoder>(std::move(stream), name), live);
}

std::string decode_zip_name(std::string_view name, const std::string& encoding) {
  const bool is_east_asian = !encoding.empty() && type_of(open_converter(encoding)) == UCNV_MBCS;
  return std::string(
      decoded(open_stream({"", name}, false), is_east_asian ? encoding : "cp437").rest());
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
