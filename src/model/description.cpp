#include "model/description.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "bayesift/settings.hpp"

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

void write_names(const std::vector<std::string>& names, ByteWriter& out) {
  out.integer(names.size());
  for (const std::string& name : names) out.string(name);
}

std::vector<std::string> read_names(ByteReader& in) {
  std::vector<std::string> names(in.length());
  for (std::string& name : names) name = in.string();
  return names;
}

template <class Enum>
Enum read_enum(ByteReader& in, Enum last) {
  const std::uint64_t value = in.integer();
  require_well_formed(value <= static_cast<std::uint64_t>(last));
  return static_cast<Enum>(value);
}

void write_mix(const Mix& mix, ByteWriter& out) {
  out.reals(mix.views);
  write_histogram(mix.intercepts, out);
  out.real(mix.threshold);
  out.integer(mix.fitted_rows);
  out.integer(mix.model_rows);
}

Mix read_mix(ByteReader& in) {
  return {in.reals(), read_histogram(in), in.real(), in.integer(), in.integer()};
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
  for (const auto* names : {&schema.text, &schema.numeric, &schema.category})
    write_names(*names, out);
  out.string(schema.label);
  out.string(schema.label_type);
  write_tallies(description.classes, out);
  out.integer(description.features);
  out.integer(static_cast<std::uint64_t>(description.contents));
  out.real(description.weight_step);
  write_mix(description.mix, out);
  const Estimate estimate = description.estimate.value_or(Estimate{0, 0});
  out.real(estimate.accuracy);
  out.integer(estimate.rows);
  out.reals(description.scoring.bias);
  out.reals(description.scoring.unknown);
  out.reals(description.scoring.column_weights);
  out.integer(static_cast<std::uint64_t>(description.scoring.grams));
  out.integer(description.bases.size());
  for (const Bases& bases : description.bases) {
    for (const std::vector<double>& of_factor : bases) out.reals(of_factor);
  }
  return std::move(out).share();
}

Description read_description(const SharedBytes& bytes) {
  ByteReader in(bytes.view);
  Description description;
  description.options = read_options(in);
  description.schema = {read_names(in), read_names(in), read_names(in), std::string(in.string()),
                        std::string(in.string())};
  description.classes = read_tallies(in, description.schema);
  description.features = in.integer();
  description.contents = read_enum(in, Contents::compact_weights);
  description.weight_step = in.real();
  description.mix = read_mix(in);
  if (const Estimate estimate{in.real(), in.integer()}; estimate.rows != 0) {
    description.estimate = estimate;
  }
  description.scoring = {in.reals(), in.reals(), in.reals(), read_enum(in, Grams::apart)};
  for (std::size_t left = in.length(); left > 0; --left) {
    for (std::vector<double>& of_factor : description.bases.emplace_back()) of_factor = in.reals();
  }
  return description;
}

}  // namespace bayesift
