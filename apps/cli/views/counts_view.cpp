#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "bayesift/output.hpp"
#include "cli/views/views.hpp"
#include "json/json.hpp"

namespace bayesift::cli {
namespace {

constexpr std::size_t kBytesPerWrite = 1 << 16;

/// A model's features with their counts, the commonest first.
class BagOfWords {
 public:
  explicit BagOfWords(const Model& model) {
    model.for_each_count([&](std::string_view feature, std::span<const ClassCount> counts) {
      double total = 0;
      for (const ClassCount& count : counts) total += count.count;
      entries_.push_back({std::string(feature), total, counts_.size(), counts.size()});
      counts_.insert(counts_.end(), counts.begin(), counts.end());
    });
    std::ranges::stable_sort(entries_, [](const Entry& left, const Entry& right) {
      return std::tie(right.total, left.feature) < std::tie(left.total, right.feature);
    });
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Entry& entry : entries_) {
      visit(entry.feature, std::span(counts_).subspan(entry.first, entry.size));
    }
  }

 private:
  struct Entry {
    std::string feature;
    double total;
    std::size_t first;
    std::size_t size;
  };
  std::vector<Entry> entries_;
  std::vector<ClassCount> counts_;
};

}  // namespace

void print_counts(const Model& model, Console& console) {
  const BagOfWords bag(model);
  std::string text;
  const auto append_text = [&](const std::string& cell) {
    append_cell(text, console.is_terminal() ? printable(cell) : cell);
  };
  if (!console.json()) {
    text = "feature";
    for (const ClassInfo& info : model.classes()) {
      text += ',';
      append_text(info.label);
    }
    text += '\n';
  }
  std::vector<double> cells;
  bag.for_each([&](const std::string& feature, std::span<const ClassCount> counts) {
    if (text.size() >= kBytesPerWrite) {
      console.print(text);
      text.clear();
    }
    if (console.json()) {
      text += counts_json(model, feature, counts);
      return;
    }
    cells.assign(model.classes().size(), 0);
    for (const ClassCount& count : counts) cells[count.class_index] = count.count;
    append_text(feature);
    for (const double count : cells) text += count == 0 ? ",0" : fmt::format(",{}", count);
    text += '\n';
  });
  console.print(text);
}

}  // namespace bayesift::cli
