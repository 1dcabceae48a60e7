#include "text/stemmer.hpp"

#include <fmt/core.h>
#include <libstemmer.h>

#include <new>

#include "bayesift/errors.hpp"

namespace bayesift {

Stemmer::Stemmer(const std::string& language)
    : stemmer_(sb_stemmer_new(language.c_str(), "UTF_8"), sb_stemmer_delete) {
  if (stemmer_) return;
  std::string names;
  for (const char** name = sb_stemmer_list(); *name != nullptr; ++name)
    names.append(*name).append(", ");
  throw UsageError(fmt::format("--stem takes one of {}not '{}'.", names, language));
}

std::string_view Stemmer::stem(std::string_view word) {
  const sb_symbol* stem =
      sb_stemmer_stem(stemmer_.get(), reinterpret_cast<const sb_symbol*>(word.data()),
                      static_cast<int>(word.size()));
  if (stem == nullptr) throw std::bad_alloc();
  const std::size_t size = sb_stemmer_length(stemmer_.get());
  return size == 0 ? word : std::string_view(reinterpret_cast<const char*>(stem), size);
}

}  // namespace bayesift
