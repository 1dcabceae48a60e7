#include "labelling/choose.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "bayesift/audit.hpp"
#include "bayesift/text.hpp"
#include "labelling/fit.hpp"

namespace bayesift::labelling {
namespace {

constexpr std::size_t kRowsPerCheck = 5;
/// So many rows are labelled at random before a model is asked which it wants.
constexpr std::size_t kFirstRows = 10;
/// These bound the time of a click, however large the file is.
constexpr std::size_t kMostBytesFromFile = 300'000;
constexpr std::size_t kMostCandidates = 10'000;
constexpr std::size_t kMostCandidateBytes = 4'000'000;
constexpr std::size_t kRowsWanted = 50;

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

/// The open rows that `model` is least sure of, but for copies of each other and of labelled rows.
std::vector<Row> least_sure(const Work& work, const Model& model, const Execution& execution) {
  // Each click looks at another part of a large file.
  std::vector<Row> open = work.open_rows(work.table().order.size());
  if (open.empty()) return {};
  std::rotate(open.begin(), open.begin() + work.labelled().size() * 997 % open.size(), open.end());
  open.resize(std::min(within(work, open, kMostCandidateBytes).size(), kMostCandidates));

  const Predictions predictions =
      model.predict(rows_of(work, open).rows(), {.top = 2, .always_answer = true}, execution);
  std::vector<std::pair<double, Row>> margins;
  for (std::size_t at = 0; at < open.size(); ++at) {
    margins.emplace_back(margin_of(predictions[at], work.record().several), open[at]);
  }
  std::ranges::stable_sort(margins, {}, &std::pair<double, Row>::first);

  std::set<std::string_view> seen;
  for (const Answer& answer : work.record().answers) seen.insert(work.table().text(answer.row));
  std::vector<Row> rows;
  for (const auto& [margin, row] : margins) {
    if (rows.size() < kRowsWanted && seen.insert(work.table().text(row)).second) {
      rows.push_back(row);
    }
  }
  return rows;
}

/// An audit takes one label a row, so here each fifth of the rows is judged by a model of the rest.
std::vector<Suspect> suspects_among_several(const Work& work, const Execution& execution) {
  constexpr std::size_t kFolds = 5;
  const std::span<const Row> rows = work.labelled();
  std::vector<Suspect> suspects;
  for (std::size_t fold = 0; fold < kFolds; ++fold) {
    std::vector<Row> learned;
    std::vector<Row> judged;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      (at % kFolds == fold ? judged : learned).push_back(rows[at]);
    }
    const std::optional<Model> model = fit(work, learned, Effort::quick, execution);
    if (!model) continue;
    const Predictions predictions = model->predict(rows_of(work, judged).rows(), {}, execution);
    for (std::size_t at = 0; at < judged.size(); ++at) {
      const Guess guess = predictions[at].answer();
      const std::string& label = model->classes()[guess.class_index].label;
      if (std::ranges::count(work.label_names(judged[at]), label) == 0) {
        suspects.push_back({at * kFolds + fold, label, guess.probability});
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
  if (learner.model) learner.wanted = least_sure(work, *learner.model, execution);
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
