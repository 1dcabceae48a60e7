#include "labelling/choose.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>
#include <utility>

#include "bayesift/audit.hpp"
#include "bayesift/text.hpp"
#include "labelling/coverage.hpp"
#include "labelling/fit.hpp"

namespace bayesift::labelling {
namespace {

constexpr std::size_t kRowsPerCheck = 5;
/// So many rows are labelled at random before a model is asked which it wants.
constexpr std::size_t kFirstRows = 10;
/// These bound the time of a click, however large the file is.
constexpr std::size_t kMostBytesFromFile = 300'000;
constexpr std::size_t kMostScored = 4000;
constexpr std::size_t kMostScoredBytes = 4'000'000;
constexpr std::size_t kMostCandidates = 150;
constexpr std::size_t kMostAnswersCompared = 1000;
/// Of the rows scored, this share counts as unsure.
constexpr double kUnsureShare = 0.3;
constexpr std::size_t kRowsWanted = 8;

constexpr std::size_t kFewestRowsToDoubt = 20;
constexpr std::size_t kRowsPerDoubt = 10;
constexpr std::size_t kMostDoubts = 200;

/// How far the model is from giving another answer, from 0 to 1.
double margin_of(const Prediction& prediction, bool several) {
  const std::span<const Guess> ranked = prediction.ranked;
  if (ranked.size() < 2) return std::abs(2 * ranked[0].probability - 1);
  const double lead = ranked[0].probability - ranked[1].probability;
  return several ? std::max(lead, ranked[0].probability) : lead;
}

struct UnsureRow {
  Row row;
  double margin;
};

/// The open rows that `model` is least sure of, in random order. None repeats the text of another,
/// or of a row that was answered.
std::vector<UnsureRow> least_sure(const Work& work, const Model& model,
                                  const Execution& execution) {
  std::vector<Row> open = work.open_rows(work.table().order.size());
  if (open.empty()) return {};
  // Each click looks at another part of the file.
  std::rotate(open.begin(), open.begin() + work.labelled().size() * 997 % open.size(), open.end());
  open.resize(std::min(within(work, open, kMostScoredBytes).size(), kMostScored));
  std::unordered_set<std::string_view> seen;
  for (const Answer& answer : work.record().answers) seen.insert(work.table().text(answer.row));
  std::erase_if(open, [&](Row row) { return !seen.insert(work.table().text(row)).second; });
  if (open.empty()) return {};

  const Predictions predictions =
      model.predict(rows_of(work, open).rows(), {.top = 2, .always_answer = true}, execution);
  std::vector<UnsureRow> rows;
  for (std::size_t at = 0; at < open.size(); ++at) {
    rows.push_back({open[at], margin_of(predictions[at], work.record().several)});
  }
  std::vector<UnsureRow> sorted = rows;
  std::ranges::sort(sorted, {}, &UnsureRow::margin);
  const auto last = static_cast<std::size_t>(kUnsureShare * static_cast<double>(rows.size()));
  std::erase_if(rows, [&](const UnsureRow& one) { return one.margin > sorted[last].margin; });
  return rows;
}

/// The least sure rows are often oddities, so it takes those that are like many other unsure ones.
std::vector<Row> wanted_rows(const Work& work, const Model& model, const Execution& execution) {
  std::vector<UnsureRow> unsure = least_sure(work, model, execution);
  std::vector<std::string_view> texts;
  std::vector<double> weights;
  for (const auto [row, margin] : unsure) {
    texts.push_back(work.table().text(row));
    weights.push_back((1 - margin) * (1 - margin));
  }
  const std::span<const Answer> answers = work.record().answers;
  std::vector<std::string_view> known;
  for (const Answer& answer : answers.last(std::min(answers.size(), kMostAnswersCompared))) {
    known.push_back(work.table().text(answer.row));
  }
  std::vector<Row> rows;
  for (const std::size_t at : pick_covering(texts, weights, kMostCandidates, known, kRowsWanted)) {
    rows.push_back(unsure[at].row);
  }
  // Few are picked if the rows have little in common.
  std::ranges::stable_sort(unsure, {}, &UnsureRow::margin);
  for (const UnsureRow& one : unsure) rows.push_back(one.row);
  return rows;
}

/// An audit takes one label a row, so here each fifth of the rows is judged by a model of the rest.
std::vector<Suspect> suspects_among_several(const Work& work, const Execution& execution) {
  constexpr std::size_t kReviewFolds = 5;
  const std::span<const Row> rows = work.labelled();
  std::vector<Suspect> suspects;
  for (std::size_t fold = 0; fold < kReviewFolds; ++fold) {
    std::vector<Row> learned;
    std::vector<Row> judged;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      (at % kReviewFolds == fold ? judged : learned).push_back(rows[at]);
    }
    const std::optional<Model> model = fit(work, learned, Effort::quick, execution);
    if (!model) continue;
    const Predictions predictions = model->predict(rows_of(work, judged).rows(), {}, execution);
    for (std::size_t at = 0; at < judged.size(); ++at) {
      const Guess guess = predictions[at].answer();
      const std::string& label = model->classes()[guess.class_index].label;
      if (std::ranges::count(work.label_names(judged[at]), label) == 0) {
        suspects.push_back({at * kReviewFolds + fold, label, guess.probability});
      }
    }
  }
  std::ranges::stable_sort(suspects, std::greater(), &Suspect::confidence);
  return suspects;
}

/// A search passes over punctuation.
void append_word(std::string& words, std::string_view token) {
  if (token.find_first_not_of(".,;:!?\"()-") != token.npos) words.append(" ").append(token);
}

}  // namespace

