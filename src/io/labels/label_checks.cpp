#include "io/labels/label_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "io/columns/profile.hpp"
#include "io/limits.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

struct Separator {
  std::string_view sign;
  /// How many combinations prove it. One label may well be called "bug/feature" or "world news".
  std::size_t least;
};
constexpr Separator kSeparators[] = {{"|", 1}, {";", 1}, {",", 1}, {"#", 1},
                                     {"+", 3}, {"/", 3}, {"&", 3}, {" ", 3}};
/// Ratings in half stars have ten values.
constexpr std::size_t kMostRatings = 12;

std::vector<std::string_view> parts_of(std::string_view label, std::string_view sign) {
  std::vector<std::string_view> parts;
  for_each_piece(label, sign, [&](std::string_view part) {
    if (!is_blank(part)) parts.push_back(trim(part));
  });
  return parts;
}

/// A label that shows `separator` to join labels. Its parts also stand alone or in other places,
/// which those of a path such as "sport/tennis" do not.
std::optional<std::string_view> find_combination(const std::vector<std::string_view>& labels,
                                                 const Separator& separator) {
  std::set<std::string_view> alone;
  std::set<std::string_view> first;
  std::set<std::string_view> later;
  std::vector<std::string_view> joined;
  for (const std::string_view label : labels) {
    const auto parts = parts_of(label, separator.sign);
    if (parts.empty()) continue;
    first.insert(parts[0]);
    later.insert(parts.begin() + 1, parts.end());
    if (parts.size() == 1) alone.insert(parts[0]);
    if (parts.size() > 1) joined.push_back(label);
  }
  const std::size_t all = joined.size();
  std::set<std::string_view> moved;
  std::erase_if(joined, [&](std::string_view label) {
    const auto parts = parts_of(label, separator.sign);
    const auto is_free = [&](std::string_view part) {
      return alone.contains(part) || (first.contains(part) && later.contains(part));
    };
    const bool is_free_enough = separator.sign == " " ? std::ranges::all_of(parts, is_free)
                                                      : is_free(parts[0]) && is_free(parts[1]);
    if (is_free_enough) moved.insert(parts[1]);
    return !is_free_enough;
  });
  // "Other" may stand alone, and under each heading too.
  const bool is_one_word = moved.size() == 1 && joined.size() < all;
  if (joined.size() < separator.least || 4 * joined.size() < all || is_one_word)
    return std::nullopt;
  return *std::ranges::min_element(joined, {}, &std::string_view::size);
}

}  // namespace

void refuse_joined_labels(const LabelSet& labels, const Request& request) {
  const auto is_divided = [&](const std::string& label) {
    return label.find(request.options.label_separator) != label.npos;
  };
  if (request.input.whole_labels ||
      (request.options.multi_label && std::ranges::any_of(labels, is_divided)))
    return;
  std::vector<std::string_view> all(labels.begin(), labels.end());
  if (request.model) {
    for (const ClassInfo& known : request.model->classes()) all.push_back(known.label);
  }
  for (const Separator& separator : kSeparators) {
    const auto holds_sign = [&](std::string_view label) {
      return label.find(separator.sign) != label.npos;
    };
    if (std::ranges::none_of(labels, holds_sign) ||
        std::any_of(all.begin() + std::ssize(labels), all.end(), holds_sign))
      continue;
    const auto example = find_combination(all, separator);
    if (!example) continue;
    const std::string remedy =
        request.model && request.options.multi_label
            ? fmt::format("join them with {} as the model's were",
                          in_quotes(request.options.label_separator))
            : fmt::format("{} --multi-label --label-separator '{}'",
                          request.model ? "train a model with" : "add", separator.sign);
    throw Unreadable(
        fmt::format("labels such as {} look like several that are joined. To take each by itself, "
                    "{}. To make a class of each combination, add --whole-labels.",
                    in_quotes(*example), remedy));
  }
}

std::optional<std::string> note_on_scores(const LabelSet& labels) {
  if (labels.size() <= kMostRatings) return std::nullopt;
  const Profile profile(std::vector<std::string_view>(labels.begin(), labels.end()));
  if (!profile.is_numeric || !profile.has_fractions) return std::nullopt;
  return fmt::format(
      "the labels look like scores, such as {}, and each value becomes a class of its own. Round "
      "them to a few classes first.",
      in_quotes(*std::ranges::max_element(labels, {}, &std::string::size)));
}

}  // namespace bayesift::io
