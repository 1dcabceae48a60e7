#include "text/negation.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "text/key_set.hpp"

namespace bayesift {
namespace {

/// The most tokens that one negator negates.
constexpr std::size_t kReach = 4;

/// The lists of all languages apply to every text, so they hold no word that is common with another
/// meaning elsewhere. Japanese, Turkish and Hindi negate after the word, which phrases catch.
constexpr std::string_view kNegators =
    // English, also as it is typed without apostrophes and as other tokenizers split it.
    "not no never neither nor without hardly barely scarcely nothing none cannot n't "
    "ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mustn't "
    "shouldn't wasn't weren't won't wouldn't aint arent cant couldnt didnt doesnt dont hadnt hasnt "
    "havent isnt shouldnt wasnt werent wont wouldnt "
    // German, Dutch and the Scandinavian languages.
    "nicht kein keine keinen keinem keiner nie niemals nichts ohne weder niet geen nooit zonder "
    "inte ikke aldrig aldri ingen "
    // Spanish, Portuguese, French and Italian.
    "nunca jamás ni nada tampoco ningún ninguna não nem nenhum nenhuma pas jamais aucun aucune "
    "rien sans non senza nessun nessuna niente "
    // Russian, Ukrainian and Polish, which shares "nie" with German.
    "не нет ни никогда без ні ніколи nigdy bez "
    // Arabic, Indonesian, Vietnamese, Korean and Chinese.
    "لا لم لن ليس ليست غير بدون tidak bukan tanpa không chẳng chưa 안 못 不 没 沒 未 无 無";

/// Punctuation, "but" in those languages, and the words that make "not only" no negation.
constexpr std::string_view kClauseEnds =
    ". , ; : ! ? ( ) – — 。 、 ، ؛ ؟ but however though although yet except only just aber sondern "
    "nur maar pero sino mas mais ma но а але ale لكن tetapi tapi nhưng 但 却";

KeySet set_of(std::string_view words) {
  std::vector<Key> keys;
  for_each_piece(words, " ", [&](std::string_view word) { keys.push_back(word_key(word)); });
  return KeySet(keys);
}

}  // namespace

void find_negated(std::span<const Key> tokens, std::vector<Negated>& found) {
  static const KeySet negators = set_of(kNegators);
  static const KeySet clause_ends = set_of(kClauseEnds);
  found.clear();
  negators.find_among(tokens, [&](std::uint32_t negator) {
    const std::size_t end = std::min(negator + 1 + kReach, tokens.size());
    for (std::uint32_t position = negator + 1; position < end; ++position) {
      if (clause_ends.contains(tokens[position]) || negators.contains(tokens[position])) break;
      found.push_back({position, negator});
    }
  });
}

}  // namespace bayesift
