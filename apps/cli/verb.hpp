#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "cli/console.hpp"
#include "cli/syntax.hpp"

namespace bayesift::cli {

/// One thing that the command does. It holds the values of its options.
class Verb {
 public:
  Verb() = default;
  Verb(const Verb&) = delete;
  Verb& operator=(const Verb&) = delete;
  virtual ~Verb() = default;

  /// Parsing with the result stores into this verb.
  virtual Syntax syntax() = 0;
  virtual void run(Console& console) = 0;
};

struct VerbEntry {
  std::string_view name;
  std::unique_ptr<Verb> (*make)();
};

/// In the order that help lists them.
std::span<const VerbEntry> all_verbs();

std::unique_ptr<Verb> make_train();
std::unique_ptr<Verb> make_predict();
std::unique_ptr<Verb> make_evaluate();
std::unique_ptr<Verb> make_explain();
std::unique_ptr<Verb> make_inspect();
std::unique_ptr<Verb> make_tokenize();
std::unique_ptr<Verb> make_correct();
std::unique_ptr<Verb> make_update();
std::unique_ptr<Verb> make_forget();
std::unique_ptr<Verb> make_merge();
std::unique_ptr<Verb> make_compact();
std::unique_ptr<Verb> make_audit();
std::unique_ptr<Verb> make_label();
std::unique_ptr<Verb> make_serve();
std::unique_ptr<Verb> make_generate();

}  // namespace bayesift::cli
