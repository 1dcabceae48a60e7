#include "text/word_forms.hpp"

#include <utility>

#include "text/lemmas.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kFirstSlots = 128;
constexpr std::size_t kGrowth = 4;
/// Past this many words the table starts afresh with the next text, which bounds its memory.
constexpr std::size_t kMostWords = 300'000;
/// No language has longer words, and some of Snowball's algorithms take quadratic time.
constexpr std::size_t kLongestWord = 256;

}  // namespace

bool WordForms::are_asked_for(const TextOptions& options) {
  return options.lemmatize || options.lemmatize_verbs || !options.stem.empty();
}

WordForms::WordForms(const TextOptions& options)
    : noun_lemmas_(options.lemmatize || options.lemmatize_verbs),
      verb_lemmas_(options.lemmatize_verbs) {
  if (!options.stem.empty()) stemmer_.emplace(options.stem);
  forget_words();
}

std::span<const Key> WordForms::reduce(std::span<const Key> words, const Splitter& splitter) {
  if (known_ > kMostWords) forget_words();
  words_ = words;
  Key* const forms = at_least(forms_, words.size());
  std::uint32_t* const missed = at_least(missed_, words.size());

  // Most words are at their first place. Looking only there needs no branch, so cache misses
  // overlap.
  const Slot* const slots = slots_.data();
  const std::size_t mask = slots_.size() - 1;
  for (const Key word : words) __builtin_prefetch(slots + (word & mask));
  std::size_t misses = 0;
  for (std::size_t token = 0; token < words.size(); ++token) {
    const Slot slot = slots[words[token] & mask];
    missed[misses] = token;
    misses += slot.word != words[token] ? 1 : 0;
    forms[token] = slot.form;
  }
  for (const std::uint32_t token : std::span(missed, misses)) {
    forms[token] = look_up(words[token], splitter.word(token));
  }
  return {forms, words.size()};
}

std::string_view WordForms::spelling(std::size_t token, const Splitter& splitter) const {
  if (forms_[token] == words_[token]) return splitter.word(token);
  const Spelling found = spellings_[place_of(words_[token])];
  return std::string_view(letters_).substr(found.begin, found.size);
}

void WordForms::forget_words() {
  slots_.assign(kFirstSlots, {});
  spellings_.resize(kFirstSlots);
  letters_.clear();
  known_ = 0;
}

void WordForms::grow() {
  const std::size_t size = slots_.size() * kGrowth;
  const Buffer<Slot> slots = std::exchange(slots_, Buffer<Slot>(size, Slot{}));
  const Buffer<Spelling> spellings = std::exchange(spellings_, Buffer<Spelling>(size));
  for (std::size_t old = 0; old < slots.size(); ++old) {
    if (slots[old].word == 0) continue;
    const std::size_t place = place_of(slots[old].word);
    slots_[place] = slots[old];
    if (slots[old].form != slots[old].word) spellings_[place] = spellings[old];
  }
}

std::size_t WordForms::place_of(Key word) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t place = word & mask;
  while (slots_[place].word != word && slots_[place].word != 0) place = (place + 1) & mask;
  return place;
}

Key WordForms::look_up(Key key, std::string_view word) {
  if (word.size() > kLongestWord) return key;
  const std::size_t place = place_of(key);
  if (slots_[place].word == key) return slots_[place].form;

  const std::string_view form = form_of(word);
  const Key form_key = form == word ? key : word_key(form);
  slots_[place] = {key, form_key};
  if (form_key != key) {
    spellings_[place] = {static_cast<std::uint32_t>(letters_.size()),
                         static_cast<std::uint32_t>(form.size())};
    letters_ += form;
  }
  if (++known_ * 3 > slots_.size() * 2) grow();
  return form_key;
}

std::string_view WordForms::form_of(std::string_view word) {
  // Verbs go first: as a noun, "was" is the plural of "wa".
  std::optional<std::string> lemma = verb_lemmas_ ? verb_lemma(word) : std::nullopt;
  if (noun_lemmas_ && !lemma) lemma = noun_lemma(word);
  if (lemma) word = lemma_ = *std::move(lemma);
  return stemmer_ ? stemmer_->stem(word) : word;
}

}  // namespace bayesift
