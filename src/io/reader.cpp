#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>
#include <utility>

#include "bayesift/input.hpp"
#include "bayesift/output.hpp"
#include "io/columns/guess.hpp"
#include "io/columns/names.hpp"
#include "io/limits.hpp"
#include "io/messages.hpp"
#include "io/pipeline.hpp"

namespace bayesift {
namespace {

using io::Feed;
using io::Request;

/// Sources past these are closed after a first look, and opened again in their turn.
constexpr std::size_t kMostOpenSources = 8;

/// Nothing for what can be read only once.
std::optional<std::uint64_t> stored_size(const Source& source) {
  if (source.bytes) return source.bytes->size();
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(source.path, error);
  if (error || source.path == "-") return std::nullopt;
  return size;
}

}  // namespace

class Reader::State {
 public:
  State(std::vector<Source> all, Request asked) : request(std::move(asked)) {
    if (all.empty()) throw UsageError("no data is given. Name a file, or - for standard input.");
    const bool is_new_model = !request.schema;
    for (Source& source : all) {
      auto feed = std::make_unique<Feed>(source, request);
      if (feed->is_empty() && !feed->keeps_blanks(request)) {
        notes.push_back(feed->table().name() + ": there are no rows in it.");
        if (request.labelled) continue;
      }
      feed->choose_columns(request);
      if (!request.schema)
        request.schema = schema = schema_of(feed->roles(), feed->layout().names());
      if (is_new_model && feed->lists_labels()) turn_on_multi_label(*feed);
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
    notes.push_back(feed.table().name() + ": rows list several labels, so --multi-label is on.");
  }

  void admit(std::unique_ptr<Feed> feed) {
    const io::Table& table = feed->table();
    place(*feed);
    const bool is_lines = table.shape().names.size() == 1;
    const bool lacks_header =
        table.shape().naming == io::Shape::Naming::header && !feed->has_header();
    const std::string choice = is_lines ? "each line is a text"
                                        : (lacks_header ? "no header; " : "") +
                                              describe(feed->roles(), feed->layout().names());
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

Reader Reader::for_model(std::vector<Source> sources, const InputOptions& input,
                         const Options& options, const Schema& schema) {
  return Reader(std::make_unique<State>(std::move(sources), Request{input, options, schema, true}));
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

Reader Reader::of_texts(std::vector<std::string> texts, const Schema& schema) {
  if (schema.text.empty() && !io::takes_text_alone(schema)) {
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
  const auto found = find_columns(std::vector{std::string(name_or_number)}, option);
  if (found.size() > 1) throw UsageError(fmt::format("--{} takes one column.", option));
  return found[0];
}

std::vector<std::size_t> Reader::find_columns(std::span<const std::string> wanted,
                                              std::string_view option) const {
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
  if (totals.rows > 0 || !state.request.labelled) return totals.rows;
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
  const Request request{input, {}, schema};
  Feed feed(source, request);
  std::vector<ColumnPreview> columns;
  for (std::size_t column = 0; column < feed.layout().width(); ++column) {
    ColumnPreview& preview = columns.emplace_back(ColumnPreview{feed.layout().names()[column], {}});
    for (const std::string_view cell : feed.sample().cells[column]) {
      if (preview.samples.size() == 3) break;
      if (!io::is_blank(cell)) preview.samples.push_back(io::shortened(cell, 120));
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

}  // namespace bayesift
