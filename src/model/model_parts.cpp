#include "model/model_parts.hpp"

#include <algorithm>

#include "count/row_buffer.hpp"
#include "model/compact_weights.hpp"
#include "model/scorer.hpp"

namespace bayesift {
namespace {

Description read_scorable_description(const ModelFile& file) {
  require_well_formed(file.sections() >= kFirstWeights);
  Description description = read_description(file.check(kDescriptionSection).whole());
  const auto& [options, schema, tallies, features, contents, step, mix, estimate, scoring, bases] =
      description;
  const std::size_t classes = tallies.size();
  const std::size_t families = longest_phrase(options) + (scoring.grams != Grams::none);
  require_well_formed(classes > tallies.count(kAllRowsKey) &&
                      options.multi_label == (tallies.rbegin()->first == kAllRowsKey));
  require_well_formed(scoring.bias.size() == classes &&
                      (scoring.unknown.empty() || scoring.unknown.size() == classes) &&
                      scoring.column_weights.size() ==
                          schema.numeric.size() + schema.category.size());
  require_well_formed(contents == Contents::counts ? bases.size() == families
                                                   : bases.empty() && scoring.grams == Grams::none);
  require_well_formed(file.sections() == kFirstWeights + 2 * bases.size());
  for (const Bases& of_family : bases) {
    for (const auto& of_factor : of_family) require_well_formed(of_factor.size() == classes);
  }
  return description;
}

std::vector<ClassInfo> list_labels(const Description& description) {
  std::vector<ClassInfo> labels;
  for (const auto& [key, tally] : description.classes) {
    labels.push_back({tally.label(), tally.rows, {}});
    for (const auto& [spelling, rows] : tally.spellings)
      labels.back().spellings.push_back(spelling);
  }
  if (description.options.multi_label) labels.pop_back();
  return labels;
}

}  // namespace

ModelFile assemble_file(Description description, const CountTable& table,
                        std::span<const FamilyWeights> families) {
  std::vector<StoredBytes> sections = {{}, table.directory(), table.records()};
  description.bases.clear();
  for (const FamilyWeights& family : families) {
    description.bases.push_back(family.bases);
    sections.push_back(family.index_bytes);
    sections.push_back(family.vector_bytes);
  }
  sections[kDescriptionSection] = write_description(description);
  return ModelFile(std::move(sections));
}

ModelParts::ModelParts(ModelFile model_file)
    : file(std::move(model_file)),
      description(read_scorable_description(file)),
      labels(list_labels(description)),
      class_keys(keys_of(description.classes)),
      columns(description.classes, description.options, description.schema) {
  if (description.contents == Contents::compact_weights) {
    families_ = expand_weights(table(), description);
  }
  for (const Bases& bases : description.bases) {
    const std::size_t section = kFirstWeights + 2 * families_.size();
    families_.push_back({description.classes.size(), file.unchecked(section).whole(),
                         file.unchecked(section + 1).whole(), bases});
    require_well_formed(!families_.back().index().empty());
  }
}

ModelParts::~ModelParts() = default;

std::span<const FamilyWeights> ModelParts::families() const {
  for (std::size_t section = kFirstWeights; section < file.sections(); ++section)
    file.check(section);
  return families_;
}

CountTable ModelParts::table() const {
  return {description.classes.size(), file.check(kDirectorySection), file.check(kRecordsSection)};
}

}  // namespace bayesift
