#include "io/columns/roles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "bayesift/vectors.hpp"
#include "io/columns/advice.hpp"
#include "io/columns/guess.hpp"
#include "io/columns/names.hpp"
#include "io/columns/profile.hpp"
#include "io/labels/label_parser.hpp"
#include "io/limits.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

bool contains(const Columns& columns, std::size_t column) {
  return std::ranges::count(columns, column) > 0;
}

std::vector<std::string> names_of(const Columns& columns, const std::vector<std::string>& names) {
  std::vector<std::string> chosen;
  for (const std::size_t column : columns) chosen.push_back(names[column]);
  return chosen;
}

/// The commonest size, so that it is the odd row that is refused.
std::size_t size_of_vectors(const ColumnSample& sample, std::size_t column) {
  std::map<std::size_t, std::size_t> rows_by_size;
  for (const std::string_view cell : sample.cells[column]) ++rows_by_size[size_of_vector(cell)];
  rows_by_size.erase(0);
  if (!rows_by_size.empty()) {
    return std::ranges::max_element(rows_by_size, {}, [](auto entry) { return entry.second; })
        ->first;
  }
  throw Unreadable(fmt::format(
      "the first rows have no vector in {}. Write each as a JSON array of all its numbers, such as "
      "[0.25, -0.5]. {}",
      in_quotes(sample.names[column]), columns_with_samples(sample)));
}

class Chooser {
 public:
  Chooser(const ColumnSample& sample, const Request& request)
      : sample_(sample), names_(sample.names), request_(request), input_(request.input) {}

  Roles choose() {
    if (wants_labels() && names_.size() == 1) {
      throw Unreadable("there is only one column, but a text and a label are needed. " +
                       advice_for_one_column(sample_.cells[0]));
    }
    take_options();
    if (request_.schema) take_model_columns(*request_.schema);
    if (wants_labels()) take_certain_label();
    if (wants_labels() && request_.model) take_known_labels();
    if (wants_text()) take_likely_text();
    if (wants_labels()) take_likely_label();
    if (!request_.schema && !reads_text(request_.options.kind) && !has_other_inputs())
      take_the_rest();
    return roles_;
  }

 private:
  bool wants_labels() const { return request_.has_label_cells() && roles_.labels.empty(); }
  bool has_other_inputs() const {
    return !roles_.numeric.empty() || !roles_.category.empty() || roles_.vector;
  }
  bool wants_text() const {
    if (!roles_.text.empty()) return false;
    if (!request_.schema) return reads_text(request_.options.kind);
    return !request_.schema->text.empty() || !request_.schema->has_cells();
  }

  void take_options() {
    roles_.text = claim(input_.text_columns, "text-column");
    if (request_.has_label_cells()) {
      roles_.are_labels_named = !input_.label_columns.empty();
      roles_.labels = claim(input_.label_columns, "label-columns");
      if (!input_.label_column.empty())
        roles_.labels = claim({input_.label_column}, "label-column");
    }
    if (!input_.weight_column.empty())
      roles_.weight = claim({input_.weight_column}, "weight-column")[0];
    roles_.numeric = claim(input_.numeric_columns, "numeric-columns");
    roles_.category = claim(input_.category_columns, "category-columns");
    if (!input_.vector_column.empty() && !input_.without_vectors)
      roles_.vector = claim({input_.vector_column}, "vector-column")[0];
    if (roles_.vector && !request_.schema)
      roles_.vector_size = size_of_vectors(sample_, *roles_.vector);
  }

  /// A name stands for all the columns that have it, and a number for one.
  Columns claim(const std::vector<std::string>& wanted, std::string_view option) const {
    const bool is_one =
        option == "weight-column" || option == "vector-column" || option == "label-column";
    const Columns named = is_one ? Columns{find_column(names_, wanted[0], option)}
                                 : find_columns(names_, wanted, option);
    const auto is_number = [](const std::string& name) {
      return name.find_first_not_of("0123456789, ") == name.npos;
    };
    Columns columns = std::ranges::all_of(wanted, is_number) ? named : with_repeats(named);
    if (columns != named && is_one && option != "label-column") {
      throw UsageError(fmt::format("several columns are called {}. Give --{} the number of one.",
                                   in_quotes(wanted[0]), option));
    }
    for (const std::size_t column : columns) {
      if (!roles_.has(column)) continue;
      throw UsageError(fmt::format("--{} names the column {}, which another option has taken.",
                                   option, in_quotes(names_[column])));
    }
    return columns;
  }

