#include <algorithm>
#include <numeric>
#include <utility>

#include "base/declare_option.hpp"
#include "base/parallel.hpp"
#include "bayesift/output.hpp"
#include "io/output/row_format.hpp"
#include "model/reasons.hpp"

namespace bayesift {
namespace {

std::vector<std::size_t> kept_columns(const Reader& reader, const std::vector<std::string>& keep) {
  if (keep.size() == 1 && keep[0] == "none") return {};
  if (!keep.empty()) return reader.find_columns(keep, "keep");
  std::vector<std::size_t> all(reader.columns().size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

/// What a worker has made of its batch, until the batch's turn comes.
struct alignas(64) Labelled {
  Predictions predictions;
  std::vector<Reasons> reasons;
  std::string text;
};

}  // namespace

std::span<const OptionSpec<OutputOptions>> output_option_specs() {
  using O = OutputOptions;
  static const std::vector<OptionSpec<O>> specs = {
      declare::choice("format", &O::format, {"auto", "csv", "tsv", "jsonl", "xlsx"},
                      "The format to write; auto goes by the file's ending, else it is csv"),
      declare::list("keep", &O::keep, "The input's columns to write, or none; all by default"),
      declare::integer("reasons", &O::reasons, 0, 100,
                       "Add a column with this many of the phrases behind each prediction"),
      declare::flag("raw-cells", &O::raw_cells,
                    "Leave alone the cells that a spreadsheet would run as formulas"),
      declare::flag("bom", &O::bom, "Start with a byte-order mark, by which Excel knows UTF-8"),
  };
  return specs;
}

std::uint64_t write_predictions(Reader& reader, const Model& model, const Sink& sink,
                                const PredictOptions& predict, const OutputOptions& output,
                                const PredictionObserver& observe, const Execution& execution) {
  io::RowPlan plan{.model = model,
                   .output = output,
                   .kept = kept_columns(reader, output.keep),
                   .kept_names = {},
                   .keeps_all = output.keep.empty(),
                   .top = std::min(predict.top, model.classes().size()),
                   .is_terminal = sink.is_terminal};
  for (const std::size_t column : plan.kept) plan.kept_names.push_back(reader.columns()[column]);
  io::TableOutput table(sink, output);
  const auto format = table.format() == OutputFormat::jsonl ? io::json_lines_format(plan)
                                                            : io::table_format(plan, table);
  // The header waits for the first row, so that a run which fails at once writes nothing.
  std::string header = format->header();

  std::vector<Labelled> workers(worker_count(execution));
  const auto label = [&](const Batch& batch) {
    Labelled& labelled = workers[batch.worker];
    model.require_unchanged();  // Other bytes might not even be a model.
    labelled.predictions = predict_with_reasons(model, batch.rows, predict, {},
                                                sink.write ? output.reasons : 0, labelled.reasons);
    labelled.text.clear();
    for (std::size_t row = 0; sink.write && row < batch.rows.size(); ++row) {
      format->append(labelled.text, batch, row, labelled.predictions[row],
                     output.reasons > 0 ? labelled.reasons[row] : std::span<std::string>());
    }
    model.require_unchanged();
  };
  const auto hand_on = [&](const Batch& batch) {
    table.write(std::exchange(header, {}));
    table.write(workers[batch.worker].text);
    if (observe) observe(batch, workers[batch.worker].predictions);
  };
  const std::uint64_t rows = reader.read(label, hand_on, execution);
  table.write(header);
  table.finish();
  return rows;
}

}  // namespace bayesift
