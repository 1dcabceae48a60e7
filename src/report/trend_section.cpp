#include "report/trend_section.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "report/dates.hpp"

namespace bayesift::report {
namespace {

constexpr std::size_t kMostCharts = 24;
constexpr std::size_t kMostLabelsCharted = 12;
/// A chart of more periods marks only those that stand alone.
constexpr std::size_t kMostDots = 60;

// The plot's edges, in a picture of 400 by 190.
constexpr double kLeft = 42;
constexpr double kRight = 390;
constexpr double kTop = 10;
constexpr double kBottom = 164;

struct Point {
  const Group* group;
  LabelShare label;

  std::int64_t time() const { return group->start.value_or(0); }
  double low() const { return label.estimate ? label.estimate->low : label.share; }
  double high() const { return label.estimate ? label.estimate->high : label.share; }
};

std::vector<Point> points_of(const Series& series, std::uint32_t class_index) {
  std::vector<Point> points;
  for (const Group& group : series.groups) {
    const Distribution& counts = group.distribution;
    if (counts.blank < counts.rows) points.push_back({&group, counts.of(class_index)});
  }
  return points;
}

/// The hours of the longest period of a kind.
std::int64_t length_of(Period period) {
  constexpr std::array<std::int64_t, 7> kDays{0, 0, 1, 7, 31, 92, 366};
  return std::max<std::int64_t>(24 * kDays[static_cast<std::size_t>(period)], 1);
}

/// Draws one label's shares, on axes that all the charts of that label have in common.
class Chart {
 public:
  Chart(const Summary& summary, std::span<const Series> all, std::uint32_t class_index)
      : period_(summary.period),
        column_(summary.date_column.value_or(0)),
        class_index_(class_index) {
    double highest = 0;
    std::vector<double> highs;
    for (const Series& series : all) {
      for (const Point& point : points_of(series, class_index)) {
        first_ = std::min(first_, point.time());
        last_ = std::max(last_, point.time());
        highest = std::max(highest, point.label.best());
        highs.push_back(point.high());
      }
    }
    // The wide intervals of a few quiet periods run off the top rather than flatten the rest.
    std::ranges::sort(highs);
    if (!highs.empty()) highest = std::max(highest, highs[highs.size() * 9 / 10]);
    for (const double top : {1.0, 0.8, 0.6, 0.4, 0.2, 0.1, 0.04, 0.02, 0.01}) {
      if (top >= highest) top_ = top;
    }
  }

  Html draw(const Series& series, const Html& title) const {
    const std::vector<Point> points = points_of(series, class_index_);
    if (points.empty()) return {};
    Html marks = axes();
    // The line breaks where a period has no rows.
    for (auto begin = points.begin(); begin != points.end();) {
      auto end = begin + 1;
      while (end != points.end() && end->time() - (end - 1)->time() <= length_of(period_)) ++end;
      marks.add("{}", stretch({begin, end}, points.size() <= kMostDots));
      begin = end;
    }
    const Point& first = points.front();
    const Point& last = points.back();
    Html change = html("{} in {}", percent(first.label.best()), first.group->values[column_]);
    if (points.size() > 1)
      change.add(", {} in {}", percent(last.label.best()), last.group->values[column_]);
    return html(
        R"(<figure><figcaption><b>{}</b> <span>{}</span></figcaption><svg class=diagram )"
        R"(viewBox="0 0 400 190" role=img aria-label="The share over time">{}</svg></figure>)",
        title, change, marks);
  }

 private:
  double x(std::int64_t time) const {
    const double along =
        first_ == last_ ? 0.5 : static_cast<double>(time - first_) / (last_ - first_);
    return std::lerp(kLeft + 6, kRight - 6, along);
  }
  double y(double share) const { return std::lerp(kBottom, kTop, std::min(share / top_, 1.0)); }

