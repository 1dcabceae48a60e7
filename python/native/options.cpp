#include "options.hpp"

#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bayesift/model.hpp"
#include "bindings.hpp"

namespace bayesift::python {
namespace {

using Values = std::map<std::string, std::string, std::less<>>;

/// Calls `visit(spec, the struct that it belongs to)` for each option.
template <class Visit>
void for_each_option(Settings& settings, Visit visit) {
  for (const auto& spec : model_option_specs()) visit(spec, settings.options);
  for (const auto& spec : text_option_specs()) visit(spec, settings.options.text);
  for (const auto& spec : input_option_specs()) visit(spec, settings.input);
}

Settings parse(const Values& values) {
  Settings settings;
  for_each_option(settings, [&](const auto& spec, auto& owner) {
    if (const auto found = values.find(spec.name); found != values.end()) {
      spec.set(owner, found->second);
    }
  });
  validate(settings.options);
  return settings;
}

Values option_values(const Model& model) {
  Settings settings = {model.options(), {}};
  Values values;
  for_each_option(settings, [&](const auto& spec, const auto& owner) {
    values.emplace(spec.name, spec.get(owner));
  });
  return values;
}

struct Declaration {
  std::string_view name;
  OptionType type;
  std::string_view help;
  std::vector<std::string_view> choices;
  std::string default_value;
  bool is_for_files;
};

std::vector<Declaration> declarations() {
  Settings defaults;
  std::vector<Declaration> all;
  for_each_option(defaults, [&]<class Owner>(const auto& spec, const Owner& owner) {
    all.push_back({spec.name, spec.type, spec.help, spec.choices, spec.get(owner),
                   std::is_same_v<Owner, InputOptions>});
  });
  return all;
}

}  // namespace

void bind_options(nb::module_& module) {
  nb::enum_<OptionType>(module, "OptionType")
      .value("flag", OptionType::flag)
      .value("integer", OptionType::integer)
      .value("real", OptionType::real)
      .value("choice", OptionType::choice)
      .value("text", OptionType::text)
      .value("list", OptionType::list);
  nb::class_<Declaration>(module, "Option")
      .def_ro("name", &Declaration::name)
      .def_ro("type", &Declaration::type)
      .def_ro("help", &Declaration::help)
      .def_ro("choices", &Declaration::choices)
      .def_ro("default", &Declaration::default_value)
      .def_ro("is_for_files", &Declaration::is_for_files);
  nb::class_<Settings>(module, "Settings")
      .def_static("parse", parse)
      .def("without_vectors",
           [](Settings all) {
             all.input.without_vectors = true;
             return all;
           })
      .def_prop_ro("reads_text", [](const Settings& all) { return reads_text(all.options.kind); });
  module.def("options", declarations);
  module.def("option_values", option_values);
  module.def("read_stop_words", read_stop_words);
}

}  // namespace bayesift::python
