#pragma once

#include <nanobind/ndarray.h>

#include <span>

#include "bindings.hpp"

namespace bayesift::python {

/// A NumPy array to read, converted if it has another type or order.
template <class T>
using In = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> span_of(const In<T>& array) {
  return {array.data(), array.size()};
}

/// The memory of a NumPy array to fill. It costs a tenth of an nb::ndarray, which counts when one
/// text is predicted. Needs the GIL to be made and destroyed.
template <class T>
class Out {
 public:
  explicit Out(nb::handle array) {
    if (PyObject_GetBuffer(array.ptr(), &view_, PyBUF_CONTIG) != 0) throw nb::python_error();
  }
  Out(const Out&) = delete;
  Out& operator=(const Out&) = delete;
  ~Out() { PyBuffer_Release(&view_); }

  std::span<T> span() const { return {static_cast<T*>(view_.buf), view_.len / sizeof(T)}; }

 private:
  Py_buffer view_ = {};
};

}  // namespace bayesift::python
