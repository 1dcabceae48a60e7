#include "count/word_list.hpp"

namespace bayesift {
namespace {

WordList unite_two(const WordList& first, const WordList& second) {
  WordList both(first.size() + second.size(), first.spelling_bytes() + second.spelling_bytes());
  std::size_t i = 0;
  std::size_t j = 0;
  while (i < first.size() && j < second.size()) {
    // Which list is next cannot be predicted, so it is looked up and not branched on.
    const Key keys[] = {first.keys()[i], second.keys()[j]};
    const std::string_view spellings[] = {first.spelling(i), second.spelling(j)};
    const bool next = keys[1] < keys[0];
    both.add(keys[next], spellings[next]);
    i += keys[0] <= keys[1];
    j += keys[1] <= keys[0];
  }
  for (; i < first.size(); ++i) both.add(first.keys()[i], first.spelling(i));
  for (; j < second.size(); ++j) both.add(second.keys()[j], second.spelling(j));
  return both;
}

}  // namespace

std::string WordList::spell(std::span<const WordNumber> feature) const {
  std::string text;
  for (const WordNumber word : feature) {
    if (!text.empty()) text += ' ';
    text += spelling(word - 1);
  }
  return text;
}

WordList unite(std::span<const WordList* const> lists) {
  if (lists.empty()) return WordList();
  if (lists.size() == 1) return *lists[0];
  if (lists.size() == 2) return unite_two(*lists[0], *lists[1]);
  const std::size_t half = lists.size() / 2;
  if (half == 1) return unite_two(*lists[0], unite(lists.subspan(1)));
  return unite_two(unite(lists.first(half)), unite(lists.subspan(half)));
}

WordList words_at(const WordList& all, std::span<const std::uint32_t> places) {
  WordList words(places.size(), all.spelling_bytes());
  for (const std::uint32_t place : places) words.add(all.keys()[place], all.spelling(place));
  return words;
}

Buffer<std::uint32_t> places_in(const WordList& whole, const WordList& part) {
  Buffer<std::uint32_t> places(part.size());
  for (std::size_t own = 0, place = 0; own < part.size(); ++place) {
    places[own] = place;
    own += whole.keys()[place] == part.keys()[own];
  }
  return places;
}

}  // namespace bayesift
