#include "io/output/row_format.hpp"

#include <algorithm>
#include <utility>

#include "base/strings.hpp"
#include "io/output/probability.hpp"

namespace bayesift {
namespace {

using io::append_probability;

const std::string& label_of(const Model& model, const Guess& guess) {
  return model.classes()[guess.class_index].label;
}

/// Calls `append` for each of `items`, with `separator` between them.
template <class Items, class Append>
void append_joined(std::string& out, const Items& items, std::string_view separator,
                   Append append) {
  std::string_view before;
  for (const auto& item : items) {
    out += std::exchange(before, separator);
    append(item);
  }
}

}  // namespace

void append_json_members(std::string& out, const Model& model, const Prediction& prediction,
                         bool with_top) {
  const bool is_multi = model.options().multi_label;
  const auto append_label = [&](const Guess& one) {
    append_json_string(out, label_of(model, one));
  };
  out += is_multi ? R"("prediction":[)" : R"("prediction":)";
  append_joined(out, prediction.chosen, ",", append_label);
  out += is_multi ? "]" : prediction.chosen.empty() ? "null" : "";
  out += R"(,"confidence":)";
  append_probability(out, prediction.answer().probability);
  out += R"(,"known":)";
  append_probability(out, prediction.known);
  if (!with_top && !is_multi) return;
  out += R"(,"top":[)";
  append_joined(out, prediction.ranked, ",", [&](const Guess& guess) {
    out += R"({"label":)";
    append_label(guess);
    out += R"(,"probability":)";
    append_probability(out, guess.probability);
    out += '}';
  });
  out += ']';
}

namespace io {

std::vector<std::string> names_beside(std::vector<std::string> names,
                                      const std::vector<std::string>& added) {
  for (std::string& name : names) {
    if (std::ranges::count(added, name) == 0) continue;
    std::string other = "input_" + name;
    while (std::ranges::count(names, other) > 0) other.insert(0, "input_");
    name = other;
  }
  return names;
}

namespace {

class TableFormat final : public RowFormat {
 public:
  TableFormat(const RowPlan& plan, TableOutput& output)
      : plan_(plan), options_(plan.model.options()), output_(output) {
    const std::vector<std::string>& numeric = plan.model.schema().numeric;
    for (const std::string& name : plan.kept_names) {
      untyped_.push_back(std::ranges::count(numeric, name) > 0 ? CellType::number
                                                               : CellType::string);
    }
  }

  std::string header() const override {
    std::vector<std::string> added = {"prediction", "confidence"};
    if (options_.multi_label) added.emplace_back("probabilities");
    for (std::size_t rank = 1; rank <= plan_.top; ++rank) {
      added.push_back("label_" + std::to_string(rank));
      added.push_back("probability_" + std::to_string(rank));
    }
    if (plan_.output.reasons > 0) added.emplace_back("reasons");
    std::vector<std::string> names = names_beside(plan_.kept_names, added);
    names.insert(names.end(), added.begin(), added.end());
    return output_.header(names);
  }

  void append(std::string& out, const Batch& batch, std::size_t row, const Prediction& prediction,
              std::span<const std::string> reasons) const override {
    for (std::size_t index = 0; index < plan_.kept.size(); ++index) {
      const std::size_t cell = row * batch.width + plan_.kept[index];
      output_.add_cell(out, batch.cells[cell],
                       batch.types.empty() ? untyped_[index] : batch.types[cell]);
    }
    add_answer(out, prediction);
    for (std::size_t rank = 0; rank < plan_.top; ++rank) {
      if (rank < prediction.ranked.size()) {
        output_.add_cell(out, label_of(plan_.model, prediction.ranked[rank]));
        output_.add_probability(out, prediction.ranked[rank].probability);
      } else {
        output_.add_cell(out, "");
        output_.add_cell(out, "");
      }
    }
    if (plan_.output.reasons > 0) {
      std::string cell;
      append_joined(cell, reasons, " | ", [&](auto& one) { cell += one; });
      output_.add_cell(out, cell);
    }
    output_.end_row(out);
  }

