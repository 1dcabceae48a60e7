#include "model/description.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "bayesift/settings.hpp"
#include "bayesift/vectors.hpp"

namespace bayesift {
namespace {

template <class Settings>
bool set_option(std::span<const OptionSpec<Settings>> specs, Settings& settings,
                std::string_view name, std::string_view value) {
  const auto spec = std::ranges::find(specs, name, &OptionSpec<Settings>::name);
  if (spec != specs.end()) spec->set(settings, value);
  return spec != specs.end();
}

Options read_options(ByteReader& in) {
  Options options;
  try {
    for (std::size_t left = in.length(); left > 0; --left) {
      const std::string_view name = in.string();
      const std::string_view value = in.string();
      require_well_formed(set_option(model_option_specs(), options, name, value) ||
                          set_option(text_option_specs(), options.text, name, value));
    }
    validate(options);
  } catch (const UsageError& error) {
    throw ModelError(fmt::format("the model has an option that is not valid: {}", error.what()));
  }
  return options;
}

template <class Enum>
Enum read_enum(ByteReader& in, Enum last) {
  const std::uint64_t value = in.integer();
  require_well_formed(value <= static_cast<std::uint64_t>(last));
  return static_cast<Enum>(value);
}

void write_fit(const Fit& fit, ByteWriter& out) {
  out.reals(fit.mix.views);
  write_histogram(fit.mix.intercepts, out);
  out.real(fit.mix.threshold);
  out.integer(fit.mix.fitted_rows);
  const Estimate estimate = fit.estimate.value_or(Estimate{0, 0});
  out.real(estimate.accuracy);
  out.integer(estimate.rows);
  out.real(estimate.baseline);
  out.real(estimate.without_unlabelled.value_or(-1));
  out.integer(estimate.classes.size());
  for (const ClassEstimate& own : estimate.classes) {
    out.integer(own.rows);
    for (const double part : {own.share, own.recall, own.known, own.confidence}) out.real(part);
  }
}

Fit read_fit(ByteReader& in, std::uint32_t format) {
  Fit fit{{in.reals(), read_histogram(in), in.real(), in.integer()}};
  // Format 1 has here the rows that the model had when its mix was fitted.
  if (format == 1) in.integer();
  Estimate estimate{in.real(), in.integer()};
  if (format > 1) {
    estimate.baseline = in.real();
    if (const double alone = in.real(); alone >= 0) estimate.without_unlabelled = alone;
    estimate.classes.resize(in.length());
  }
  for (ClassEstimate& own : estimate.classes) {
    own = {in.integer(), in.real(), in.real(), in.real(), in.real()};
  }
  if (estimate.rows != 0) fit.estimate = std::move(estimate);
  return fit;
}

void write_corrections(std::span<const Correction> corrections, ByteWriter& out) {
  out.integer(corrections.size());
  for (const auto& [hash, classes] : corrections) {
    out.bits(hash);
    out.integer(classes.size());
    for (const std::uint32_t class_index : classes) out.integer(class_index);
  }
}

std::vector<Correction> read_corrections(ByteReader& in, std::size_t all_classes) {
  std::vector<Correction> corrections(in.length());
  for (auto& [hash, classes] : corrections) {
    hash = in.bits();
    classes.resize(in.length());
    for (std::uint32_t& class_index : classes) class_index = in.integer();
    require_well_formed(!classes.empty() && std::ranges::max(classes) < all_classes);
  }
  return corrections;
}

void write_vectors(const Description& description, ByteWriter& out) {
  const VectorColumn& column = description.schema.vector;
  out.integer(column.size);
  if (column.size == 0) return;
  for (const auto* text : {&column.name, &column.encoder, &column.encoder_digest})
    out.string(*text);
  const std::span weights(description.scoring.vector_weights);
  out.string({reinterpret_cast<const char*>(weights.data()), weights.size_bytes()});
}

void read_vectors(ByteReader& in, Description& description) {
  VectorColumn& column = description.schema.vector;
  column.size = in.integer();
  if (column.size == 0) return;
  for (auto* text : {&column.name, &column.encoder, &column.encoder_digest}) *text = in.string();
  const std::string_view bytes = in.string();
  require_well_formed(column.size <= kMostVectorSize && bytes.size() % sizeof(float) == 0);
  std::vector<float>& weights = description.scoring.vector_weights;
  weights.resize(bytes.size() / sizeof(float));
  std::ranges::copy(bytes, reinterpret_cast<char*>(weights.data()));
}

}  // namespace

SharedBytes write_description(const Description& description) {
  ByteWriter out;
  const std::vector<Setting> settings = settings_of(description.options);
  out.integer(settings.size());
  for (const Setting& setting : settings) {
    out.string(setting.name);
    out.string(setting.value);
  }
  const Schema& schema = description.schema;
  for (const auto* names : {&schema.text, &schema.numeric, &schema.category}) out.strings(*names);
  out.string(schema.label);
  out.string(schema.label_type);
  write_tallies(description.classes, out);
  out.integer(description.features);
  out.integer(static_cast<std::uint64_t>(description.contents));
  out.real(description.weight_step);
  write_fit(description.fit, out);
  out.reals(description.scoring.bias);
  out.reals(description.scoring.unknown);
  out.reals(description.scoring.column_weights);
  out.integer(static_cast<std::uint64_t>(description.scoring.grams));
  out.integer(description.bases.size());
  for (const Bases& bases : description.bases) {
    for (const std::vector<double>& of_factor : bases) out.reals(of_factor);
  }
  write_corrections(description.scoring.corrections, out);
  out.integer(description.scoring.has_side);
  out.integer(schema.rows_were_chosen);
  out.string(schema.weight_column);
  out.strings(schema.label_columns);
  out.bits(description.stemmer);
  out.integer(description.kept_rows ? *description.kept_rows + 1 : 0);
  out.integer(description.unlabelled_rows);
  out.integer(description.inherited.has_value());
  if (description.inherited) write_fit(*description.inherited, out);
  write_vectors(description, out);
  return std::move(out).share();
}

Description read_description(const SharedBytes& bytes, std::uint32_t format) {
  ByteReader in(bytes.view);
  Description description;
  description.options = read_options(in);
  description.schema = {in.strings(), in.strings(), in.strings(), std::string(in.string()),
                        std::string(in.string())};
  description.classes = read_tallies(in, description.schema);
  description.features = in.integer();
  description.contents = read_enum(in, Contents::compact_weights);
  description.weight_step = in.real();
  description.fit = read_fit(in, format);
  description.scoring = {in.reals(), in.reals(), in.reals(), read_enum(in, Grams::apart)};
  for (std::size_t left = in.length(); left > 0; --left) {
    for (std::vector<double>& of_factor : description.bases.emplace_back()) of_factor = in.reals();
  }
  if (format == 1) {
    std::optional<Estimate>& estimate = description.fit.estimate;
    if (estimate) estimate->baseline = largest_share(description.classes);
    description.inherited = description.fit;
    return description;
  }
  description.scoring.corrections = read_corrections(in, description.classes.size());
  description.scoring.has_side = in.integer() != 0;
  description.schema.rows_were_chosen = in.integer() != 0;
  description.schema.weight_column = in.string();
  description.schema.label_columns = in.strings();
  description.stemmer = in.bits();
  if (const std::uint64_t kept = in.integer(); kept != 0) description.kept_rows = kept - 1;
  description.unlabelled_rows = in.integer();
  if (in.integer() != 0) description.inherited = read_fit(in, format);
  read_vectors(in, description);
  return description;
}

}  // namespace bayesift
