#include "count/record_merger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "base/radix_sort.hpp"
#include "count/class_sums.hpp"
#include "count/class_tally.hpp"
#include "count/merge_cursor.hpp"

// Each source decodes a stretch of its record, and all that lies below the end of the shortest
// stretch is sorted as one batch. That takes no branch that depends on which source comes next, and
// about as long for a hundred sources as for a few.

namespace bayesift {
namespace {

constexpr std::size_t kTermsPerBatch = 1 << 13;
constexpr std::size_t kFewestTermsPerSource = 128;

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
    for (MergeCursor<Packed>& cursor : cursors_) {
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
      std::erase_if(open_, [](const MergeCursor<Packed>* cursor) { return cursor->is_done(); });
      if (writer != nullptr) writer->make_room();
    }
  }

 private:
  std::span<const Packed> sort_batch() {
    Packed bound = ~Packed{0};
    std::size_t most = 0;
    for (MergeCursor<Packed>* cursor : open_) {
      bound = std::min(bound, cursor->fill());
      most += cursor->size();
    }
    Packed* const keys = at_least(keys_, most);
    MergeTerm* const terms = at_least(terms_, most);
    std::size_t size = 0;
    std::size_t runs = 0;
    Packed* last_run = keys;
    for (MergeCursor<Packed>* cursor : open_) {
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

  const MergeTerm& term_of(Packed key) const { return terms_[key & place_mask_]; }

  /// Whether the next term of `batch` is for the same phrase and class.
  bool goes_on(std::span<const Packed> batch, std::size_t i) const {
    return i + 1 < batch.size() && (batch[i] ^ batch[i + 1]) <= place_mask_;
  }

  void write_sums(std::span<const Packed> batch, RecordWriter& writer) const {
    static constexpr double kOneAndZero[] = {1, 0};
    double sum = 0;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const MergeTerm& term = term_of(batch[i]);
      const bool is_last = !goes_on(batch, i);
      sum += term.count;
      writer.cell(CellFormat::tag_of(term.length(), term.word), term.class_index(), sum, is_last);
      sum *= kOneAndZero[is_last];
    }
  }

  void write_what_is_left(std::span<const Packed> batch, RecordWriter* writer) {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const MergeTerm& term = term_of(batch[i]);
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
  const MergeKeys<Packed> layout_;
  const std::size_t place_mask_;
  std::deque<MergeCursor<Packed>> cursors_;
  std::vector<MergeCursor<Packed>*> open_;
  Buffer<Packed> keys_;
  Buffer<Packed> spare_;
  Buffer<MergeTerm> terms_;

  ClassSums sums_;
  std::array<WordNumber, kLongestPhrase> path_{};
  Packed last_written_ = 0;
};

}  // namespace

std::unique_ptr<RecordMerger> RecordMerger::of(const MergePlan& plan) {
  const std::size_t quota = std::max(kTermsPerBatch / plan.sources.size(), kFewestTermsPerSource);
  const unsigned place_bits = std::bit_width(plan.sources.size() * quota - 1);
  const PhraseLayout layout(plan.longest_phrase, plan.word_count,
                            (std::bit_ceil(plan.class_indices.size()) << place_bits) - 1);
  if (layout.fits_64_bits()) {
    return std::make_unique<PackedMerger<std::uint64_t>>(plan, layout, place_bits, quota);
  }
  return std::make_unique<PackedMerger<__uint128_t>>(plan, layout, place_bits, quota);
}

}  // namespace bayesift
