#pragma once

#include <cstdint>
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

/// A digest of what the stemmer of `language` does to some thousands of words. Releases of Snowball
/// change some stemmers and carry no version, so this tells them apart. It is never 0.
std::uint64_t stemmer_fingerprint(const std::string& language);

/// Throws ModelError unless the stemmer of `language` has the `fingerprint` that a model recorded.
/// A fingerprint of 0 stands for none, and passes.
void require_same_stemmer(const std::string& language, std::uint64_t fingerprint);

}  // namespace bayesift
