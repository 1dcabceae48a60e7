#include "strings.hpp"

#include <fmt/core.h>

#include <cmath>

#include "arrow.hpp"
#include "bayesift/errors.hpp"

namespace bayesift::python {
namespace {

constexpr char kTokenSeparator = '\x1F';

[[noreturn]] void refuse(const Strings::Place& place, std::size_t row, std::string_view problem) {
  throw DataError(fmt::format("row {}: the {} {}", place.first_row + row, place.what, problem));
}

[[noreturn]] void refuse_item(const Strings::Place& place, std::size_t row, nb::handle item,
                              std::string_view wanted) {
  const std::string type = nb::inst_name(item).c_str();
  const bool is_nan = PyFloat_Check(item.ptr()) && std::isnan(PyFloat_AsDouble(item.ptr()));
  if (item.is_none() || is_nan || type.ends_with("NAType")) {
    refuse(place, row,
           fmt::format("is missing ({}). Fill it in or drop the row.", nb::str(item).c_str()));
  }
  refuse(place, row, fmt::format("has type {}, where {} is needed.", type, wanted));
}

/// An ASCII string is read in place. Any other keeps its UTF-8 form from now on.
std::string_view utf8_of(nb::handle item, const Strings::Place& place, std::size_t row) {
  if (!PyUnicode_Check(item.ptr())) refuse_item(place, row, item, "str");
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(item.ptr(), &size);
  if (bytes != nullptr) return {bytes, bytes + size};
  if (PyErr_ExceptionMatches(PyExc_UnicodeError) == 0) throw nb::python_error();
  PyErr_Clear();
  refuse(place, row, "holds half of a surrogate pair. Decode it from its true encoding.");
}

}  // namespace

Strings::Strings(nb::handle column, const Place& place, bool tokens) {
  if (!PyList_Check(column.ptr()) && !PyTuple_Check(column.ptr())) {
    storage_ = view_arrow_strings(column, views_);
    for (std::size_t row = 0; row < views_.size(); ++row) {
      if (views_[row].data() == nullptr) refuse_item(place, row, nb::none(), "str");
      if (tokens) refuse_item(place, row, nb::str(""), "a list of tokens");
    }
    return;
  }
  // Another thread could empty a list, and free its strings, while the GIL is released.
  const nb::tuple items(column);
  items_ = items;
  views_.reserve(items.size());
  if (tokens) {
    join_tokens(place);
    return;
  }
  for (const nb::handle item : items) views_.push_back(utf8_of(item, place, views_.size()));
}

void Strings::join_tokens(const Place& place) {
  const auto joined = std::make_shared<std::vector<std::string>>();
  storage_ = joined;
  for (const nb::handle item : nb::borrow<nb::tuple>(items_)) {
    const std::size_t row = joined->size();
    if (PyUnicode_Check(item.ptr()) || PySequence_Check(item.ptr()) == 0) {
      refuse_item(place, row, item, "a list of tokens");
    }
    std::string& text = joined->emplace_back();
    for (const nb::handle each : item) {
      const std::string_view token = utf8_of(each, {"token", place.first_row}, row);
      if (token.find(kTokenSeparator) != std::string_view::npos) {
        refuse(place, row, "has a token with U+001F, which stands between tokens.");
      }
      text.append(token).push_back(kTokenSeparator);
    }
  }
  views_.assign(joined->begin(), joined->end());
}

}  // namespace bayesift::python
