#include "text/word_filter.hpp"

#include <utility>

#include "text/lemmas.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kFirstSlots = 512;
/// Past this many words, beside the stop words, the table starts afresh with the next text.
constexpr std::size_t kMostWords = 250'000;

}  // namespace

bool WordFilter::is_needed(const TextOptions& options) {
  return !options.stop_words.empty() || options.lemmatize || options.lemmatize_verbs ||
         !options.stem.empty();
}

WordFilter::WordFilter(const TextOptions& options, Splitter& splitter)
    : noun_lemmas_(options.lemmatize || options.lemmatize_verbs),
      verb_lemmas_(options.lemmatize_verbs) {
  if (!options.stem.empty()) stemmer_.emplace(options.stem);
  for (const std::string& entry : options.stop_words) {
    for (const Key key : splitter.split(entry)) stop_words_.push_back(key);
  }
  forget_words();
}

std::span<const Key> WordFilter::apply(std::span<const Key> keys, const Splitter& splitter) {
  if (words_ > stop_words_.size() + kMostWords) forget_words();
  Key* const results = at_least(keys_, keys.size());
  Kept* const kept = at_least(kept_, keys.size());
  std::size_t count = 0;
  for (std::uint32_t token = 0; token < keys.size(); ++token) {
    Slot slot = slot_of(keys[token]);
    if (slot.spelling == kEmpty) [[unlikely]]
      slot = learn(keys[token], splitter.word(token));
    results[count] = slot.result;
    kept[count] = {token, slot.spelling};
    count += slot.spelling != kDropped ? 1 : 0;
  }
  return {results, count};
}

std::string_view WordFilter::word(std::size_t token, const Splitter& splitter) const {
  const Kept kept = kept_[token];
  return kept.spelling == kUnchanged ? splitter.word(kept.source) : spellings_[kept.spelling];
}

void WordFilter::forget_words() {
  slots_.assign(kFirstSlots, {});
  words_ = 0;
  spellings_.clear();
  for (const Key key : stop_words_) insert({key, key, kDropped});
}

WordFilter::Slot& WordFilter::slot_of(Key word) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t place = word & mask;
  while (slots_[place].word != word && slots_[place].spelling != kEmpty) place = (place + 1) & mask;
  return slots_[place];
}

void WordFilter::insert(const Slot& slot) {
  slot_of(slot.word) = slot;
  if (++words_ * 2 <= slots_.size()) return;
  const Buffer<Slot> old = std::exchange(slots_, Buffer<Slot>(slots_.size() * 4));
  for (const Slot& moved : old) {
    if (moved.spelling != kEmpty) slot_of(moved.word) = moved;
  }
}

WordFilter::Slot WordFilter::learn(Key key, std::string_view word) {
  // Verbs go first: as a noun, "was" is the plural of "wa".
  std::string form = verb_lemmas_ ? verb_lemma(word) : std::string(word);
  if (noun_lemmas_ && form == word) form = noun_lemma(word);
  if (stemmer_) form = stemmer_->stem(form);

  Slot slot{key, key, kUnchanged};
  if (form != word) {
    slot = {key, word_key(form), static_cast<std::uint32_t>(spellings_.size())};
    spellings_.push_back(std::move(form));
  }
  insert(slot);
  return slot;
}

}  // namespace bayesift
