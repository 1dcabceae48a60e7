#include "train/row_groups.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "train/near_copies.hpp"

namespace bayesift {
namespace {

/// More texts than this that are alike but have different labels are no copies: they fill in one
/// form, and what differs is what matters. The same goes for over a twentieth of all texts.
constexpr std::size_t kMostTextsOfMixedGroup = 32;
constexpr std::size_t kFewestGroups = 20;
/// Shares are multiples of this, so that their sums are exact in any order.
constexpr double kShareStep = 0x1p-20;

class Grouper {
 public:
  Grouper(const KeptRows& kept, const Options& options)
      : list_(kept.list), rows_(corrected_rows(kept)), label_sets_(hash_label_sets(kept, options)) {
    starts_.reserve(rows_.size() + 1);
    texts_.reserve(rows_.size());
    for (std::uint32_t i = 0; i < rows_.size(); ++i) {
      if (i != 0 && list_[rows_[i].row].hash == list_[rows_[i - 1].row].hash) continue;
      starts_.push_back(i);
      texts_.push_back(list_.tokens_of(rows_[i].row));
    }
    starts_.push_back(rows_.size());
    groups_.rows.reserve(rows_.size());
  }

  RowGroups group(const Execution& execution) && {
    link_members(cluster_near_copies(texts_, execution));
    Buffer<CountedRow> never_held_out;
    for (std::uint32_t text = 0; text < texts_.size(); ++text) {
      if (texts_[text].empty()) {
        add_blank_rows(text, never_held_out);
      } else if (leads_[text] != 0) {
        add_group(text, is_ordinary(text) ? groups_.rows : never_held_out);
        if (is_ordinary(text)) groups_.starts.push_back(groups_.rows.size());
      }
    }
    groups_.rows.insert(groups_.rows.end(), never_held_out.begin(), never_held_out.end());
    return std::move(groups_);
  }

 private:
  std::span<const CountedRow> rows_of(std::uint32_t text) const {
    return {rows_.data() + starts_[text], rows_.data() + starts_[text + 1]};
  }
  bool is_ordinary(std::uint32_t text) const {
    return !list_[rows_of(text)[0].row].is_correction();
  }

  template <class Visit>
  void for_each_member(std::uint32_t first, Visit visit) const {
    std::uint32_t text = first;
    do {
      visit(text);
    } while ((text = next_[text]) != first);
  }

  /// Links the texts of each group in a ring, and marks the text that leads it.
  void link_members(std::span<const std::uint32_t> clusters) {
    next_.resize(texts_.size());
    std::iota(next_.begin(), next_.end(), 0);
    leads_.assign(texts_.size(), 1);
    for (std::uint32_t text = 0; text < texts_.size(); ++text) {
      std::swap(next_[text], next_[clusters[text]]);
    }
    std::vector<std::uint32_t> members;
    for (std::uint32_t text = 0; text < texts_.size(); ++text) {
      if (clusters[text] != text || next_[text] == text) continue;
      members.clear();
      for_each_member(text, [&](std::uint32_t member) { members.push_back(member); });
      keep_true_copies(members);
      if (members.empty()) continue;
      for (std::size_t i = 0; i < members.size(); ++i) {
        next_[members[i]] = members[(i + 1) % members.size()];
        leads_[members[i]] = 0;
      }
      leads_[std::ranges::min(members, {}, [&](std::uint32_t member) {
        return std::tuple(!is_ordinary(member), texts_[member].size(), member);
      })] = 1;
    }
  }

  /// Leaves in a large cluster only its ordinary texts, and those only if they have one label.
  void keep_true_copies(std::vector<std::uint32_t>& members) {
    if (members.size() <= std::min(kMostTextsOfMixedGroup, texts_.size() / kFewestGroups)) return;
    for (const std::uint32_t member : members) next_[member] = member;
    std::erase_if(members, [&](std::uint32_t member) { return !is_ordinary(member); });
    const auto differs = [&](std::uint32_t member) {
      return std::ranges::any_of(rows_of(member), [&](const CountedRow& row) {
        return label_sets_[row.label] != label_sets_[rows_of(members[0])[0].label];
      });
    };
    if (std::ranges::any_of(members, differs)) members.clear();
  }

  void add_group(std::uint32_t leader, Buffer<CountedRow>& out) {
    const std::size_t first = out.size();
    std::uint64_t copies = 0;
    for_each_member(leader, [&](std::uint32_t text) {
      for (const CountedRow& row : rows_of(text)) copies += list_[out.emplace_back(row).row].copies;
    });
    const double witnesses = std::max<double>(std::bit_width(copies) - 1, 1);
    groups_.witnesses += 1;
    if (copies == 1) return;
    for (CountedRow& row : std::span(out).subspan(first)) {
      const StoredRow& stored = list_[row.row];
      const double share =
          witnesses * static_cast<double>(stored.copies) / static_cast<double>(copies);
      row.weight = stored.weight * kShareStep * std::max(std::round(share / kShareStep), 1.0);
    }
  }

  /// A row without words can be held out only if it has cells to be scored by.
  void add_blank_rows(std::uint32_t text, Buffer<CountedRow>& never_held_out) {
    for (const CountedRow& row : rows_of(text)) {
      groups_.witnesses += static_cast<double>(list_[row.row].copies);
      if (!is_ordinary(text) || row.weight == 0 || list_.cells_of(row.row).empty()) {
        never_held_out.push_back(row);
        continue;
      }
      groups_.rows.push_back(row);
      groups_.starts.push_back(groups_.rows.size());
    }
  }

  const RowList& list_;
  const Buffer<CountedRow> rows_;
  const std::vector<Key> label_sets_;
  /// The distinct texts, in hash order, and where the rows of each start.
  Buffer<std::span<const std::uint32_t>> texts_;
  Buffer<std::uint32_t> starts_;
  /// For each text, the next one of its group, and whether it leads the group.
  Buffer<std::uint32_t> next_;
  Buffer<std::uint8_t> leads_;
  RowGroups groups_;
};

}  // namespace

RowGroups group_rows(const KeptRows& kept, const Options& options, const Execution& execution) {
  return Grouper(kept, options).group(execution);
}

}  // namespace bayesift
