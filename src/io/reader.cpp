#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>
#include <utility>

#include "bayesift/input.hpp"
#include "bayesift/output.hpp"
#include "bayesift/vectors.hpp"
#include "io/columns/names.hpp"
#include "io/formats/folder.hpp"
#include "io/limits.hpp"
#include "io/messages.hpp"
#include "io/pipeline.hpp"

namespace bayesift {
namespace {

using io::Feed;
using io::Request;

/// Sources past these are closed after a first look, and opened again in their turn.
constexpr std::size_t kMostOpenSources = 8;

/// Returns nothing for a source that can be read only once, such as a pipe.
std::optional<std::uint64_t> stored_size(const Source& source) {
  if (source.bytes) return source.bytes->size();
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(source.path, error);
  if (error || source.path == "-") return std::nullopt;
  return size;
}

void check_label_options(const InputOptions& input) {
  const int ways = int{!input.label_column.empty()} + int{!input.label_columns.empty()} +
                   int{input.label_from_file_name};
  if (ways > 1)
    throw UsageError(
        "give only one of --label-column, --label-columns and --label-from-file-name.");
}

/// For --label-from-file-name, a folder stands for the files in it.
std::vector<Source> named_files(const std::vector<Source>& sources) {
  std::vector<Source> files;
  for (const Source& source : sources) {
    if (source.path == "-")
      throw UsageError(
          "standard input has no name for --label-from-file-name to take. Name the files.");
    std::error_code error;
    std::vector<std::string> paths;
    if (!source.bytes) {
      for (const auto& entry : std::filesystem::directory_iterator(source.path, error)) {
        if (io::is_hidden(entry.path().filename().string())) continue;
        if (entry.is_directory()) {
          throw UsageError(
              fmt::format("{} holds folders, whose names are labels by themselves. Leave out "
                          "--label-from-file-name, or name the files.",
                          io::name_of(source)));
        }
        paths.push_back(entry.path().string());
      }
    }
    if (paths.empty()) files.push_back(source);
    std::ranges::sort(paths);
    for (const std::string& path : paths) files.push_back({path});
  }
  return files;
}

std::vector<ColumnPreview> preview(const Source& source, const Request& request) {
  Feed feed(source, request);
  std::vector<ColumnPreview> columns;
  for (std::size_t column = 0; column < feed.layout().names().size(); ++column) {
    ColumnPreview& one = columns.emplace_back(ColumnPreview{feed.layout().names()[column], {}});
    for (const std::string_view cell : feed.sample().cells[column]) {
      if (one.samples.size() == 3) break;
      if (!io::is_blank(cell)) one.samples.push_back(io::shortened(cell, 120));
    }
  }
  try {
    feed.choose_columns(request);
    for (const std::size_t column : feed.roles().text) columns[column].is_text = true;
  } catch (const DataError&) {
    // The choice is the person's to make.
  }
  return columns;
}

}  // namespace

class Reader::State {
 public:
  State(std::vector<Source> all, Request asked) : request(std::move(asked)) {
    if (all.empty()) throw UsageError("no data is given. Name a file, or - for standard input.");
    const bool is_new_model = !request.schema;
    if (request.input.without_vectors) schema.vector = {};
    if (request.labelled) check_label_options(request.input);
    if (request.labelled && request.input.label_from_file_name) all = named_files(all);
    for (Source& source : all) {
      auto feed = std::make_unique<Feed>(source, request);
      if (feed->is_empty() && !feed->keeps_blank_lines(request)) {
        notes.push_back(feed->table().name() + ": there are no rows in it.");
        if (request.labelled) continue;
      }
      feed->choose_columns(request);
      if (!request.schema) request.schema = schema = schema_of(feed->roles(), feed->sample());
      if (is_new_model && feed->plan().needs_multi_label) turn_on_multi_label(*feed);
      admit(std::move(feed));
      if (feeds.size() > kMostOpenSources && stored_size(source)) feeds.back().reset();
      sources.push_back(std::move(source));
    }
    if (feeds.empty()) throw DataError(notes[0]);
  }

  State(std::vector<std::string> texts, const Schema& model)
      : request{{}, {}, Schema{}}, schema(model) {
    auto feed = std::make_unique<Feed>(io::open_texts(std::move(texts)), request);
    feed->choose_columns(request);
    admit(std::move(feed));
    choices.clear();
  }