  void take_model_columns(const Schema& schema) {
    find_again(roles_.numeric, schema.numeric, "numeric-columns");
    find_again(roles_.category, schema.category, "category-columns");
    find_vectors_again(schema.vector);
    if (roles_.text.empty() && schema.text.size() > 1 && names_.size() > 1) {
      find_again(roles_.text, schema.text, "text-column");
      roles_.text = with_repeats(roles_.text);
    }
    if (roles_.text.empty() && schema.text.size() == 1) {
      roles_.text = with_repeats(
          as_before(schema.text[0], [&](auto column) { return profile(column).is_prose(); }));
    }
    if (request_.labelled && !roles_.weight) {
      const Columns found =
          as_before(schema.weight_column, [&](auto column) { return profile(column).is_numeric; });
      if (!found.empty()) roles_.weight = found[0];
    }
    if (wants_labels()) {
      roles_.labels = with_repeats(as_before(schema.label, [&](auto column) {
        if (request_.model) return count_known_labels(sample_, column, request_) > 0;
        return profile(column).repeats() && !profile(column).is_prose();
      }));
    }
    const auto is_here = [&](const std::string& name) {
      return find_name(names_, name).has_value();
    };
    if (wants_labels() && std::ranges::any_of(schema.label_columns, is_here)) {
      find_again(roles_.labels, schema.label_columns, "label-columns");
      roles_.are_labels_named = true;
    }
  }

