#include "bayesift/errors.hpp"

#include <string>

#include "bindings.hpp"

namespace bayesift::python {
namespace {

/// `message` with each option written as a parameter: "--text-column" becomes "text_column".
nb::object in_python_terms(std::string message) {
  for (std::size_t at = 0; (at = message.find("--", at)) != std::string::npos; ++at) {
    const std::size_t end = message.find_first_not_of("abcdefghijklmnopqrstuvwxyz-", at);
    std::string name = message.substr(at + 2, end - at - 2);
    if ((at != 0 && message[at - 1] != ' ') || name.empty() || name[0] == '-') continue;
    for (char& letter : name) letter = letter == '-' ? '_' : letter;
    message.replace(at, name.size() + 2, name);
  }
  const auto size = static_cast<Py_ssize_t>(message.size());
  return nb::steal(PyUnicode_DecodeUTF8(message.data(), size, "replace"));
}

template <class Thrown>
nb::handle declare(nb::module_& module, const char* name, nb::handle bases, const char* doc) {
  const std::string full_name = std::string(PyModule_GetName(module.ptr())) + "." + name;
  PyObject* type = PyErr_NewExceptionWithDoc(full_name.c_str(), doc, bases.ptr(), nullptr);
  if (type == nullptr) throw nb::python_error();
  module.attr(name) = nb::handle(type);
  const auto translate = [](const std::exception_ptr& thrown, void* python_type) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Thrown& error) {
      PyErr_SetObject(static_cast<PyObject*>(python_type), in_python_terms(error.what()).ptr());
    }
  };
  nb::register_exception_translator(translate, type);
  return type;
}

}  // namespace

void bind_errors(nb::module_& module) {
  const nb::handle base =
      declare<Error>(module, "Error", PyExc_Exception, "The base of bayesift's errors.");
  const nb::tuple bad_value = nb::make_tuple(base, nb::handle(PyExc_ValueError));
  declare<UsageError>(module, "UsageError", bad_value,
                      "A parameter has a bad value, or does not go with another.");
  declare<DataError>(module, "DataError", bad_value, "The rows given cannot be read or used.");
  declare<ModelError>(module, "ModelError", bad_value,
                      "A model is damaged, of a newer format, or unfit for what was asked.");
  declare<FileError>(module, "FileError", nb::make_tuple(base, nb::handle(PyExc_OSError)),
                     "The system refused to open, read or write a file.");
}

}  // namespace bayesift::python
