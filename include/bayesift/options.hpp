#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "bayesift/option_spec.hpp"
#include "bayesift/text.hpp"

namespace bayesift {

enum class Kind { automatic, multinomial, complement, bernoulli, gaussian, categorical, nbsvm };
enum class Denominator { words, rows };
enum class Unknown { ignore, smooth };

/// What a model is trained with. It is saved in the model; docs/models.md defines each field.
struct Options {
  Kind kind = Kind::automatic;
  double alpha = 1;
  /// "data", "uniform", or shares such as "ham=0.9,spam=0.1".
  std::string priors = "data";
  /// The longest phrase counted; 0 means 3 for the kinds that tune themselves and 1 for the rest.
  std::uint64_t ngrams = 0;
  bool presence = false;
  bool presence_at_predict = false;
  Denominator denominator = Denominator::words;
  Unknown unknown = Unknown::ignore;
  std::uint64_t min_count = 1;
  /// 0 means no limit.
  std::uint64_t max_features = 0;
  bool multi_label = false;
  /// What stands between the labels of one row, with `multi_label`.
  std::string label_separator = "|";
  bool keep_label_case = false;
  TextOptions text = {};

  bool operator==(const Options&) const = default;
};

/// The fields of Options, all but `text` (see text_option_specs).
std::span<const OptionSpec<Options>> model_option_specs();

/// Throws UsageError if a value is out of range or does not go with the kind.
void validate(const Options& options);

/// Returns the name that --kind takes, such as "auto".
std::string_view name_of(Kind kind);

/// Whether the kind reads text; the others read only numeric and category columns.
constexpr bool reads_text(Kind kind) { return kind != Kind::gaussian && kind != Kind::categorical; }

/// Whether the kind fits a mix of views by leave-one-out.
constexpr bool tunes_itself(Kind kind) { return kind == Kind::automatic || kind == Kind::nbsvm; }

}  // namespace bayesift
