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

constexpr unsigned kLengths = 8;

/// One count of a phrase in one source, with its sign.
struct Term {
  std::uint32_t class_index() const { return class_and_length / kLengths; }
  unsigned length() const { return class_and_length % kLengths; }

  double count;
  /// The last word's place in the plan, plus 1.
  std::uint32_t word;
  std::uint32_t class_and_length;
};

/// A term's key is its phrase, then its class, then its place in its batch.
template <class Packed>
struct KeyLayout {
  KeyLayout(PhraseLayout phrase, unsigned bits_of_place)
      : longest(phrase.longest), place_bits(bits_of_place) {
    for (unsigned length = 2; length <= longest; ++length) {
      shifts[length] = phrase.shift(length);
      prefix_mask[length] = ~Packed{0} << shifts[length] << phrase.word_bits;
    }
  }

  unsigned longest;
  unsigned place_bits;
  /// By the length of a phrase: where its last word starts, and the bits of the words before.
  std::array<unsigned, kLongestPhrase + 1> shifts{};
  std::array<Packed, kLongestPhrase + 1> prefix_mask{};
};

/// Reads one source's records in the numbering of the plan.
template <class Packed>
class Cursor {
 public:
  Cursor(const MergePlan::Source& source, const KeyLayout<Packed>& layout, std::size_t quota)
      : source_(source),
        layout_(layout),
        quota_(quota),
        window_(source.table->records()),
        reader_(window_, source.places.size(), source.class_index.size()) {}

  /// Opens the record of the word at `place`, if the source has it, and visits the word's counts.
  /// Returns whether phrases follow.
  template <class Visit>
  bool open(std::size_t place, Visit visit) {
    const std::span<const std::uint32_t> places = source_.places;
    if (place != next_place_) word_ = std::ranges::lower_bound(places, place) - places.begin();
    next_place_ = place + 1;
    if (word_ == places.size() || places[word_] != place) return false;
    for (reader_.open(source_.table->record(word_++)); reader_.has_cell() && reader_.tag() == 0;) {
      const auto [index, count] = reader_.take();
      visit(source_.class_index[index], source_.sign * count);
    }
    last_ = 0;
    size_ = 0;
    return has_more_ = reader_.has_cell();
  }

  /// Decodes up to the quota, and returns a key that no later term is below or at.
  Packed fill() {
    if (has_more_ && size_ < quota_ / 2) decode();
    return has_more_ ? last_ : ~Packed{0};
  }

  /// Moves the terms with keys up to `bound` to the end of a batch, whose size it returns.
  std::size_t take(Packed bound, Packed* keys, Term* terms, std::size_t size) {
    const Packed* const own = keys_.data();
    const std::size_t taken = std::upper_bound(own, own + size_, bound) - own;
    for (std::size_t i = 0; i < taken; ++i) keys[size + i] = own[i] | (size + i);
    std::copy_n(terms_.data(), taken, terms + size);
    std::copy(own + taken, own + size_, keys_.data());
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
    const KeyLayout<Packed> layout = layout_;
    Packed* const keys = at_least(keys_, quota_);
    Term* const terms = at_least(terms_, quota_);
    RecordReader reader = reader_;
    std::size_t size = size_;
    // Renumbering misses the cache, so it has a loop of its own, after the prefetches.
    for (; size < quota_ && reader.has_cell(); ++size) {
      const unsigned length = CellFormat::length_of(reader.tag());
      const WordNumber word = reader.last_word();
      __builtin_prefetch(&places[word - 1]);
      const auto [index, count] = reader.take();
      terms[size] = {sign * count, word, index * kLengths + length};
    }
    has_more_ = size == quota_;
    reader_ = reader;
    Packed key = last_;
    for (std::size_t i = size_; i < size; ++i) {
      Term& term = terms[i];
      const unsigned length = term.length();
      require_well_formed(length <= layout.longest);
      term.word = places[term.word - 1] + 1;
      term.class_and_length = class_index[term.class_index()] * kLengths + length;
      const Packed next = (key & layout.prefix_mask[length]) |
                          Packed{term.word} << layout.shifts[length] |
                          Packed{term.class_index()} << layout.place_bits;
      require_well_formed(next > key);
      keys[i] = key = next;
    }
    last_ = key;
    size_ = size;
  }

  const MergePlan::Source& source_;
  const KeyLayout<Packed> layout_;
  const std::size_t quota_;
  RecordWindow window_;
  RecordReader reader_;
  /// The first word of the source that is not before `next_place_`.
  std::size_t word_ = 0;
  std::size_t next_place_ = 0;

  Buffer<Packed> keys_;
  Buffer<Term> terms_;
  std::size_t size_ = 0;
  Packed last_ = 0;
  bool has_more_ = false;
};

template <class Packed>
class alignas(64) PackedMerger final : public RecordMerger {
 public:
  PackedMerger(const MergePlan& plan, PhraseLayout phrase, unsigned place_bits, std::size_t quota)
      : plan_(plan),
        layout_(phrase, place_bits),
        place_mask_((std::size_t{1} << place_bits) - 1),
        sums_(plan.class_indices.size()) {
    for (const MergePlan::Source& source : plan.sources) {
      cursors_.emplace_back(source, layout_, quota);
    }
  }

