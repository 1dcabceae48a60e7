#include "train/list_cases.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/parallel.hpp"
#include "model/priors.hpp"
#include "train/held_out.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kGroupsPerBlock = 128;
constexpr std::size_t kStrongRivals = 10;
constexpr std::size_t kStandIns = 3;

class alignas(64) CaseLister {
 public:
  CaseLister(const TrainingSet& set, const Families& families, const Views& views)
      : set_(set),
        width_(views.scores.size()),
        has_many_classes_(Shortlister::suits(set)),
        log_priors_(log_shares(set.prior_classes, set.options)),
        scorer_(set, families, views) {
    for (std::size_t score = 0; score < width_; ++score) {
      if (views.scores[score].ranks_rivals) ranking_scores_.push_back(score);
    }
  }

  void add(std::span<const CountedRow> group, Members members, CaseBlock& out) {
    scorer_.hold_out(group);
    for (auto rest = group; !rest.empty();) {
      const auto is_other = [&](const CountedRow& row) {
        return set_.stored(row).hash != set_.stored(rest[0]).hash;
      };
      const std::span text(rest.begin(), std::ranges::find_if(rest, is_other));
      add_text(text, members == Members::all && has_many_classes_, out);
      rest = rest.subspan(members == Members::all ? text.size() : rest.size());
    }
  }

 private:
  /// The copies of a text share the weight of one row, unless it has no words.
  void add_text(std::span<const CountedRow> text, bool with_shortlist, CaseBlock& out) {
    double copies = 0;
    for (const CountedRow& row : text) copies += static_cast<double>(set_.stored(row).copies);
    if (set_.tokens_of(text[0]).empty()) copies = 1;
    scores_ = {};
    sampled_.clear();
    for (std::size_t i = 0; with_shortlist && i < kStandIns; ++i) {
      sampled_.push_back(draw(text[0], i, set_.classes()));
    }
    for (const CountedRow& row : text) {
      const auto rows = static_cast<float>(static_cast<double>(set_.stored(row).copies) / copies);
      if (!scorer_.can_be_judged(row)) {
        out.lone_rows += rows;
        continue;
      }
      if (scores_.empty()) scores_ = scorer_.score(row, sampled_);
      add_cases(row, rows, out);
    }
  }

  void add_cases(const CountedRow& row, float rows, CaseBlock& out) {
    const auto index = static_cast<std::uint32_t>(&row - set_.groups.rows.data());
    const auto weight = static_cast<float>(rows * set_.stored(row).weight);
    const auto open_case = [&](std::uint32_t right_class, float times) {
      const auto begin = static_cast<std::uint32_t>(out.rivals.size());
      out.cases.push_back({index, right_class, begin, begin, weight * times, rows,
                           static_cast<float>(scorer_.known())});
    };
    const std::span<const std::uint32_t> classes = set_.classes_of(row);
    if (!set_.options.multi_label) {
      open_case(classes[0], 1);
      for_each_rival(
          row, [&](std::uint32_t rival, float times) { add_rival(rival, std::log(times), out); });
      return;
    }
    const std::uint32_t all_rows = classes.back();
    for (const std::uint32_t label : classes.first(classes.size() - 1)) {
      open_case(label, 1);
      add_rival(all_rows, 0, out);
    }
    for_each_rival(row, [&](std::uint32_t label, float times) {
      open_case(all_rows, times);
      add_rival(label, 0, out);
    });
  }

  /// Calls `visit(class, times)` for some classes that are not the row's, each standing for
  /// `times`.
  template <class Visit>
  void for_each_rival(const CountedRow& row, Visit visit) {
    ranking_.clear();
    const std::span<const std::uint32_t> shortlist = scorer_.shortlist();
    for (std::size_t i = 0; i < (shortlist.empty() ? set_.classes() : shortlist.size()); ++i) {
      const std::uint32_t c = shortlist.empty() ? i : shortlist[i];
      if (!std::ranges::binary_search(set_.classes_of(row), c))
        ranking_.emplace_back(-strength(c), c);
    }
    const std::size_t strong =
        ranking_.size() <= kStrongRivals + kStandIns ? ranking_.size() : kStrongRivals;
    std::partial_sort(ranking_.begin(), ranking_.begin() + strong, ranking_.end());
    for (std::size_t i = 0; i < strong; ++i) visit(ranking_[i].second, 1);
    const std::size_t rest = ranking_.size() - strong;
    const auto is_sampled = [&](std::uint32_t c) { return std::ranges::count(sampled_, c) != 0; };
    for (const auto& [weakness, c] : std::span(ranking_).last(shortlist.empty() ? 0 : rest)) {
      if (is_sampled(c)) visit(c, static_cast<float>(set_.classes() - 1 - strong) / kStandIns);
    }
    for (std::size_t i = 0; shortlist.empty() && i < kStandIns && rest != 0; ++i) {
      visit(ranking_[strong + draw(row, i, rest)].second, static_cast<float>(rest) / kStandIns);
    }
  }

  /// The place among `choices` of the row's `nth` stand-in.
  std::uint32_t draw(const CountedRow& row, std::size_t nth, std::size_t choices) const {
    return (set_.stored(row).hash % choices + nth * choices / kStandIns) % choices;
  }

  /// A rough score of a class, before any mix is known.
  float strength(std::size_t class_index) const {
    auto sum = static_cast<float>(log_priors_[class_index]);
    for (const std::size_t score : ranking_scores_) sum += scores_[class_index * width_ + score];
    return sum;
  }

  void add_rival(std::uint32_t rival, float log_times, CaseBlock& out) const {
    const std::uint32_t right = out.cases.back().right_class;
    ++out.cases.back().rivals_end;
    out.rivals.push_back({rival,
                          static_cast<float>(log_priors_[rival] - log_priors_[right] + log_times),
                          log_times});
    out.leads.resize(out.leads.size() + width_);
    float* leads = &out.leads[out.leads.size() - width_];
    for (std::size_t i = 0; i < width_; ++i) {
      leads[i] = scores_[rival * width_ + i] - scores_[right * width_ + i];
    }
  }

  const TrainingSet& set_;
  const std::size_t width_;
  const bool has_many_classes_;
  std::vector<double> log_priors_;
  HeldOutScorer scorer_;
  std::vector<std::size_t> ranking_scores_;
  std::span<const float> scores_;
  /// With a shortlist, the classes that stand for those that are no strong rivals.
  std::vector<std::uint32_t> sampled_;
  std::vector<std::pair<float, std::uint32_t>> ranking_;
};

}  // namespace

std::vector<CaseBlock> list_cases(const TrainingSet& set, std::size_t groups, Members members,
                                  const Families& families, const Views& views,
                                  const Execution& execution) {
  const std::vector<Shard> shards = cut_shards(groups, kGroupsPerBlock);
  std::vector<CaseBlock> blocks(shards.size());
  std::vector<std::optional<CaseLister>> listers(worker_count(execution));
  parallel_for(execution, "tuning", shards.size(), [&](std::size_t task, unsigned worker) {
    if (!listers[worker]) listers[worker].emplace(set, families, views);
    CaseBlock block;
    for (std::size_t group = shards[task].begin; group < shards[task].end; ++group) {
      listers[worker]->add(set.groups[group], members, block);
    }
    blocks[task] = std::move(block);
  });
  return blocks;
}

}  // namespace bayesift