 private:
  void add_answer(std::string& out, const Prediction& prediction) const {
    const std::span<const Guess> chosen = prediction.chosen;
    if (!options_.multi_label) {
      output_.add_cell(out, chosen.empty() ? std::string_view{} : label_of(plan_.model, chosen[0]));
      output_.add_probability(out, prediction.answer().probability);
      return;
    }
    std::string probabilities;
    append_joined(probabilities, chosen, options_.label_separator,
                  [&](const Guess& one) { append_probability(probabilities, one.probability); });
    output_.add_cell(out, joined_labels(chosen));
    output_.add_probability(out, prediction.answer().probability);
    output_.add_cell(out, probabilities);
  }

  /// A JSON list if a label holds the separator, since joining would make two of it.
  std::string joined_labels(std::span<const Guess> chosen) const {
    const auto label = [&](const Guess& one) -> const std::string& {
      return label_of(plan_.model, one);
    };
    const auto has_separator = [&](const Guess& one) {
      return label(one).find(options_.label_separator) != std::string::npos;
    };
    std::string cell;
    if (std::ranges::none_of(chosen, has_separator)) {
      append_joined(cell, chosen, options_.label_separator, [&](auto& one) { cell += label(one); });
      return cell;
    }
    append_joined(cell, chosen, ",", [&](auto& one) { append_json_string(cell, label(one)); });
    return '[' + cell + ']';
  }

  const RowPlan& plan_;
  const Options& options_;
  TableOutput& output_;
  /// The type of each kept column, for input whose cells have none.
  std::vector<CellType> untyped_;
};

class JsonLinesFormat final : public RowFormat {
 public:
  explicit JsonLinesFormat(const RowPlan& plan) : plan_(plan) {
    std::vector<std::string> added = {"prediction", "confidence", "known"};
    if (plan.top > 0 || plan.model.options().multi_label) added.emplace_back("top");
    if (plan.output.reasons > 0) added.emplace_back("reasons");
    for (const std::string& name : names_beside(plan.kept_names, added)) {
      append_json_string(keys_.emplace_back(), name);
      keys_.back() += ':';
    }
  }

  void append(std::string& out, const Batch& batch, std::size_t row, const Prediction& prediction,
              std::span<const std::string> reasons) const override {
    out += '{';
    for (std::size_t index = 0; index < keys_.size(); ++index) {
      const std::size_t cell = row * batch.width + plan_.kept[index];
      const CellType type = batch.types.empty() ? CellType::string : batch.types[cell];
      if (type == CellType::absent) continue;
      out += keys_[index];
      if (type != CellType::json) {
        append_json_string(out, batch.cells[cell]);
      } else {
        add_json(out, batch.cells[cell].empty() ? "null" : batch.cells[cell]);
      }
      out += ',';
    }
    if (plan_.keeps_all && !batch.other_members.empty()) add_json(out, batch.other_members[row]);
    append_json_members(out, plan_.model, prediction, plan_.top > 0);
    if (plan_.output.reasons > 0) {
      out += R"(,"reasons":[)";
      append_joined(out, reasons, ",",
                    [&](const std::string& reason) { append_json_string(out, reason); });
      out += ']';
    }
    out += "}\n";
  }

 private:
  /// JSON lets DEL and the C1 controls stand in its strings, but a terminal may act on them.
  void add_json(std::string& out, std::string_view json) const {
    if (!plan_.is_terminal) {
      out += json;
      return;
    }
    std::string_view before;
    for_each_piece(json, "\x7F", [&](std::string_view piece) {
      out.append(std::exchange(before, "\\u007f")).append(printable(piece));
    });
  }

  const RowPlan& plan_;
  std::vector<std::string> keys_;
};

}  // namespace

std::unique_ptr<RowFormat> table_format(const RowPlan& plan, TableOutput& output) {
  return std::make_unique<TableFormat>(plan, output);
}

std::unique_ptr<RowFormat> json_lines_format(const RowPlan& plan) {
  return std::make_unique<JsonLinesFormat>(plan);
}

}  // namespace io
}  // namespace bayesift