  Html axes() const {
    Html marks;
    for (const double part : {0.0, 0.25, 0.5, 0.75, 1.0}) {
      const double height = y(part * top_);
      marks.add(
          R"(<path class=grid d="M{} {:.1f}H{}"/><text x={} y={:.1f} text-anchor=end>{:g}%</text>)",
          kLeft, height, kRight, kLeft - 5, height + 4, 100 * part * top_);
    }
    const auto tick = [&](std::int64_t time, std::string_view anchor) {
      marks.add(
          R"(<path class=grid d="M{:.1f} {}V{}"/><text x={:.1f} y={} text-anchor={}>{}</text>)",
          x(time), kTop, kBottom + 4, x(time), kBottom + 19, anchor, period_name(time, period_));
    };
    if (first_ == last_) {
      tick(first_, "middle");
      return marks;
    }
    tick(first_, "start");
    tick(last_, "end");
    const std::int64_t middle = period_start((first_ + last_ + length_of(period_)) / 2, period_);
    if (std::abs(x(middle) - (kLeft + kRight) / 2) < 20) tick(middle, "middle");
    return marks;
  }

  Html stretch(std::span<const Point> points, bool with_dots) const {
    Html line;
    Html band;
    Html dots;
    for (const Point& point : points) {
      line.add("{:.1f},{:.1f} ", x(point.time()), y(point.label.best()));
      band.add("{:.1f},{:.1f} ", x(point.time()), y(point.high()));
      if (!with_dots && points.size() > 1) continue;
      dots.add("<circle cx={:.1f} cy={:.1f} r={}><title>{}: {} of {}</title></circle>",
               x(point.time()), y(point.label.best()), with_dots ? 3 : 1.5,
               point.group->values[column_], percent(point.label.best()),
               counted(point.group->distribution.rows - point.group->distribution.blank, "row"));
    }
    for (auto point = points.rbegin(); point != points.rend(); ++point) {
      band.add("{:.1f},{:.1f} ", x(point->time()), y(point->low()));
    }
    return html(R"(<polygon class="band {}" points="{}"/><polyline class=line points="{}"/>{})",
                points.size() == 1 ? "lone" : "", band, line, dots);
  }

  Period period_;
  std::size_t column_;
  std::uint32_t class_index_;
  std::int64_t first_ = INT64_MAX;
  std::int64_t last_ = INT64_MIN;
  double top_ = 1;
};

}  // namespace

Html trend_section(const Summary& summary, const Model& model) {
  std::vector<Series> series = summary.series();
  if (summary.groups.size() < 2 || series.empty()) return {};
  std::vector<std::uint32_t> labels = summary.order();
  const std::size_t all_charts = labels.size() * series.size();
  const std::size_t room = std::max<std::size_t>(kMostCharts / series.size(), 3);
  labels.resize(std::min({labels.size(), kMostLabelsCharted, room}));
  std::ranges::stable_sort(series, std::greater{},
                           [](const Series& one) { return rows_in(one.groups); });
  series.resize(std::min(series.size(), kMostCharts / labels.size()));
  std::ranges::sort(series, {}, [](const Series& one) { return one.groups.data(); });

  Html charts;
  for (const std::uint32_t index : labels) {
    const Chart chart(summary, series, index);
    for (const Series& one : series) {
      Html title = name(model.classes()[index].label);
      if (summary.by.size() > 1) title.add(" · {}", value_name(one.name));
      charts.add("{}", chart.draw(one, title));
    }
  }
  if (charts.empty()) return {};
  Html guide = summary.no_estimate.empty()
                   ? html("Each label’s estimated share, {} by {}. The band is its 95% interval.",
                          name_of(summary.period), name_of(summary.period))
                   : html("The share of the rows that got each label, {} by {}.",
                          name_of(summary.period), name_of(summary.period));
  guide.add(" Each label has its own scale.");
  if (labels.size() * series.size() < all_charts) guide.add(" Only the commonest are drawn.");
  return section("trend", html("Over time"), guide, html("<div class=charts>{}</div>", charts));
}

}  // namespace bayesift::report
