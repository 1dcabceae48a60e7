#pragma once

#include <memory>
#include <string>
#include <string_view>

struct sb_stemmer;

namespace bayesift {

/// A Snowball stemmer. One for each thread.
class Stemmer {
 public:
  /// Takes a language's name or ISO 639 code. Throws UsageError, listing the names, for any other.
  explicit Stemmer(const std::string& language);

  /// Never empty for a word that is not; valid until the next call, and as long as `word` is.
  std::string_view stem(std::string_view word);

 private:
  std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)> stemmer_;
};

}  // namespace bayesift
