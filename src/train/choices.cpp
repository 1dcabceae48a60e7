#include "train/choices.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/parallel.hpp"
#include "model/priors.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kStrongRivals = 10;
constexpr std::size_t kStandIns = 3;

class alignas(64) ChoiceLister {
 public:
  ChoiceLister(const ViewSource& source, const ColumnModel& columns)
      : source_(source),
        layout_(source.description),
        log_priors_(log_shares(source.description.classes, source.description.options)),
        leave_one_out_(source.families, columns, source.description, source.rows_are_counted) {}

  void add(const TuningRow& row, std::uint32_t index, Choices& out) {
    views_ = leave_one_out_.score(row);
    if (views_.empty()) return;
    const std::size_t classes = log_priors_.size();
    for (std::size_t c = 0; c < classes && !source_.svm_scores.empty(); ++c) {
      views_[c * layout_.width + layout_.svm] = source_.svm_scores[index * classes + c];
    }
    const auto weight = static_cast<float>(row.sampled->weight / row.sampled->copies);
    const auto open_case = [&](std::uint32_t right_class, float times) {
      const auto begin = static_cast<std::uint32_t>(out.rivals.size());
      out.cases.push_back({index, right_class, begin, begin, weight * times});
    };
    if (!source_.description.options.multi_label) {
      open_case(row.classes[0], 1);
      for_each_rival(
          row, [&](std::uint32_t rival, float times) { add_rival(rival, std::log(times), out); });
      return;
    }
    const std::uint32_t all_rows = row.classes.back();
    for (const std::uint32_t label : std::span(row.classes).first(row.classes.size() - 1)) {
      open_case(label, 1);
      add_rival(all_rows, 0, out);
    }
    for_each_rival(row, [&](std::uint32_t label, float times) {
      open_case(all_rows, times);
      add_rival(label, 0, out);
    });
  }

 private:
  /// Calls `visit(class, times)` for some classes that are not the row's, each standing for
  /// `times`.
  template <class Visit>
  void for_each_rival(const TuningRow& row, Visit visit) {
    ranking_.clear();
    for (std::uint32_t c = 0; c < log_priors_.size(); ++c) {
      if (!std::ranges::binary_search(row.classes, c)) ranking_.emplace_back(-strength(c), c);
    }
    const std::size_t strong =
        ranking_.size() <= kStrongRivals + kStandIns ? ranking_.size() : kStrongRivals;
    std::partial_sort(ranking_.begin(), ranking_.begin() + strong, ranking_.end());
    for (std::size_t i = 0; i < strong; ++i) visit(ranking_[i].second, 1);
    const std::size_t rest = ranking_.size() - strong;
    for (std::size_t i = 0; i < kStandIns && rest != 0; ++i) {
      const std::size_t drawn = (row.hash % rest + i * rest / kStandIns) % rest;
      visit(ranking_[strong + drawn].second, static_cast<float>(rest) / kStandIns);
    }
  }

  /// A rough score, before any mix is known.
  float strength(std::size_t class_index) const {
    const float* views = &views_[class_index * layout_.width];
    auto sum = static_cast<float>(log_priors_[class_index]);
    for (std::size_t view = 0; view < layout_.first_column; view += kViews)
      sum += views[view + kTextbookView];
    for (std::size_t view = layout_.first_column; view < layout_.width; ++view) sum += views[view];
    return sum;
  }

  void add_rival(std::uint32_t rival, float log_times, Choices& out) const {
    const std::uint32_t right = out.cases.back().right_class;
    ++out.cases.back().rivals_end;
    out.rivals.push_back({rival,
                          static_cast<float>(log_priors_[rival] - log_priors_[right] + log_times),
                          log_times});
    out.leads.resize(out.leads.size() + layout_.width);
    float* leads = &out.leads[out.leads.size() - layout_.width];
    for (std::size_t view = 0; view < layout_.width; ++view) {
      leads[view] = views_[rival * layout_.width + view] - views_[right * layout_.width + view];
    }
  }

  const ViewSource& source_;
  ViewLayout layout_;
  std::vector<double> log_priors_;
  LeaveOneOut leave_one_out_;
  std::span<float> views_;
  std::vector<std::pair<float, std::uint32_t>> ranking_;
};

}  // namespace

std::vector<Choices> list_choices(std::span<const TuningRow> rows, const ViewSource& source,
                                  const Execution& execution) {
  const Description& description = source.description;
  const ColumnModel columns(description.classes, description.options, description.schema);
  const std::vector<Shard> shards = cut_shards(rows.size(), kRowsPerChunk);
  std::vector<Choices> chunks(shards.size());
  std::vector<std::optional<ChoiceLister>> listers(worker_count(execution));
  parallel_for(execution, "tuning", shards.size(), [&](std::size_t task, unsigned worker) {
    if (!listers[worker]) listers[worker].emplace(source, columns);
    Choices chunk;
    for (std::size_t row = shards[task].begin; row < shards[task].end; ++row) {
      listers[worker]->add(rows[row], row, chunk);
    }
    chunks[task] = std::move(chunk);
  });
  return chunks;
}

}  // namespace bayesift