Learner make_learner(const Work& work, const Execution& execution) {
  const std::span<const Row> labelled = work.labelled();
  const auto from_file = within(work, labelled.first(work.from_file()), kMostBytesFromFile);
  std::vector<Row> rows(from_file.begin(), from_file.end());
  rows.insert(rows.end(), labelled.begin() + work.from_file(), labelled.end());
  if (rows.size() < kFirstRows) return {};
  Learner learner{fit(work, rows, Effort::quick, execution)};
  if (learner.model) learner.wanted = wanted_rows(work, *learner.model, execution);
  return learner;
}

std::vector<Offer> offer_rows(const Work& work, const Learner& learner, std::span<const Row> named,
                              std::size_t more) {
  const std::vector<Row> random = work.open_rows(named.size() + more);
  const auto is_next_check = [&](Row row) { return !random.empty() && row == random[0]; };
  std::vector<Offer> offers;
  for (const Row row : named) offers.push_back({row, is_next_check(row)});
  const auto add_first_of = [&](std::span<const Row> rows, bool is_check) {
    const auto found = std::ranges::find_if(
        rows, [&](Row row) { return std::ranges::find(offers, row, &Offer::row) == offers.end(); });
    if (found != rows.end()) offers.push_back({*found, is_check || is_next_check(*found)});
    return found != rows.end();
  };
  for (; more > 0; --more) {
    const bool is_due = (work.record().answers.size() + offers.size() + 1) % kRowsPerCheck == 0;
    if (is_due || !add_first_of(learner.wanted, false)) add_first_of(random, true);
  }
  return offers;
}

std::vector<Row> find_rows(const Work& work, std::string_view words) {
  std::string wanted;
  for (const std::string& token : tokenize(words)) append_word(wanted, token);
  std::vector<Row> rows;
  if (wanted.empty()) return rows;
  const std::vector<Row>& order = work.table().order;
  std::vector<std::string_view> texts;
  for (const Row row : order) texts.push_back(work.table().text(row));
  std::size_t at = 0;
  std::string text;
  tokenize(texts, {}, [&](std::span<const std::string_view> tokens, bool are_last) {
    for (const std::string_view token : tokens) append_word(text, token);
    if (!are_last) return;
    if (text.find(wanted) != text.npos) rows.push_back(order[at]);
    text.clear();
    ++at;
  });
  std::ranges::stable_sort(rows, {}, [&](Row row) { return work.status(row); });
  return rows;
}

std::vector<Doubt> find_doubts(const Work& work, const Execution& execution) {
  const std::span<const Row> rows = work.labelled();
  if (rows.size() < kFewestRowsToDoubt) return {};
  std::vector<Suspect> suspects =
      work.record().several ? suspects_among_several(work, execution)
                            : audit(rows_of(work, rows).rows(), {}, {}, execution).suspects;
  // Many rows were chosen for being hard, so most disagreements are the model's mistakes.
  suspects.resize(std::min(suspects.size(), rows.size() / kRowsPerDoubt));
  std::vector<Doubt> doubts;
  for (const Suspect& suspect : suspects) {
    if (suspect.confidence <= 0.5 || work.status(rows[suspect.row]) == Status::reviewed) continue;
    if (doubts.size() < kMostDoubts) doubts.push_back({rows[suspect.row], suspect.suggested});
  }
  return doubts;
}

}  // namespace bayesift::labelling
