#include "io/columns/roles.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/columns/guess.hpp"
#include "io/columns/names.hpp"
#include "io/columns/profile.hpp"
#include "io/limits.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

using Columns = std::vector<std::size_t>;

std::vector<std::string> names_of(const Columns& columns, const std::vector<std::string>& names) {
  std::vector<std::string> chosen;
  for (const std::size_t column : columns) chosen.push_back(names[column]);
  return chosen;
}

/// A sign that stands on every line, and may be a delimiter.
char sign_on_every_line(Cells lines) {
  for (const char sign : std::string_view("|@~^:#")) {
    const auto has_sign = [&](auto line) { return is_blank(line) || line.find(sign) != line.npos; };
    if (std::ranges::all_of(lines, has_sign)) return sign;
  }
  return '|';
}

class Chooser {
 public:
  Chooser(const ColumnSample& sample, const Request& request)
      : sample_(sample), names_(sample.names), request_(request), input_(request.input) {}

  Roles choose() {
    if (request_.labelled && names_.size() == 1) refuse_one_column();
    take_options();
    if (request_.schema) take_model_columns(*request_.schema);
    if (request_.labelled && !roles_.label) take_label_by_name();
    if (request_.labelled && !roles_.label && request_.model) take_known_labels();
    if (roles_.text.empty() && wants_text()) guess_text_column();
    if (request_.labelled && !roles_.label) guess_label_column();
    if (!request_.schema && !reads_text(request_.options.kind) && !has_other_inputs()) {
      (request_.options.kind == Kind::gaussian ? roles_.numeric : roles_.category) = free_columns();
    }
    return roles_;
  }

 private:
  void take_options() {
    roles_.text = claim(input_.text_columns, "text-column");
    if (request_.labelled) roles_.label = claim_one(input_.label_column, "label-column");
    roles_.weight = claim_one(input_.weight_column, "weight-column");
    roles_.numeric = claim(input_.numeric_columns, "numeric-columns");
    roles_.category = claim(input_.category_columns, "category-columns");
  }

  Columns claim(const std::vector<std::string>& wanted, std::string_view option) const {
    Columns columns = find_columns(names_, wanted, option);
    for (const std::size_t column : columns) {
      if (!roles_.has(column)) continue;
      throw UsageError(fmt::format("--{} names the column {}, which another option has taken.",
                                   option, in_quotes(names_[column])));
    }
    return columns;
  }

  std::optional<std::size_t> claim_one(const std::string& wanted, std::string_view option) const {
    if (wanted.empty()) return std::nullopt;
    const Columns columns = claim({wanted}, option);
    if (columns.size() > 1) throw UsageError(fmt::format("--{} takes one column.", option));
    return columns[0];
  }

  void take_model_columns(const Schema& schema) {
    find_again(roles_.numeric, schema.numeric, "numeric-columns");
    find_again(roles_.category, schema.category, "category-columns");
    if (request_.labelled && !roles_.weight) {
      const auto column = find_free(schema.weight_column);
      if (column && (!is_numbered_name(names_[*column]) || profile(*column).is_numeric))
        roles_.weight = column;
    }
    if (!roles_.text.empty()) return;
    if (schema.text.size() > 1 && names_.size() > 1) {
      find_again(roles_.text, schema.text, "text-column");
    } else if (schema.text.size() == 1) {
      const auto column = find_free(schema.text[0]);
      // A position says less than a name: this file may lack the labels, or have an id.
      if (column && (!is_numbered_name(schema.text[0]) || profile(*column).is_prose()))
        roles_.text = {*column};
    }
  }

