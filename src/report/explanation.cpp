#include <algorithm>
#include <cmath>
#include <vector>

#include "bayesift/highlight.hpp"
#include "bayesift/report.hpp"
#include "report/example_sections.hpp"
#include "report/html.hpp"

namespace bayesift {
namespace report {
namespace {

Html evidence_table(std::span<const Evidence> evidence) {
  constexpr std::size_t kMostFeatures = 8;
  std::vector<FeatureWeight> features = feature_weights(evidence);
  const auto strength = [](const FeatureWeight& one) { return std::abs(one.weight); };
  std::erase_if(features, [](const FeatureWeight& one) { return one.weight == 0; });
  if (features.empty()) return html("<p class=guide>The model knows nothing in this text.</p>");
  std::ranges::stable_sort(features, std::greater{}, strength);
  features.resize(std::min(features.size(), kMostFeatures));
  Html rows;
  for (const FeatureWeight& one : features) {
    rows.add("<tr><th>{}<td class=wide>{}<td>{:+.2f}", name(one.feature),
             bar(strength(one) / strength(features[0]), one.weight < 0 ? "against" : ""),
             one.weight);
  }
  return html("<h4>The strongest evidence</h4><table>{}</table>", rows);
}

Html explanation_card(const Model& model, const Rows& rows, std::size_t row) {
  constexpr std::size_t kMostBytes = 20'000;
  const Predictions predictions = model.predict(rows.slice(row, 1));
  const Prediction prediction = predictions[0];
  if (prediction.blank) {
    return html(
        "<section class=explanation><p class=verdict><b class=badge>No label</b> The text is "
        "blank.</p></section>");
  }
  const Explanation explanation = model.explain(rows, row);
  const auto classes = model.classes();
  const Html label = name(classes[explanation.prediction.class_index].label);
  Html answer;
  for (const Guess& guess : prediction.chosen) {
    answer.add("{}{}", answer.empty() ? "" : " · ",
               verdict(classes[guess.class_index].label, guess.probability));
  }
  if (prediction.chosen.empty()) {
    answer = html("<b class=badge>No label</b> The likeliest is {}, at {}.", label,
                  percent(explanation.prediction.probability));
  } else if (explanation.against) {
    answer.add(" · runner-up: {}", name(classes[*explanation.against].label));
  }
  return html(
      "<section class=explanation><p class=verdict>{}</p>{}<p class=guide>{}</p>{}</section>",
      answer, marked_row(rows.texts[row], explanation.evidence, kMostBytes),
      prediction.chosen.size() == 1 ? legend() : legend(html("<b>{}</b>", label)),
      evidence_table(explanation.evidence));
}

}  // namespace
}  // namespace report

std::string explanation_html(const Model& model, const Rows& rows, std::size_t row, HtmlForm form) {
  return wrap(report::explanation_card(model, rows, row), form, "Why this label");
}

}  // namespace bayesift