  std::shared_ptr<io::PlacedFeed> take_source(std::size_t index) {
    if (index == feeds.size()) return nullptr;
    auto feed = feeds[index] ? std::move(feeds[index]) : reopen(sources[index]);
    const std::size_t width = columns.size();
    std::vector<std::size_t> places = place(*feed);
    if (columns.size() > width) {
      throw DataError(feed->table().name() + ": the file changed while it was being read.");
    }
    return std::make_shared<io::PlacedFeed>(io::PlacedFeed{std::move(feed), std::move(places)});
  }

  /// Makes columns of those `names` that are of nested values.
  void seek(std::span<const std::string> names) {
    for (const std::string& list : names) {
      for_each_piece(list, ",", [&](std::string_view name) {
        if (is_read || name.find('.') == name.npos) return;
        request.other_columns.emplace_back(trim(name));
        for (const auto& feed : feeds) {
          if (!feed) continue;
          feed->add_nested_column(request.other_columns.back());
          place(*feed);
        }
      });
    }
  }

  /// What only all the labels together can show.
  void check_labels(const io::LabelSet& labels) {
    const std::string name = io::name_of(sources[0]) + (sources.size() > 1 ? " and the rest" : "");
    try {
      io::refuse_joined_labels(labels, request);
    } catch (const io::Unreadable& error) {
      throw DataError(fmt::format("{}: {}", name, error.what()));
    }
    if (const auto note = io::note_on_scores(labels))
      notes.push_back(fmt::format("{}: {}", name, *note));
  }

  std::uint64_t total_bytes() const {
    std::uint64_t total = 0;
    for (const Source& source : sources) {
      const auto size = stored_size(source);
      if (!size) return 0;
      total += *size;
    }
    return total;
  }

  std::vector<Source> sources;
  Request request;
  Schema schema = request.schema.value_or(Schema{});
  std::vector<std::unique_ptr<Feed>> feeds;
  std::vector<std::string> columns;
  std::vector<std::string> choices;
  std::vector<std::string> notes;
  SkippedRows skipped;
  bool is_read = false;

 private:
  std::unique_ptr<Feed> reopen(const Source& source) const {
    auto feed = std::make_unique<Feed>(source, request);
    feed->choose_columns(request);
    return feed;
  }

  void turn_on_multi_label(const Feed& feed) {
    if (std::exchange(request.options.multi_label, true)) return;
    notes.push_back(feed.table().name() +
                    ": rows list several labels or none, so --multi-label is on.");
  }

  void admit(std::unique_ptr<Feed> feed) {
    const io::Table& table = feed->table();
    place(*feed);
    const bool lacks_header =
        table.shape().naming == io::Shape::Naming::header && !feed->has_header();
    std::string choice =
        table.shape().names.size() == 1
            ? "each line is a text"
            : (lacks_header ? "no header; " : "") + describe(feed->roles(), feed->layout().names());
    if (!feed->plan().file_label.empty()) choice += ", labels from the files' names";
    if (request.labelled && !schema.weight_column.empty() && !feed->roles().weight) {
      choice += fmt::format("; with no column {}, each row weighs 1",
                            io::in_quotes(schema.weight_column));
    }
    if (std::ranges::count(described_, choice) == 0) {
      described_.push_back(choice);
      choices.push_back(fmt::format("{}: {}.", table.name(), choice));
    }
    notes.insert(notes.end(), table.notes().begin(), table.notes().end());
    feeds.push_back(std::move(feed));
  }

  /// Where the feed's columns stand among all, which gain those that are new.
  std::vector<std::size_t> place(const Feed& feed) {
    std::vector<std::size_t> places;
    for (const std::string& name : feed.layout().names()) {
      const auto [entry, is_new] = column_places_.emplace(name, columns.size());
      if (is_new) columns.push_back(name);
      places.push_back(entry->second);
    }
    return places;
  }

