#pragma once

#include <stdexcept>

namespace bayesift {

/// The base of every error that the library throws. A message is one line: where, what, the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An option has a bad value, or does not go with another.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// The rows given cannot be read or used.
class DataError : public Error {
 public:
  using Error::Error;
};

/// A model is damaged, of a newer format, or unfit for what was asked of it.
class ModelError : public Error {
 public:
  using Error::Error;
};

/// The system refused to open, read or write a file.
class FileError : public Error {
 public:
  using Error::Error;
};

}  // namespace bayesift
