#include "io/formats/xml.hpp"

#include <expat.h>
#include <fmt/core.h>

#include <algorithm>
#include <new>

#include "io/limits.hpp"

namespace bayesift::io {
namespace {

constexpr std::size_t kStepBytes = 8 << 10;
// No real workbook comes near these limits, which bound the parser's memory and time.
constexpr std::size_t kMaxDepth = 128;
constexpr std::size_t kMaxTagBytes = 16 * kMegabyte;

std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

[[noreturn]] void refuse(std::string_view reason) {
  throw Unreadable(fmt::format("the workbook is damaged ({}). Save it again.", reason));
}

}  // namespace

std::string_view XmlTag::operator[](std::string_view attribute) const {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (local_name(pair[0]) == attribute) return pair[1];
  }
  return {};
}

/// Keeps exceptions out of expat's C code.
template <class Step>
void XmlReader::guarded(void* self, Step step) {
  auto& reader = *static_cast<XmlReader*>(self);
  reader.bytes_since_event_ = 0;
  try {
    if (!reader.error_) step(reader);
  } catch (...) {
    reader.error_ = std::current_exception();
    XML_StopParser(reader.parser_.get(), XML_FALSE);
  }
}

XmlReader::XmlReader(Stream stream, XmlHandlers handlers)
    : stream_(std::move(stream)),
      handlers_(std::move(handlers)),
      parser_(XML_ParserCreate(nullptr), XML_ParserFree) {
  if (!parser_) throw std::bad_alloc();
  XML_SetUserData(parser_.get(), this);
  XML_SetStartElementHandler(parser_.get(), [](void* self, const char* name, const char** pairs) {
    guarded(self, [&](XmlReader& reader) {
      if (++reader.depth_ > kMaxDepth) refuse("its XML is nested too deeply");
      reader.handlers_.open({local_name(name), pairs});
    });
  });
  XML_SetEndElementHandler(parser_.get(), [](void* self, const char* name) {
    guarded(self, [&](XmlReader& reader) {
      --reader.depth_;
      if (reader.handlers_.close) reader.handlers_.close(local_name(name));
    });
  });
  XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int size) {
    guarded(self, [&](XmlReader& reader) {
      if (reader.handlers_.text) reader.handlers_.text({text, static_cast<std::size_t>(size)});
    });
  });
  XML_SetStartDoctypeDeclHandler(
      parser_.get(), [](void* self, const char*, const char*, const char*, int) {
        guarded(self, [](XmlReader&) { refuse("its XML declares a document type"); });
      });
}

bool XmlReader::read_more() {
  if (has_ended_) return false;
  // Expat starts again on a tag that is not complete, so the steps grow with a long one.
  const std::size_t step = std::max(kStepBytes, bytes_since_event_);
  auto* buffer = static_cast<char*>(XML_GetBuffer(parser_.get(), static_cast<int>(step)));
  if (buffer == nullptr) throw std::bad_alloc();
  const std::size_t size = stream_.read({buffer, step});
  has_ended_ = size == 0;
  bytes_since_event_ += size;
  if (XML_ParseBuffer(parser_.get(), static_cast<int>(size), has_ended_ ? 1 : 0) != XML_STATUS_OK) {
    if (error_) std::rethrow_exception(error_);
    refuse(XML_ErrorString(XML_GetErrorCode(parser_.get())));
  }
  if (bytes_since_event_ > kMaxTagBytes) refuse("a tag is too long");
  return true;
}

}  // namespace bayesift::io
