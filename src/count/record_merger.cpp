#include "count/record_merger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "base/radix_sort.hpp"
#include "count/class_sums.hpp"
#include "count/class_tally.hpp"
#include "count/phrase_layout.hpp"

// Each source decodes a stretch of its record, and all that lies below the end of the shortest
// stretch is sorted as one batch. That takes no branch that depends on which source comes next, and
// about as long for a hundred sources as for a few.

namespace bayesift {
namespace {

constexpr std::size_t kTermsPerBatch = 1 << 13;
constexpr std::size_t kFewestTermsPerSource = 128;

/// One count of a phrase in one source, with its sign.
struct Term {
  double count;
  /// The last word's place in the plan, plus 1.
  std::uint32_t word;
  std::uint32_t class_index : 24;
  std::uint32_t length : 8;
};

/// Reads one source's records in the numbering of the plan.
template <class Packed>
class Cursor {
 public:
  Cursor(const MergePlan::Source& source, PhraseLayout layout, std::size_t quota)
      : source_(source),
        layout_(layout),
        quota_(quota),
        window_(source.table->records(), source.class_index.size()),
        reader_(window_, source.places.size(), source.class_index.size()) {}

  /// Opens the record of the word at `place`, if the source has it, and visits the word's counts.
  template <class Visit>
  bool open(std::size_t place, Visit visit) {
    const std::span<const std::uint32_t> places = source_.places;
    if (place != next_place_) word_ = std::ranges::lower_bound(places, place) - places.begin();
    next_place_ = place + 1;
    if (word_ == places.size() || places[word_] != place) return false;
    reader_.open(source_.table->record(word_), word_ + 1);
    ++word_;
    for (const auto [index, count] : reader_.counts()) {
      visit(source_.class_index[index], source_.sign * count);
    }
    last_ = 0;
    size_ = 0;
    has_more_ = true;
    return true;
  }

  /// Decodes up to the quota, and returns the last phrase of which no count can still follow.
  Packed fill() {
    if (has_more_ && size_ < quota_ / 2) decode();
    return has_more_ ? last_ : ~Packed{0};
  }

  /// Moves the terms of the phrases up to `bound` to the end of a batch, whose size it returns.
  std::size_t take(Packed bound, Packed* phrases, Term* terms, std::size_t size) {
    const Packed* const own = phrases_.data();
    const std::size_t taken = std::upper_bound(own, own + size_, bound) - own;
    for (std::size_t i = 0; i < taken; ++i) phrases[size + i] = own[i] | (size + i);
    std::copy_n(terms_.data(), taken, terms + size);
    std::copy(own + taken, own + size_, phrases_.data());
    std::copy(terms_.data() + taken, terms_.data() + size_, terms_.data());
    size_ -= taken;
    return size + taken;
  }

  std::size_t size() const { return size_; }
  bool is_done() const { return size_ == 0 && !has_more_; }

 private:
  [[gnu::noinline]] void decode() {
    const std::uint32_t* const places = source_.places.data();
    const std::uint32_t* const class_index = source_.class_index.data();
    const double sign = source_.sign;
    const PhraseLayout layout = layout_;
    Packed* const phrases = at_least(phrases_, quota_ + source_.class_index.size());
    Term* const terms = at_least(terms_, phrases_.size());
    Packed phrase = last_;
    std::size_t size = size_;
    while (size < quota_) {
      if (!reader_.next()) {
        has_more_ = false;
        break;
      }
      const unsigned length = reader_.length();
      require_well_formed(length <= layout.longest);
      const std::uint32_t word = places[reader_.last_word() - 1] + 1;
      const unsigned shift = layout.shift(length);
      phrase = (phrase >> shift >> layout.word_bits << layout.word_bits | word) << shift;
      for (const auto [index, count] : reader_.counts()) {
        phrases[size] = phrase;
        terms[size++] = {sign * count, word, class_index[index] & 0xFFFFFF, length & 0xFF};
      }
    }
    last_ = phrase;
    size_ = size;
  }

  const MergePlan::Source& source_;
  const PhraseLayout layout_;
  const std::size_t quota_;
  RecordWindow window_;
  RecordReader reader_;
  /// The first word of the source that is not before `next_place_`.
  std::size_t word_ = 0;
  std::size_t next_place_ = 0;

  Buffer<Packed> phrases_;
  Buffer<Term> terms_;
  std::size_t size_ = 0;
  Packed last_ = 0;
  bool has_more_ = false;
};

template <class Packed>
class alignas(64) PackedMerger final : public RecordMerger {
 public:
  PackedMerger(const MergePlan& plan, PhraseLayout layout, std::size_t quota)
      : plan_(plan), layout_(layout), sums_(plan.all_classes) {
    for (const MergePlan::Source& source : plan.sources) {
      cursors_.emplace_back(source, layout, quota);
    }
  }

  std::span<const ClassCount> open(std::size_t place) override {
    open_.clear();
    for (Cursor<Packed>& cursor : cursors_) {
      if (cursor.open(place, [&](auto index, double count) { add(index, count); })) {
        open_.push_back(&cursor);
      }
    }
    path_[0] = place + 1;
    return take_sums(1);
  }

