#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "bayesift/report.hpp"
#include "report/example_sections.hpp"
#include "report/html.hpp"
#include "report/phrases.hpp"

namespace bayesift {
namespace report {
namespace {

/// The features with the most weight in all their places, for or against.
std::vector<Phrase> strongest(std::span<const Evidence> evidence) {
  constexpr std::size_t kMost = 8;
  std::map<std::string_view, double> sums;
  for (const Evidence& item : evidence) sums[item.feature] += item.weight;
  std::vector<Phrase> phrases;
  for (const auto& [feature, weight] : sums) {
    if (std::abs(weight) > 0) phrases.push_back({std::string(feature), weight});
  }
  std::ranges::stable_sort(phrases, std::greater{},
                           [](const Phrase& phrase) { return std::abs(phrase.weight); });
  phrases.resize(std::min(phrases.size(), kMost));
  return phrases;
}

Html evidence_table(std::span<const Phrase> phrases) {
  if (phrases.empty()) return html("<p class=guide>The model knows nothing in this text.</p>");
  Html rows;
  for (const Phrase& phrase : phrases) {
    const double length = std::isinf(phrase.weight) ? 1 : phrase.weight / phrases[0].weight;
    rows.add("<tr><th>{}<td class=wide>{}<td>{:+.2f}", name(phrase.text),
             bar(std::abs(length), phrase.weight < 0 ? "against" : ""), phrase.weight);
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
      evidence_table(strongest(explanation.evidence)));
}

}  // namespace
}  // namespace report

std::string explanation_html(const Model& model, const Rows& rows, std::size_t row, HtmlForm form) {
  return wrap(report::explanation_card(model, rows, row), form, "Why this label");
}

}  // namespace bayesift
