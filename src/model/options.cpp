#include "bayesift/options.hpp"

#include <fmt/core.h>

#include <vector>

#include "base/declare_option.hpp"
#include "count/cell_format.hpp"
#include "model/priors.hpp"
#include "text/tokenizer.hpp"

namespace bayesift {
namespace {

constexpr double kLargestAlpha = 1e9;
constexpr std::uint64_t kLargestCount = 1'000'000'000'000;

const std::vector<std::string_view>& kind_names() {
  static const std::vector<std::string_view> names = {
      "auto", "multinomial", "complement", "bernoulli", "gaussian", "categorical", "nbsvm"};
  return names;
}

}  // namespace

std::span<const OptionSpec<Options>> model_option_specs() {
  using namespace declare;
  static const std::vector<OptionSpec<Options>> specs = {
      choice(
          "kind", &Options::kind, kind_names(),
          "The model: auto tunes itself, nbsvm is the most accurate, the rest are the textbook's"),
      real("alpha", &Options::alpha, 0, kLargestAlpha, "What smoothing adds to every count"),
      text("priors", &Options::priors,
           "How likely each class is beforehand: data, uniform, or such as ham=0.9,spam=0.1"),
      integer("ngrams", &Options::ngrams, 0, kLongestPhrase,
              "The most words in a phrase; 0 means 3 for auto and nbsvm, else 1"),
      flag("presence", &Options::presence, "Count a feature once a row, however often it occurs"),
      flag("presence-at-predict", &Options::presence_at_predict,
           "Train on counts, but score each distinct feature once"),
      choice("denominator", &Options::denominator, {"words", "rows"},
             "What a class's counts are divided by"),
      choice("unknown", &Options::unknown, {"ignore", "smooth"},
             "How a word that was never seen is scored"),
      integer("min-count", &Options::min_count, 1, kLargestCount,
              "Score only features that were counted this often"),
      integer("max-features", &Options::max_features, 0, kLargestCount,
              "Score only this many of the most frequent features; 0 means all"),
      flag("multi-label", &Options::multi_label, "Let a row have several labels"),
      text("label-separator", &Options::label_separator, "What stands between a row's labels"),
      flag("keep-label-case", &Options::keep_label_case,
           "Keep labels apart that differ only by letter case"),
  };
  return specs;
}

std::string_view name_of(Kind kind) { return kind_names().at(static_cast<std::size_t>(kind)); }

void validate(const Options& options) {
  Options copy;
  for (const auto& spec : model_option_specs()) spec.set(copy, spec.get(options));
  const Tokenizer checks_its_options(options.text);
  given_priors(options);

  const auto needs = [&](bool is_given, std::string_view option, bool is_met,
                         std::string_view need) {
    if (is_given && !is_met) throw UsageError(fmt::format("--{} needs {}.", option, need));
  };
  const bool multinomial = options.kind == Kind::multinomial;
  const bool plain_multinomial = multinomial && !options.multi_label;
  const std::string_view plain =
      options.multi_label ? "a model without --multi-label" : "--kind multinomial";
  needs(options.denominator == Denominator::rows, "denominator rows", plain_multinomial, plain);
  needs(options.unknown == Unknown::smooth, "unknown smooth", plain_multinomial, plain);
  needs(options.presence_at_predict, "presence-at-predict",
        multinomial || options.kind == Kind::complement, "--kind multinomial or complement");
  needs(options.multi_label, "multi-label", multinomial || tunes_itself(options.kind),
        "--kind auto, nbsvm or multinomial");
  needs(options.multi_label, "multi-label", options.priors == "data", "--priors data");
  needs(true, "label-separator", !options.label_separator.empty(), "at least one character");
}

}  // namespace bayesift
