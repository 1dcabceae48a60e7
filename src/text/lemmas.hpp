#pragma once

#include <string>
#include <string_view>

namespace bayesift {

/// The shortest dictionary form that WordNet's exception list or suffix rules give for a lower-case
/// English `word`; the word itself if there is none.
std::string noun_lemma(std::string_view word);
std::string verb_lemma(std::string_view word);

}  // namespace bayesift
