#include "server/label.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "bayesift/cells.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/output.hpp"
#include "bayesift/system.hpp"
#include "cli/settings.hpp"
#include "cli/verb.hpp"

namespace bayesift::cli {
namespace {

class Label : public Verb {
 public:
  Label() { options_.port = 0; }

  Syntax syntax() override {
    const auto add_operand = [this](const std::string& operand) {
      if (!data_.empty()) throw UsageError("label takes one FOLDER and one DATA. Join the files.");
      (folder_.empty() ? folder_ : data_) = operand;
    };
    return {.summary = "Label rows in the browser, and get a checked model and a report.",
            .usage = "FOLDER [DATA]",
            .details =
                "FOLDER keeps the work, so the same command goes on with it later. Without DATA "
                "the page asks for a file. Labels that the file has are used, and it is never "
                "changed.",
            .examples = {"bayesift label work reviews.xlsx", "bayesift label work --open"},
            .groups = {own_options(), input_group(input_)},
            .add_operand = add_operand};
  }

  void run(Console& console) override {
    if (folder_.empty()) throw UsageError("FOLDER is missing. Name one to keep the work in.");
    if (!host_.empty()) options_.host = host_;
    options_.threads = console.execution(false).threads;
    options_.log = [&](std::string_view line) { console.note(line); };
    options_.warn = [&](std::string_view line) { console.warn(line); };
    options_.on_ready = [&](std::string_view url) { announce(url, console); };

    labelling::Project project(folder_, console.execution(false), options_.warn);
    if (!data_.empty()) take_data(project, console);
    server::serve_labelling(project, options_);
    project.final_model(*project.work());
  }

 private:
  OptionGroup own_options() {
    const auto allow = [this](const std::string& name) { options_.allowed_hosts.push_back(name); };
    const auto set_body = [this](const std::string& size) {
      options_.max_body = parse_size("max-body", size);
    };
    return {
        "Options",
        {flag_option("open", opens_browser_, "Open the page in the browser."),
         flag_option("multi-label", labels_.multi_label, "A row of DATA may have several labels."),
         text_option("label-separator", "TEXT", labels_.label_separator,
                     "What stands between them. Default: |."),
         text_option("host", "ADDRESS", host_, "Where to listen. Default: 127.0.0.1."),
         count_option("port", options_.port, 0, "Default: any that is free.", 65535),
         repeatable({"allow-host", "NAME",
                     "Another name that browsers reach it by. May be repeated.", allow}),
         {"max-body", "SIZE", "The longest file that the page takes. Default: 64MB.", set_body}}};
  }

  void take_data(labelling::Project& project, Console& console) {
    if (!input_.numeric_columns.empty() || !input_.category_columns.empty() ||
        !input_.weight_column.empty() || input_.label_from_file_name) {
      throw UsageError(
          "label reads text and label columns alone. For the rest, give its labels to train.");
    }
    if (std::error_code ignored; data_ == "-" || std::filesystem::is_other(data_, ignored)) {
      throw UsageError("label cannot read a pipe. Save the rows to a file first.");
    }
    validate(labels_);
    if (input_.label_column.empty() && input_.label_columns.empty()) find_label_column();
    const labelling::Import import = labelling::import_rows({data_}, input_, labels_);
    if (project.holds(import)) return;
    project.begin(import, {data_});
    if (!input_.label_column.empty()) {
      console.note(fmt::format("{}: labels from \"{}\".", data_, input_.label_column));
    } else if (input_.label_columns.empty()) {
      console.note(
          fmt::format("{}: no heading says that it has labels. If it has, name them with "
                      "--label-column, and a new folder.",
                      data_));
    }
    for (const std::string& note : import.notes) console.warn(note);
  }

  /// Only by its name, since a file that is to be labelled most likely has none.
  void find_label_column() {
    std::vector<std::string> others;
    for (const ColumnPreview& column : preview_columns({data_}, input_)) {
      if (!column.is_text) others.push_back(column.name);
    }
    if (const auto found = find_label_heading(others)) input_.label_column = others[*found];
  }

  void announce(std::string_view url, Console& console) const {
    console.print(console.json() ? fmt::format("{{\"url\":\"{}\"}}\n", url)
                                 : fmt::format("Labelling in {} at {} (Ctrl-C stops it).\n",
                                               printable(folder_), url));
    if (opens_browser_ && !system::open_in_browser(std::string(url))) {
      console.warn("no browser could be opened. Paste the address into one.");
    }
  }

  server::ServeOptions options_;
  InputOptions input_;
  Options labels_;
  std::string folder_;
  std::string data_;
  std::string host_;
  bool opens_browser_ = false;
};

}  // namespace

std::unique_ptr<Verb> make_label() { return std::make_unique<Label>(); }

}  // namespace bayesift::cli
