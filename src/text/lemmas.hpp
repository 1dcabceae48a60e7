#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bayesift {

/// The shortest dictionary form that WordNet's exception list or suffix rules give for a lower-case
/// English `word`, unless that is the word itself. The first call indexes the embedded tables.
std::optional<std::string> noun_lemma(std::string_view word);
std::optional<std::string> verb_lemma(std::string_view word);

}  // namespace bayesift
