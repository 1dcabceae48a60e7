#include "arrow.hpp"

#include <cstdint>
#include <cstring>
#include <deque>
#include <string>
#include <utility>

#include "bayesift/errors.hpp"

namespace bayesift::python {
namespace {

// The layouts that Arrow's C data interface fixes, so that no Arrow library is needed.

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

/// One string of the format "vu". A short one lies within it, from `prefix` on.
struct ArrowStringView {
  static constexpr std::int32_t kLongestInline = 12;

  std::int32_t size;
  std::int32_t prefix;
  std::int32_t buffer;
  std::int32_t offset;
};

template <class T>
struct Owned : T {
  Owned() : T{} {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
};

using Chunks = std::deque<Owned<ArrowArray>>;

template <class T>
T& open_capsule(nb::handle capsule, const char* name) {
  void* content = PyCapsule_GetPointer(capsule.ptr(), name);
  if (content == nullptr) throw nb::python_error();
  return *static_cast<T*>(content);
}

/// Each of these two takes over the chunks of `column`, and returns their format.
std::string take_array(nb::handle column, Chunks& chunks) {
  const nb::object capsules = column.attr("__arrow_c_array__")();
  static_cast<ArrowArray&>(chunks.emplace_back()) =
      std::exchange(open_capsule<ArrowArray>(capsules[1], "arrow_array"), {});
  return open_capsule<ArrowSchema>(capsules[0], "arrow_schema").format;
}

std::string take_stream(nb::handle column, Chunks& chunks) {
  const nb::object capsule = column.attr("__arrow_c_stream__")();
  auto& stream = open_capsule<ArrowArrayStream>(capsule, "arrow_array_stream");
  const auto check = [&](int status) {
    if (status == 0) return;
    const char* why = stream.get_last_error(&stream);
    throw DataError(std::string("the Arrow stream failed: ") +
                    (why != nullptr ? why : std::strerror(status)));
  };
  Owned<ArrowSchema> schema;
  check(stream.get_schema(&stream, &schema));
  do {
    check(stream.get_next(&stream, &chunks.emplace_back()));
  } while (chunks.back().release != nullptr);
  chunks.pop_back();
  return schema.format;
}

template <class Offset>
std::string_view between_offsets(const ArrowArray& chunk, std::int64_t index) {
  const Offset* offsets = static_cast<const Offset*>(chunk.buffers[1]) + index;
  if (offsets[0] == offsets[1]) return "";
  const char* bytes = static_cast<const char*>(chunk.buffers[2]);
  return {bytes + offsets[0], bytes + offsets[1]};
}

std::string_view through_view(const ArrowArray& chunk, std::int64_t index) {
  const ArrowStringView& view = static_cast<const ArrowStringView*>(chunk.buffers[1])[index];
  const char* bytes = view.size <= ArrowStringView::kLongestInline
                          ? reinterpret_cast<const char*>(&view) + sizeof view.size
                          : static_cast<const char*>(chunk.buffers[2 + view.buffer]) + view.offset;
  return {bytes, bytes + view.size};
}

bool is_null(const ArrowArray& chunk, std::int64_t index) {
  const auto* valid = static_cast<const std::uint8_t*>(chunk.buffers[0]);
  return valid != nullptr && (valid[index / 8] >> index % 8 & 1) == 0;
}

}  // namespace

std::shared_ptr<const void> view_arrow_strings(nb::handle column,
                                               std::vector<std::string_view>& views) {
  const auto chunks = std::make_shared<Chunks>();
  const std::string format = nb::hasattr(column, "__arrow_c_array__")
                                 ? take_array(column, *chunks)
                                 : take_stream(column, *chunks);
  if (format != "u" && format != "U" && format != "vu") {
    throw nb::type_error("the Arrow column does not hold strings.");
  }
  const auto string_at = format == "u"   ? between_offsets<std::int32_t>
                         : format == "U" ? between_offsets<std::int64_t>
                                         : through_view;
  for (const ArrowArray& chunk : *chunks) {
    for (std::int64_t index = chunk.offset; index < chunk.offset + chunk.length; ++index) {
      views.push_back(is_null(chunk, index) ? std::string_view() : string_at(chunk, index));
    }
  }
  return chunks;
}

}  // namespace bayesift::python