  std::unordered_map<std::string, std::size_t> column_places_;
  std::vector<std::string> described_;
};

Reader::Reader(std::unique_ptr<State> state) : state_(std::move(state)) {}
Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

Reader Reader::for_training(std::vector<Source> sources, const InputOptions& input,
                            const Options& options) {
  return Reader(std::make_unique<State>(std::move(sources), Request{input, options, {}, true}));
}

Reader Reader::for_model(std::vector<Source> sources, const InputOptions& input,
                         const Model& model) {
  Request request{input, model.options(), model.schema(), true, model};
  return Reader(std::make_unique<State>(std::move(sources), std::move(request)));
}

Reader Reader::for_predicting(std::vector<Source> sources, const InputOptions& input,
                              const Model& model) {
  Request request{input, model.options(), model.schema(), false, model};
  return Reader(std::make_unique<State>(std::move(sources), std::move(request)));
}

Reader Reader::for_predicting(std::vector<Source> sources, const InputOptions& input,
                              const Schema& schema) {
  return Reader(std::make_unique<State>(std::move(sources), Request{input, {}, schema}));
}

Reader Reader::for_unlabelled(std::vector<Source> sources, const InputOptions& input,
                              const Schema& schema) {
  const InputOptions of_texts{.text_columns = input.text_columns,
                              .format = input.format,
                              .delimiter = input.delimiter,
                              .quote = input.quote,
                              .header = input.header,
                              .encoding = input.encoding,
                              .sheet = input.sheet,
                              .skip_bad_rows = input.skip_bad_rows,
                              .skip_rows = input.skip_rows,
                              .without_vectors = true};
  return for_predicting(std::move(sources), of_texts,
                        Schema{.text = schema.text, .label = schema.label});
}

Reader Reader::of_texts(std::vector<std::string> texts, const Schema& schema) {
  if (schema.vector.size != 0) {
    throw UsageError(need_of_vectors(schema.vector) + ". Give it a table with that column.");
  }
  if (schema.text.empty() && schema.has_cells()) {
    throw UsageError("the model reads no text. Give it a table with its columns.");
  }
  return Reader(std::make_unique<State>(std::move(texts), schema));
}

const Options& Reader::options() const { return state_->request.options; }
const Schema& Reader::schema() const { return state_->schema; }
std::span<const std::string> Reader::columns() const { return state_->columns; }
std::span<const std::string> Reader::choices() const { return state_->choices; }
std::vector<std::string> Reader::notes() const { return state_->notes; }
const SkippedRows& Reader::skipped() const { return state_->skipped; }

std::size_t Reader::find_column(std::string_view name_or_number, std::string_view option) const {
  state_->seek(std::vector{std::string(name_or_number)});
  return io::find_column(columns(), name_or_number, option);
}

std::vector<std::size_t> Reader::find_columns(std::span<const std::string> wanted,
                                              std::string_view option) const {
  state_->seek(wanted);
  return io::find_columns(columns(), wanted, option);
}

std::uint64_t Reader::read(const Visit& visit, const Visit& in_order, const Execution& execution) {
  State& state = *state_;
  if (std::exchange(state.is_read, true)) throw UsageError("a Reader can be read only once.");
  const bool is_small = state.feeds.size() == 1 && state.feeds[0]->is_small();
  std::size_t next = 0;
  const io::Sources sources{state.request, state.schema, state.columns.size(), state.total_bytes(),
                            [&] { return state.take_source(next++); }};
  Execution own = execution;
  if (is_small) own.threads = 1;
  io::Totals totals = run_pipeline(sources, visit, in_order, own);
  state.skipped = std::move(totals.skipped);
  state.notes.insert(state.notes.end(), totals.notes.begin(), totals.notes.end());
  if (!totals.labels.empty()) state.check_labels(totals.labels);
  if (totals.rows > 0 || !state.request.labelled) return totals.rows;
  if (totals.filtered_rows > 0 && state.skipped.count == 0) {
    throw DataError(fmt::format(
        "{}: none of the {} meets --where {}. Check the values, whose letter case counts.",
        io::name_of(state.sources[0]), counted(totals.filtered_rows, "row"),
        io::listed(state.request.input.where)));
  }
  if (state.skipped.count > 0) throw DataError("every row is bad. " + state.skipped.examples[0]);
  throw DataError(io::name_of(state.sources[0]) + ": there are no rows in it.");
}

LoadedRows Reader::load(const Execution& execution, std::optional<std::size_t> extra_column) {
  LoadedRows loaded;
  const auto keep = [&](const Batch& batch) {
    loaded.dataset.append(batch.rows);
    for (std::size_t row = 0; extra_column && row < batch.rows.size(); ++row) {
      loaded.extra.emplace_back(trim(batch.cell(row, *extra_column)));
    }
  };
  read({}, keep, execution);
  return loaded;
}

std::vector<ColumnPreview> preview_columns(const Source& source, const InputOptions& input,
                                           const Schema& schema) {
  return preview(source, {input, {}, schema});
}

std::vector<ColumnPreview> preview_columns(const Source& source, const InputOptions& input,
                                           const Model& model) {
  return preview(source, {input, model.options(), model.schema(), false, model});
}

}  // namespace bayesift