  void find_again(Columns& columns, const std::vector<std::string>& wanted,
                  std::string_view option) const {
    if (!columns.empty()) {
      if (columns.size() == wanted.size()) return;
      throw UsageError(fmt::format("--{} names {}, but the model reads {}.", option,
                                   counted(columns.size(), "column"), wanted.size()));
    }
    for (const std::string& name : wanted) {
      const auto column = find_name(names_, name);
      if (!column) {
        throw Unreadable(fmt::format(
            "the model reads the column {}, which is not among {}. Name the columns with --{}.",
            in_quotes(name), listed(names_), option));
      }
      columns.push_back(*column);
    }
  }

  void take_label_by_name() {
    if (const auto column = request_.schema ? find_free(request_.schema->label) : std::nullopt) {
      const Profile cells = profile(*column);
      const bool looks_so =
          request_.model ? count_known(*column) > 0 : cells.repeats() && !cells.is_prose();
      if (!is_numbered_name(names_[*column]) || looks_so) roles_.label = column;
    }
    Columns named = free_columns();
    std::erase_if(named, [&](auto column) { return label_hint(names_[column]) != Hint::certain; });
    if (!roles_.label && named.size() == 1) roles_.label = named[0];
  }

  std::size_t count_known(std::size_t column) const {
    return std::ranges::count_if(sample_.cells[column],
                                 [&](auto cell) { return is_known_label(cell, request_); });
  }

  /// Any other column would become new classes.
  void take_known_labels() {
    Columns found = free_columns();
    std::erase_if(found, [&](std::size_t column) {
      const Profile cells = profile(column);
      const std::string& name = names_[column];
      // A column of another name may hold 0 and 1, or 1 to 5, by chance.
      const bool is_other = !is_numbered_name(name) && label_hint(name) < Hint::usual;
      const std::size_t known = count_known(column);
      return known == 0 || (cells.is_numeric && (is_other || 2 * known < cells.filled));
    });
    if (found.size() > 1)
      std::erase_if(found, [&](auto column) { return is_answer_name(names_[column]); });
    // Rows of a new class may stand as the model's first rows did, without a header.
    const bool is_as_before =
        names_.size() == 2 && roles_.text.size() == 1 && find_free(request_.schema->label);
    if (found.empty() && is_as_before) found = free_columns();
    if (found.empty()) {
      const std::string& name = request_.schema->label;
      throw Unreadable(
          fmt::format("no column {}holds a label that the model knows. To learn new classes, name "
                      "their column with --label-column NAME or NUMBER. The columns: {}.",
                      name.empty() ? "" : fmt::format("is called {} or ", in_quotes(name)),
                      columns_with_samples()));
    }
    roles_.label = settle(found, request_.schema->label, "labels", "label-column");
  }

  bool wants_text() const {
    if (!request_.schema) return reads_text(request_.options.kind);
    return !request_.schema->text.empty() || takes_text_alone(*request_.schema);
  }

  bool has_other_inputs() const { return !roles_.numeric.empty() || !roles_.category.empty(); }

  void guess_text_column() {
    Columns found = names_.size() == 1 ? free_columns() : guess_text(sample_, free_columns());
    if (!request_.schema && has_other_inputs()) {
      std::erase_if(found, [&](std::size_t column) {
        return text_hint(names_[column]) < Hint::usual && !profile(column).is_prose();
      });
      if (found.empty()) return;
    }
    if (request_.schema) std::erase_if(found, [&](auto column) { return holds_labels(column); });
    const bool has_name = request_.schema && !request_.schema->text.empty();
    roles_.text = {settle(found, has_name ? request_.schema->text[0] : "", "text", "text-column")};
  }

  /// When a file lacks the model's text, its labels must not stand in for it.
  bool holds_labels(std::size_t column) const {
    const std::string& name = names_[column];
    if (name == request_.schema->label && !is_numbered_name(name)) return true;
    const Profile cells = profile(column);
    return names_.size() > 1 && text_hint(name) < Hint::usual && !cells.is_prose() &&
           cells.filled > 10 * cells.distinct;
  }

