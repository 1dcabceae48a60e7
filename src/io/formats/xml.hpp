#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <string_view>

#include "io/bytes/stream.hpp"

struct XML_ParserStruct;

namespace bayesift::io {

/// An element's start tag. Names are without their namespace prefix.
struct XmlTag {
  std::string_view name;
  const char** attributes;

  /// The value of an attribute; empty if the tag has none of that name.
  std::string_view operator[](std::string_view attribute) const;
};

struct XmlHandlers {
  std::function<void(const XmlTag&)> open;
  std::function<void(std::string_view name)> close = {};
  std::function<void(std::string_view piece)> text = {};
};

/// Reads an XML part of a workbook, a little at a time. Throws Unreadable, and what handlers throw.
class XmlReader {
 public:
  XmlReader(Stream stream, XmlHandlers handlers);
  XmlReader(const XmlReader&) = delete;
  XmlReader& operator=(const XmlReader&) = delete;

  /// Returns false at the end.
  bool read_more();
  void read_all() {
    while (read_more()) {
    }
  }
  std::uint64_t consumed() const { return stream_.consumed(); }

 private:
  template <class Step>
  static void guarded(void* self, Step step);

  Stream stream_;
  XmlHandlers handlers_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_ParserStruct*)> parser_;
  std::exception_ptr error_;
  bool has_ended_ = false;
  std::size_t depth_ = 0;
  std::size_t bytes_since_event_ = 0;
};

}  // namespace bayesift::io
