#include "report/example_sections.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "bayesift/highlight.hpp"
#include "report/phrases.hpp"

namespace bayesift::report {
namespace {

/// With more labels than this, each is folded away, and shows less.
constexpr std::size_t kMostOpenLabels = 6;

/// Marks the words of a run, but not the spaces around them.
Html marked_run(std::string_view run, int level) {
  const std::size_t begin = run.find_first_not_of(' ');
  if (level == 0 || begin == run.npos) return html("{}", run);
  const std::size_t end = run.find_last_not_of(' ') + 1;
  return html("{}<mark class={}{}>{}</mark>{}", run.substr(0, begin), level > 0 ? "for" : "against",
              std::abs(level), run.substr(begin, end - begin), run.substr(end));
}

Html marked_text(std::string_view text, std::span<const Highlight> runs) {
  if (runs.empty()) return {};
  Html result = html("<p class=text dir=auto>{}", runs[0].begin > 0 ? "… " : "");
  for (const auto [begin, end, level] : runs) {
    result.add("{}", marked_run(text.substr(begin, end - begin), level));
  }
  return result.add("{}</p>", runs.back().end < text.size() ? " …" : "");
}

Html example_item(const Example& example, bool with_rival) {
  const Explanation explanation = example.explain();
  Html rival;
  if (with_rival && explanation.against) {
    rival.add(" · runner-up: {}", name(example.model.classes()[*explanation.against].label));
  }
  return html("<li>{}<p class=verdict>{}{}</p>", marked_row(example.text(), explanation.evidence),
              verdict(example.label(), example.guess.probability), rival);
}

/// The first few of the surer half.
Html typical_rows(std::span<const Example* const> examples, std::size_t count) {
  std::vector<double> confidences;
  for (const Example* example : examples) confidences.push_back(example->guess.probability);
  std::ranges::sort(confidences);
  const double least = confidences[std::min(examples.size() / 2,
                                            examples.size() - std::min(count, examples.size()))];
  Html items;
  for (const Example* example : examples) {
    if (example->guess.probability < least) continue;
    items.add("{}", example_item(*example, false));
    if (--count == 0) break;
  }
  return html("<div><h4>Typical rows</h4><ul class=examples>{}</ul></div>", items);
}

Html phrase_bars(std::span<const Phrase> phrases) {
  Html rows;
  for (const Phrase& phrase : phrases) {
    rows.add("<tr><th>{}<td>{}", name(phrase.text), bar(phrase.weight / phrases[0].weight));
  }
  if (rows.empty()) return html("<p class=guide>Nothing in these rows speaks for the label.</p>");
  return html("<div><h4>What drove it</h4><table class=phrases>{}</table></div>", rows);
}

Html label_details(const LabelCount& label, std::span<const Example* const> examples,
                   std::span<const Phrase> phrases, bool is_open) {
  Html preview;
  for (const Phrase& phrase : phrases.first(std::min<std::size_t>(phrases.size(), 4))) {
    preview.add("{}{}", preview.empty() ? "" : " · ", name(phrase.text));
  }
  // What is inside a closed <details> is not printed, so the style sheet folds what follows it.
  return html(
      "<div><details{}><summary><h3>{}</h3> <span>{}</span> <span class=preview>{}</span></summary>"
      R"(</details><div class="columns folded">{}{}</div></div>)",
      is_open ? " open" : "", name(label.label), counted(label.rows, "row"), preview,
      phrase_bars(phrases), typical_rows(examples, is_open ? 3 : 2));
}

}  // namespace

Html verdict(std::string_view label, double confidence) {
  // A probability that rounds to 1 is still no certainty.
  return html("<b class=badge>{}</b> {} sure", name(label), percent(std::min(confidence, 0.9999)));
}

Html legend(const Html& label) {
  return html(
      "Marked words speak <mark class=for3>for</mark> or <mark class=against3>against</mark> {}.",
      label);
}

Html marked_row(std::string_view text, std::span<const Evidence> evidence, std::size_t most_bytes) {
  constexpr std::size_t kMostColumns = 5;
  Html columns;
  std::size_t shown = 0;
  for (const Evidence& item : evidence) {
    if (item.end != 0 || item.feature.find('=') == std::string::npos) continue;
    columns.add("<mark class={}2>{}</mark> ", item.weight < 0 ? "against" : "for",
                name(item.feature));
    if (++shown == kMostColumns) break;
  }
  Html result = marked_text(text, highlights(text, evidence, most_bytes));
  if (!columns.empty()) result.add("<p class=cells>{}</p>", columns);
  return result.empty() ? html("<p class=text><i>No text</i></p>") : result;
}

Html labels_section(std::span<const LabelCount> labels, const Sample& sample,
                    const Execution& execution) {
  std::vector<LabelCount> shown;
  std::vector<std::vector<const Example*>> examples;
  for (const LabelCount& label : labels.first(std::min(labels.size(), kMostLabels))) {
    auto of_label = sample.of_label(label.label);
    if (of_label.empty()) continue;
    shown.push_back(label);
    examples.push_back(std::move(of_label));
  }
  const bool is_open = shown.size() <= kMostOpenLabels;
  const auto phrases = driving_phrases(examples, is_open ? 8 : 6, execution);
  Html body;
  for (std::size_t index = 0; index < shown.size(); ++index) {
    body.add("{}", label_details(shown[index], examples[index], phrases[index], is_open));
  }
  return section(
      "labels", html("What is behind each label"),
      html("The words and phrases that weighed most in a random sample of its rows. {}", legend()),
      body);
}

Html least_sure_section(const Sample& sample) {
  Html items;
  for (const Example* example : sample.least_sure()) items.add("{}", example_item(*example, true));
  if (items.empty()) return {};
  return section(
      "unsure", html("The least sure rows"),
      html("Each with its likeliest label. They are the most worth a person’s look. {}", legend()),
      html("<ul class=examples>{}</ul>", items));
}

}  // namespace bayesift::report