  /// The model's column of that name. A position says less than a name, since this file may lack
  /// the labels or have an id, so a column without a name must also pass `test`.
  template <class Test>
  Columns as_before(const std::string& name, Test test) const {
    const auto column = find_free(name);
    return column && (!is_numbered_name(name) || test(*column)) ? Columns{*column} : Columns{};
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

  void find_vectors_again(const VectorColumn& wanted) {
    if (roles_.vector && wanted.size == 0) {
      throw UsageError("the model was trained without vectors. Leave out --vector-column.");
    }
    if (roles_.vector || wanted.size == 0 || input_.without_vectors) return;
    roles_.vector = find_free(wanted.name);
    if (roles_.vector) return;
    throw Unreadable(
        fmt::format("{}, which is not among {}. Add it, or name it with --vector-column.",
                    need_of_vectors(wanted), listed(names_)));
  }

  void take_certain_label() {
    const Columns named = with_certain_name(sample_, free_columns(), label_hint);
    if (named.size() == 1) roles_.labels = with_repeats(named);
  }

  /// Any other column would become new classes.
  void take_known_labels() {
    const std::string& name = request_.schema->label;
    Columns found = with_known_labels(sample_, free_columns(), request_);
    // Rows of a new class may stand just as the model's first rows did, without a header.
    if (found.empty() && names_.size() == 2 && !roles_.text.empty() && find_free(name))
      found = free_columns();
    if (found.empty()) {
      throw Unreadable(
          fmt::format("no column {}holds a label that the model knows. To learn new classes, name "
                      "their column with --label-column NAME or NUMBER. {}",
                      name.empty() ? "" : fmt::format("is called {} or ", in_quotes(name)),
                      columns_with_samples(sample_)));
    }
    roles_.labels = settle(found, name, "labels", "label-column");
  }

  void take_likely_text() {
    Columns found = names_.size() == 1 ? free_columns() : guess_text(sample_, free_columns());
    if (request_.schema) {
      std::erase_if(
          found, [&](auto column) { return !may_replace_text(sample_, column, *request_.schema); });
    } else if (has_other_inputs()) {
      std::erase_if(found, [&](std::size_t column) {
        return text_hint(names_[column]) < Hint::usual && !profile(column).is_prose();
      });
      if (found.empty()) return;
    }
    const bool has_name = request_.schema && !request_.schema->text.empty();
    roles_.text = settle(found, has_name ? request_.schema->text[0] : "", "text", "text-column");
  }

  void take_likely_label() {
    Columns free = free_columns();
    Columns words = free;
    std::erase_if(words, [&](auto column) { return profile(column).is_numeric; });
    if (request_.options.kind == Kind::gaussian && words.size() == 1) free = words;
    // Beside a nested text, the outer keys are mostly a tool's own.
    if (!roles_.text.empty() && roles_.text[0] >= sample_.first_nested) {
      std::erase_if(free, [&](auto column) { return label_hint(names_[column]) < Hint::usual; });
    }
    roles_.labels = settle(guess_label(sample_, free),
                           request_.schema ? request_.schema->label : "", "labels", "label-column");
  }

  void take_the_rest() {
    Columns rest = with_repeats(free_columns());
    // The numbers of sorted rows would tell their labels.
    std::erase_if(rest, [&](std::size_t column) { return is_pandas_index(names_, column); });
    (request_.options.kind == Kind::gaussian ? roles_.numeric : roles_.category) = rest;
  }

  /// The one plausible column, with its repeats. Of several, the one where the model had it.
  Columns settle(const Columns& found, const std::string& model_name, std::string_view role,
                 std::string_view option) const {
    if (found.size() == 1) return with_repeats(found);
    const auto before = find_free(model_name);
    if (before && (found.empty() || contains(found, *before))) return {*before};
    const std::string doubt = found.empty() ? fmt::format("no column looks like the {}", role)
                                            : fmt::format("the {} could be in any of {}", role,
                                                          listed(names_of(found, names_)));
    const auto has_marks = [&](std::size_t column) {
      return std::ranges::all_of(sample_.cells[column],
                                 [](auto cell) { return parse_mark(cell).has_value(); });
    };
    const bool may_be_all = role == "labels" && std::ranges::count_if(found, has_marks) > 1;
    throw Unreadable(fmt::format(
        "{}. Name the column with --{} NAME or NUMBER{}. {}", doubt, option,
        may_be_all ? ", or a column of 0 and 1 for each label with --label-columns A,B,C" : "",
        columns_with_samples(sample_)));
  }

  std::optional<std::size_t> find_free(const std::string& name) const {
    const auto column = name.empty() ? std::nullopt : find_name(names_, name);
    return column && !roles_.has(*column) ? column : std::nullopt;
  }

  Profile profile(std::size_t column) const { return Profile(sample_.cells[column]); }

  /// Of the columns that share a heading, only the first is among these.
  Columns free_columns() const {
    Columns free;
    for (std::size_t column = 0; column < sample_.first_nested; ++column) {
      if (!roles_.has(column) && sample_.originals[column] == column) free.push_back(column);
    }
    return free;
  }

  Columns with_repeats(Columns columns) const {
    for (std::size_t column = 0; column < names_.size(); ++column) {
      const std::size_t original = sample_.originals[column];
      if (original != column && contains(columns, original) && !contains(columns, column) &&
          !roles_.has(column))
        columns.push_back(column);
    }
    return columns;
  }

  const ColumnSample& sample_;
  const std::vector<std::string>& names_;
  const Request& request_;
  const InputOptions& input_;
  Roles roles_;
};

}  // namespace

bool Roles::has(std::size_t column) const {
  return weight == column || vector == column || contains(labels, column) ||
         contains(text, column) || contains(numeric, column) || contains(category, column);
}

Roles choose_roles(const ColumnSample& sample, const Request& request) {
  return Chooser(sample, request).choose();
}

Schema schema_of(const Roles& roles, const ColumnSample& sample) {
  const std::vector<std::string>& names = sample.names;
  Columns text = roles.text;
  std::erase_if(text, [&](std::size_t column) {
    return sample.originals[column] != column && contains(roles.text, sample.originals[column]);
  });
  Schema schema{names_of(text, names), names_of(roles.numeric, names),
                names_of(roles.category, names)};
  if (roles.weight) schema.weight_column = names[*roles.weight];
  if (roles.vector) schema.vector = {names[*roles.vector], roles.vector_size};
  if (roles.are_labels_named) {
    schema.label_columns = names_of(roles.labels, names);
  } else if (!roles.labels.empty()) {
    schema.label = names[roles.labels[0]];
  }
  return schema;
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
  if (roles.vector) add("vectors", {*roles.vector});
  add("labels", roles.labels);
  if (roles.weight) add("weights", {*roles.weight});
  return parts;
}

}  // namespace bayesift::io