  void merge_phrases(RecordWriter* writer) override {
    longest_allowed_ = writer != nullptr ? 2 : 0;
    while (!open_.empty()) {
      write_batch(sort_batch(), writer);
      std::erase_if(open_, [](const Cursor<Packed>* cursor) { return cursor->is_done(); });
      if (writer != nullptr) writer->make_room();
    }
  }

 private:
  std::span<const Packed> sort_batch() {
    Packed bound = ~Packed{0};
    std::size_t most = 0;
    for (Cursor<Packed>* cursor : open_) {
      bound = std::min(bound, cursor->fill());
      most += cursor->size();
    }
    Packed* const phrases = at_least(phrases_, most);
    Term* const terms = at_least(terms_, most);
    std::size_t size = 0;
    std::size_t runs = 0;
    Packed* last_run = phrases;
    for (Cursor<Packed>* cursor : open_) {
      const std::size_t before = std::exchange(size, cursor->take(bound, phrases, terms, size));
      if (size == before) continue;
      ++runs;
      last_run = phrases + before;
    }
    if (runs <= 1) return {phrases, size};
    if (runs > 2) {
      return sort_by_bits(std::span(phrases, size), layout_.origin_bits, layout_.shift(1), spare_);
    }
    std::merge(phrases, last_run, last_run, phrases + size, at_least(spare_, size));
    return {spare_.data(), size};
  }

  [[gnu::noinline]] void write_batch(std::span<const Packed> batch, RecordWriter* writer) {
    const Term* const terms = terms_.data();
    const std::size_t mask = (std::size_t{1} << layout_.origin_bits) - 1;
    const auto goes_on = [&](std::size_t i) {
      return i + 1 < batch.size() && (batch[i] ^ batch[i + 1]) <= mask;
    };
    const bool subtracts = !plan_.numbers.empty();
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const Term& first = terms[batch[i] & mask];
      if (!goes_on(i) && !subtracts) {
        const ClassCount only{first.class_index, first.count};
        writer->phrase(first.length, first.word, {&only, 1});
        continue;
      }
      for (add(first.class_index, first.count); goes_on(i);) {
        const Term& term = terms[batch[++i] & mask];
        add(term.class_index, term.count);
      }
      if (subtracts) {
        write_what_is_left(first.length, first.word, writer);
      } else {
        writer->phrase(first.length, first.word, sums_.take());
      }
    }
  }

  void write_what_is_left(unsigned length, std::uint32_t word, RecordWriter* writer) {
    path_[length - 1] = word;
    const std::span<const ClassCount> counts = take_sums(length);
    if (counts.empty()) {
      longest_allowed_ = std::min(longest_allowed_, length);
      return;
    }
    // A phrase cannot outlive its prefix or its last word.
    if (length > longest_allowed_ || plan_.numbers[word - 1] == 0) refuse(length);
    writer->phrase(length, plan_.numbers[word - 1], counts);
    longest_allowed_ = length + 1;
  }

  void add(std::uint32_t class_index, double count) {
    sums_.add(class_index, count);
    if (count < 0) rounding_ -= count * kRoundingShare;
  }

  /// Of the first `length` words of the path.
  std::span<const ClassCount> take_sums(unsigned length) {
    std::span<ClassCount> counts = sums_.take();
    if (const double rounding = std::exchange(rounding_, 0); rounding != 0) {
      const auto is_rounding = [&](ClassCount entry) { return std::abs(entry.count) <= rounding; };
      counts = {counts.begin(), std::remove_if(counts.begin(), counts.end(), is_rounding)};
    }
    for (const auto [class_index, count] : counts) {
      if (count < 0 || class_index >= plan_.kept_classes) refuse(length);
    }
    return counts;
  }

  [[noreturn]] void refuse(unsigned length) const {
    throw_not_counted(fmt::format("'{}'", plan_.words.spell(std::span(path_).first(length))));
  }

  const MergePlan& plan_;
  const PhraseLayout layout_;
  std::deque<Cursor<Packed>> cursors_;
  std::vector<Cursor<Packed>*> open_;
  Buffer<Packed> phrases_;
  Buffer<Packed> spare_;
  Buffer<Term> terms_;

  ClassSums sums_;
  double rounding_ = 0;
  std::array<WordNumber, kLongestPhrase> path_{};
  unsigned longest_allowed_ = 0;
};

}  // namespace

std::unique_ptr<RecordMerger> RecordMerger::of(const MergePlan& plan) {
  const std::size_t quota = std::max(kTermsPerBatch / plan.sources.size(), kFewestTermsPerSource);
  const PhraseLayout layout(plan.longest_phrase, plan.words.size(),
                            plan.sources.size() * (quota + plan.all_classes));
  if (layout.fits_64_bits()) {
    return std::make_unique<PackedMerger<std::uint64_t>>(plan, layout, quota);
  }
  return std::make_unique<PackedMerger<__uint128_t>>(plan, layout, quota);
}

}  // namespace bayesift