  void guess_label_column() {
    Columns free = free_columns();
    Columns words = free;
    std::erase_if(words, [&](auto column) { return profile(column).is_numeric; });
    if (request_.options.kind == Kind::gaussian && words.size() == 1) free = words;
    roles_.label = settle(guess_label(sample_, free), request_.schema ? request_.schema->label : "",
                          "labels", "label-column");
  }

  /// The one plausible column. Of several, the one where the model had it.
  std::size_t settle(const Columns& found, const std::string& model_name, std::string_view role,
                     std::string_view option) const {
    if (found.size() == 1) return found[0];
    const auto as_before = find_free(model_name);
    if (as_before && (found.empty() || std::ranges::count(found, *as_before) > 0))
      return *as_before;
    const std::string doubt = found.empty() ? fmt::format("no column looks like the {}", role)
                                            : fmt::format("the {} could be in any of {}", role,
                                                          listed(names_of(found, names_)));
    throw Unreadable(fmt::format("{}. Name the column with --{} NAME or NUMBER. The columns: {}.",
                                 doubt, option, columns_with_samples()));
  }

  std::string columns_with_samples() const {
    std::string list;
    const std::size_t shown = std::min<std::size_t>(names_.size(), 20);
    for (std::size_t column = 0; column < shown; ++column) {
      const auto& cells = sample_.cells[column];
      const auto filled = std::ranges::find_if_not(cells, is_blank);
      list += fmt::format("{}{} {} ({})", column == 0 ? "" : ", ", column + 1,
                          in_quotes(names_[column]),
                          filled == cells.end() ? "empty" : in_quotes(shortened(*filled, 24)));
    }
    return shown < names_.size() ? fmt::format("{} and {} more", list, names_.size() - shown)
                                 : list;
  }

  [[noreturn]] void refuse_one_column() const {
    throw Unreadable(fmt::format(
        "there is only one column, but a text and a label are needed. If something other than a "
        "comma, semicolon or tab separates them, name it, such as --delimiter '{}'.",
        sign_on_every_line(sample_.cells[0])));
  }

  std::optional<std::size_t> find_free(const std::string& name) const {
    const auto column = name.empty() ? std::nullopt : find_name(names_, name);
    return column && !roles_.has(*column) ? column : std::nullopt;
  }

  Profile profile(std::size_t column) const { return Profile(sample_.cells[column]); }

  Columns free_columns() const {
    Columns free;
    for (std::size_t column = 0; column < names_.size(); ++column) {
      if (!roles_.has(column)) free.push_back(column);
    }
    return free;
  }

  const ColumnSample& sample_;
  const std::vector<std::string>& names_;
  const Request& request_;
  const InputOptions& input_;
  Roles roles_;
};

}  // namespace

bool Roles::has(std::size_t column) const {
  const auto is_in = [&](const Columns& some) { return std::ranges::count(some, column) > 0; };
  return label == column || weight == column || is_in(text) || is_in(numeric) || is_in(category);
}

Roles choose_roles(const ColumnSample& sample, const Request& request) {
  return Chooser(sample, request).choose();
}

Schema schema_of(const Roles& roles, const std::vector<std::string>& names) {
  return {.text = names_of(roles.text, names),
          .numeric = names_of(roles.numeric, names),
          .category = names_of(roles.category, names),
          .label = roles.label ? names[*roles.label] : "",
          .weight_column = roles.weight ? names[*roles.weight] : ""};
}

std::string describe(const Roles& roles, const std::vector<std::string>& names) {
  std::string parts;
  const auto add = [&](std::string_view role, const Columns& columns) {
    if (columns.empty()) return;
    parts += fmt::format("{}{} from {}", parts.empty() ? "" : ", ", role,
                         listed(names_of(columns, names)));
  };
  add("text", roles.text);
  add("numbers", roles.numeric);
  add("categories", roles.category);
  if (roles.label) add("labels", {*roles.label});
  if (roles.weight) add("weights", {*roles.weight});
  return parts;
}

}  // namespace bayesift::io