  std::span<const ClassCount> open(std::size_t place) override {
    open_.clear();
    double rounding = 0;
    const auto add = [&](std::uint32_t class_index, double count) {
      sums_.add(class_index, count);
      rounding += rounding_of(count);
    };
    for (Cursor<Packed>& cursor : cursors_) {
      if (cursor.open(place, add)) open_.push_back(&cursor);
    }
    path_[0] = place + 1;
    const std::span<ClassCount> counts = sums_.take();
    std::size_t size = 0;
    for (const ClassCount sum : counts) {
      if (is_left(sum, rounding, 1))
        counts[size++] = {plan_.class_indices[sum.class_index], sum.count};
    }
    return counts.first(size);
  }

  void merge_phrases(RecordWriter* writer) override {
    last_written_ = 0;
    while (!open_.empty()) {
      const std::span<const Packed> batch = sort_batch();
      plan_.numbers.empty() ? write_sums(batch, *writer) : write_what_is_left(batch, writer);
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
    Packed* const keys = at_least(keys_, most);
    Term* const terms = at_least(terms_, most);
    std::size_t size = 0;
    std::size_t runs = 0;
    Packed* last_run = keys;
    for (Cursor<Packed>* cursor : open_) {
      const std::size_t before = std::exchange(size, cursor->take(bound, keys, terms, size));
      if (size == before) continue;
      ++runs;
      last_run = keys + before;
    }
    if (runs <= 1) return {keys, size};
    if (runs > 2) {
      Packed differing = 0;
      for (std::size_t i = 0; i < size; ++i) differing |= keys[i] ^ keys[0];
      unsigned high = layout_.place_bits + 1;
      while (high < 8 * sizeof(Packed) && differing >> high != 0) ++high;
      return sort_by_bits(std::span(keys, size), layout_.place_bits, high, spare_);
    }
    std::merge(keys, last_run, last_run, keys + size, at_least(spare_, size));
    return {spare_.data(), size};
  }

  const Term& term_of(Packed key) const { return terms_[key & place_mask_]; }

  /// Whether the next term of `batch` is for the same phrase and class.
  bool goes_on(std::span<const Packed> batch, std::size_t i) const {
    return i + 1 < batch.size() && (batch[i] ^ batch[i + 1]) <= place_mask_;
  }

  [[gnu::noinline]] void write_sums(std::span<const Packed> batch, RecordWriter& writer) const {
    static constexpr double kOneAndZero[] = {1, 0};
    double sum = 0;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const Term& term = term_of(batch[i]);
      const bool is_last = !goes_on(batch, i);
      sum += term.count;
      writer.cell(CellFormat::tag_of(term.length(), term.word), term.class_index(), sum, is_last);
      sum *= kOneAndZero[is_last];
    }
  }

  void write_what_is_left(std::span<const Packed> batch, RecordWriter* writer) {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const Term& term = term_of(batch[i]);
      const unsigned length = term.length();
      double sum = term.count;
      double rounding = rounding_of(sum);
      while (goes_on(batch, i)) {
        sum += term_of(batch[++i]).count;
        rounding += rounding_of(term_of(batch[i]).count);
      }
      path_[length - 1] = term.word;
      if (!is_left({term.class_index(), sum}, rounding, length)) continue;
      // A phrase cannot outlive its prefix or its last word.
      const bool has_prefix = ((batch[i] ^ last_written_) & layout_.prefix_mask[length]) == 0;
      const WordNumber word = plan_.numbers[term.word - 1];
      if (writer == nullptr || !has_prefix || word == 0) refuse(length);
      writer->cell(CellFormat::tag_of(length, word), plan_.class_indices[term.class_index()], sum);
      last_written_ = batch[i];
    }
  }

  static double rounding_of(double count) { return std::max(-count, 0.0) * kRoundingShare; }

  /// Whether a count of the first `length` words of the path is more than rounding.
  bool is_left(ClassCount sum, double rounding, unsigned length) const {
    if (std::abs(sum.count) <= rounding) return false;
    if (sum.count < 0 || plan_.class_indices[sum.class_index] == MergePlan::kGone) refuse(length);
    return true;
  }

  [[noreturn]] void refuse(unsigned length) const {
    throw_not_counted(fmt::format("'{}'", plan_.words.spell(std::span(path_).first(length))));
  }

  const MergePlan& plan_;
  const KeyLayout<Packed> layout_;
  const std::size_t place_mask_;
  std::deque<Cursor<Packed>> cursors_;
  std::vector<Cursor<Packed>*> open_;
  Buffer<Packed> keys_;
  Buffer<Packed> spare_;
  Buffer<Term> terms_;

  ClassSums sums_;
  std::array<WordNumber, kLongestPhrase> path_{};
  Packed last_written_ = 0;
};

}  // namespace

std::unique_ptr<RecordMerger> RecordMerger::of(const MergePlan& plan) {
  const std::size_t quota = std::max(kTermsPerBatch / plan.sources.size(), kFewestTermsPerSource);
  const unsigned place_bits = std::bit_width(plan.sources.size() * quota - 1);
  const PhraseLayout layout(plan.longest_phrase, plan.words.size(),
                            (std::bit_ceil(plan.class_indices.size()) << place_bits) - 1);
  if (layout.fits_64_bits()) {
    return std::make_unique<PackedMerger<std::uint64_t>>(plan, layout, place_bits, quota);
  }
  return std::make_unique<PackedMerger<__uint128_t>>(plan, layout, place_bits, quota);
}

}  // namespace bayesift
